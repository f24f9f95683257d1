import { defineMessages } from '../shared/labels.ts'

export const t = defineMessages({
  queued: 'The provider is busy and has the request in its queue. Waiting for the answer.',
  retrying: '{{reason}} Trying again in {{seconds}} s.',
  compacted: 'Compacted the conversation from about {{before}} to {{after}} tokens.',
  fallback: '{{reason}} {{to}} takes over from {{from}}.',
  pluginStopped: 'Warning: plugin {{plugin}} was stopped: {{reason}}',
  changed: 'Changed: {{paths}}',
  changedMore: 'Changed: {{paths}} and {{more}} more',
  gone: 'Deleted, and undo cannot bring it back: {{paths}}. It looked like dependencies or build output, so no copy was kept.',
  versions: 'Kept a replaced version of {{path}}. “bridle sessions versions” lists all of them.',
  partly: 'Not all of this turn can be undone.',
})
