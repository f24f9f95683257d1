import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  badImage: '{{path}} is damaged, or is not an image.',
  badPdf: '{{path}} cannot be shown: {{reason}}',
  locked: '{{path}} is protected by a password. Open it in a PDF reader.',
  noSection: '{{path}} has no section “{{section}}”.',
  done: 'Done',
  notDone: 'Not done',
  page: 'Page {{number}} of {{total}}',
})
