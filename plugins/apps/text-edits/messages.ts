import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  en: {
    prompt: 'How should the selected text change?',
    locked: 'This text is locked while the agent works on it.',
    select: 'Select the text that is to change.',
    changed: 'The selected text changed just now, so the result was not applied. It is in the chat.',
    tooLong: 'The selection is longer than {{limit}} characters. Select less.',
  },
  zh: {
    prompt: '要如何修改选中的文字？',
    locked: '智能体处理期间，这段文字已锁定。',
    select: '请先选中要修改的文字。',
    changed: '选中的文字刚刚改变，结果未应用。可在对话中查看。',
    tooLong: '选区超过了 {{limit}} 个字符，请少选一些。',
  },
})
