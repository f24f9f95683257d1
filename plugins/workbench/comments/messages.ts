import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  comment: 'Comment on {{place}}',
  placeholder: 'What should the agent do here?',
  line: 'Line {{line}}',
  lines: 'Lines {{line}}–{{endLine}}',
  before: '(before the change)',
  gone: '(these lines have changed since)',
  finish: 'Done',
  edit: 'Edit the comment',
  remove: 'Delete the comment',
  count_one: '{{count}} comment',
  count_other: '{{count}} comments',
  send_one: 'Send {{count}} comment',
  send_other: 'Send {{count}} comments',
  sendAll: 'Send the comments on diffs to the agent',
  title: 'Comments on diffs',
  lead: 'They go to the agent as one message, each with its place and its lines.',
  heading: 'Please work through my comments on the changes.',
  none: 'There are no comments. In a diff, click the plus beside a line.',
  full: 'There are {{count}} comments already. Send those first.',
})
