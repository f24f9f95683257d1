import { defineMessages } from '#sdk/shared/labels'

export const t = defineMessages({
  found_one: '{{server}} told the agent of {{count}} new error',
  found_other: '{{server}} told the agent of {{count}} new errors',
  skipped: '{{server}} did not check {{count}} of the changed files',
  failed: 'Edits are not checked by {{server}}. {{reason}}',
  start: 'Check with {{server}}',
  startUnconfined: 'Check with {{server}}, which runs with all your access',
  checking: '{{server}} is checking…',
  clean: '{{server}}: no problems',
  problems_one: '{{server}}: {{count}} problem',
  problems_other: '{{server}}: {{count}} problems',
  verb: 'Look up',
})
