import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  create: 'Create pull request',
  command: 'Git: Create pull request',
  pushTitle: 'Push {{branch}} first?',
  pushHint: 'A pull request shows only the commits that the remote has.',
  push: 'Push',
  from: 'Asks {{project}} to merge your branch {{branch}}.',
  base: 'Into the branch',
  sameBranch: 'A branch cannot be merged into itself. Create a branch for your work first, or enter another target.',
  title: 'Title',
  body: 'Description',
  draft: 'As a draft',
  kind: 'What does this server run?',
  choose: 'Choose',
  browser: 'Continue in the browser',
  confirm: 'Create',
  cancel: 'Cancel',
  created: 'The pull request was created',
  existed: 'This branch already has a pull request',
  open: 'Open in the browser',
})
