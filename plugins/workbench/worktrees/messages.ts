import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  create: 'New session in its own worktree',
  createHint:
    'It gets its own branch and its own folder, from the last commit. A branch that exists goes on where it was. Uncommitted and ignored files are not copied.',
  name: 'Branch name',
  confirmCreate: 'Create',
  cancel: 'Cancel',
  worktrees: 'Worktrees',
  show: 'Show worktrees',
  detached: 'No branch',
  current: 'Open now',
  missing: 'Folder is gone',
  open: 'Open',
  openName: 'Open {{name}}',
  removeName: 'Remove {{name}}',
  removeTitle: 'Remove the worktree {{name}}?',
  removeHint: 'The worktree’s folder is deleted, with ignored files such as .env. The branch and its commits stay.',
  dirty_one: '{{count}} file has changes that are not committed. They will be lost.',
  dirty_other: '{{count}} files have changes that are not committed. They will be lost.',
  unsaved: 'Unsaved text in {{files}} will be lost.',
  jobs_one: 'A running job will be stopped: {{commands}}.',
  jobs_other: '{{count}} running jobs will be stopped: {{commands}}.',
  sessions_one: 'The session stays in the session list, under “Folder is gone”.',
  sessions_other: 'The {{count}} sessions stay in the session list, under “Folder is gone”.',
  remove: 'Remove',
  discard: 'Discard and remove',
})
