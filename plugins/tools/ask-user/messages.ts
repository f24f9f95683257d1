import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  en: {
    ask: 'Ask',
    title: 'The agent has a question',
    titleNamed: '“{{name}}” has a question',
    own: 'Your answer',
    other: 'Or type your own answer',
    send: 'Answer',
    skip: 'Skip',
    skipped: 'Skipped',
  },
  zh: {
    ask: '提问',
    title: '智能体有问题要问',
    titleNamed: '“{{name}}”有问题要问',
    own: '你的回答',
    other: '或输入你自己的回答',
    send: '回答',
    skip: '跳过',
    skipped: '已跳过',
  },
})
