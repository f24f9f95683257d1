import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  write_document: 'Write document',
  edit_document: 'Edit document',
})
