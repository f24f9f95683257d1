import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  sessions: 'Sessions',
  new: 'New session',
  untitled: 'Untitled session',
  none: 'Your sessions in this folder will appear here.',
  archived: 'Archived ({{count}})',
  stranded: 'Folder is gone ({{count}})',
  running: 'Running',
  waiting: 'Waiting for you',
  actions: 'Session actions',
  newTab: 'Open in a new tab',
  rename: 'Rename',
  title: 'Session title',
  archive: 'Archive',
  unarchive: 'Unarchive',
  delete: 'Delete',
  deleteTitle: 'Delete this session?',
  deleteWarning: '“{{title}}” and its attachments will be gone for good. Files in the folder stay as they are.',
  now: 'now',
})
