import { defineMessages } from '#sdk/ui/messages'

export const t = defineMessages({
  en: { rejected: 'The provider rejected {{names}}, so the model answered without seeing it' },
  zh: { rejected: '服务商拒绝了 {{names}}，模型回答时并未看到它' },
})
