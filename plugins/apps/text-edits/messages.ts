import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  prompt: 'How should the selected text change?',
  locked: 'This text is locked while the agent works on it.',
  select: 'Select the text that is to change.',
  changed: 'The selected text changed just now, so the result was not applied. It is in the chat.',
  tooLong: 'The selection is longer than {{limit}} characters. Select less.',
})
