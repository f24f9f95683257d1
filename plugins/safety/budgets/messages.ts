import { defineMessages } from '#sdk/shared/labels'

export const t = defineMessages({
  limits: 'Limits',
  keywords: 'budgets spending',
  'scope.turn': 'Each turn',
  'scope.session': 'Each session',
  'hint.turn': 'When a limit is reached, the agent pauses and you can raise it. Leave a field empty for no limit.',
  'hint.session': 'Counts all of a session’s turns, and its subagents.',
  'reached.turn': 'Paused at this turn’s limit',
  'reached.session': 'Paused at this session’s limit',
  amount: '{{measure}}: {{limit}}',
  spent: '{{measure}}: {{spent}} used, of {{limit}}',
  newLimit: 'New limit',
  raise: 'Raise and continue',
  unpriced:
    '{{model}} has no known prices, so the limit on cost cannot be kept. Give the model a cost in settings.yaml.',
  raised: 'You raised a limit to {{limit}}.',
  lapsed: 'The limit that you had raised was set anew.',
})
