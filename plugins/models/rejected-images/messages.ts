import { defineMessages } from '#sdk/ui/messages'

export const t = defineMessages({
  rejected: 'The provider rejected {{names}}, so the model answered without seeing it',
})
