import { defineMessages } from '#sdk/shared/labels'

export const t = defineMessages({
  rejected: 'The provider rejected {{names}}, so the model answered without seeing it',
})
