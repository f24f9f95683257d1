import { defineMessages } from '../shared/labels.ts'

export const t = defineMessages({
  actions: 'Actions',
  cancel: 'Cancel',
  close: 'Close',
  dismiss: 'Dismiss',
  copy: 'Copy',
  copied: 'Copied',
  loading: 'Loading',
  retry: 'Try again',
  crashed: '“{{name}}” could not be shown',
  moreLines_one: 'Show {{count}} more line',
  moreLines_other: 'Show {{count}} more lines',
  noChanges: 'No changes',
  changes: 'Changes',
  output: 'Output',
  outputCut: 'Earlier output is not shown.',
  image: 'Image',
  imageMissing: 'The image could not be read',
  done: 'Done',
  notDone: 'Not done',
})
