import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  newWindow: 'Open a folder in a new window…',
  open: 'Open a folder',
  openMore: 'Open a folder…',
  switch: 'Switch folder: {{name}}',
  recent: 'Recent folders',
  path: 'Folder path',
  pathHint: 'A folder on the machine where Bridle runs.',
  up: 'Go to the parent folder',
  folders: 'Folders',
  empty: 'No folders in here',
  cancel: 'Cancel',
  confirm: 'Open',
})
