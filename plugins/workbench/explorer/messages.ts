import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  explorer: 'Explorer',
  show: 'Show the explorer',
  files: 'Files',
  hasChanges: 'Holds changes',
  file: 'New file',
  directory: 'New folder',
  move: 'Rename or move',
  path: 'Path',
  pathHint: 'Relative to the open folder.',
  confirm: 'OK',
  trash: 'Move to the trash',
  trashTitle: 'Move {{name}} to the trash?',
  unsaved: 'Unsaved text in {{files}} stays in the editor.',
  reveal: 'Show in the file manager',
  copy: 'Copy the path',
  toChat: 'Add to the chat',
  empty: 'This folder is empty',
})
