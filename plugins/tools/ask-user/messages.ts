import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  verb: 'Ask',
  title: 'The agent has a question',
  titleNamed: '“{{name}}” has a question',
  own: 'Your answer',
  other: 'Or type your own answer',
  send: 'Answer',
  skip: 'Skip',
  skipped: 'Skipped',
})
