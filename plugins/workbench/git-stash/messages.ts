import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  stashes: 'Stashes',
  show: 'Git: Show stashes',
  message: 'Name (optional)',
  save: 'Stash all changes',
  none: 'No stashes',
  noneHint: 'A stash sets your uncommitted changes aside, new files included, until you want them back.',
  actions: 'Actions for {{name}}',
  pop: 'Pop',
  popHint: 'Bring the changes back, and drop the stash',
  apply: 'Apply',
  applyHint: 'Bring the changes back, and keep the stash',
  drop: 'Drop',
  dropTitle: 'Drop the stash “{{name}}”?',
  dropHint: 'The changes in it will be lost.',
  dropped: 'Dropped the stash, which was {{hash}}.',
  restored: 'The changes are back.',
  setAside: 'Changes of this branch were set aside, and are in a stash.',
  see: 'Show stashes',
})
