import { defineMessages } from '../shared/labels.ts'

export const t = defineMessages({
  bar: 'AI edit',
  ai: 'AI',
  wish: 'Your wish',
  send: 'Send the wish',
  cancel: 'Cancel',
  chat: 'Open its chat',
  stop: 'Stop',
  retry: 'Try again',
  discard: 'Discard',
  working: 'The agent is working',
  asking: 'The agent is waiting for your answer.',
  stale: 'The result was not applied: the selection has changed, or is not shown here.',
  unchanged: 'The agent changed nothing. Its answer is in the chat.',
  stopped: 'Stopped. Nothing was changed.',
  timeout: 'The agent ran out of time. Nothing was changed.',
  failed: 'The agent could not finish. Nothing was changed.',
  interrupted: 'Bridle was interrupted. Nothing was changed.',
})
