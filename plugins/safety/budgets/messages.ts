import { defineMessages } from '#sdk/ui/messages'

export const t = defineMessages({
  en: {
    limits: 'Limits',
    'scope.turn': 'Each turn',
    'scope.session': 'Each session',
    'hint.turn': 'At a limit the turn pauses and offers to raise it. An empty field is no limit.',
    'hint.session': 'All its turns together, with its children.',
    'reached.turn': 'Paused at this turn’s limit',
    'reached.session': 'Paused at this session’s limit',
    amount: '{{measure}}: {{limit}}',
    newLimit: 'New limit',
    raise: 'Raise and continue',
    unpriced:
      '{{model}} has no known prices, so the limit on cost cannot be kept. Give the model a cost in settings.yaml.',
  },
  zh: {
    limits: '限额',
    'scope.turn': '每一轮',
    'scope.session': '每个会话',
    'hint.turn': '达到限额时本轮会暂停，并询问是否提高。留空表示不限。',
    'hint.session': '会话内所有轮次及其子任务的总和。',
    'reached.turn': '已达到本轮限额，已暂停',
    'reached.session': '已达到会话限额，已暂停',
    amount: '{{measure}}：{{limit}}',
    newLimit: '新的限额',
    raise: '提高并继续',
    unpriced: '{{model}} 没有已知价格，无法执行费用限额。请在 settings.yaml 中为该模型填写 cost。',
  },
})
