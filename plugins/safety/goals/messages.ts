import { defineMessages } from '#sdk/shared/labels'

export const t = defineMessages({
  goal: 'Goal',
  set: 'Goal: {{text}}',
  until: 'Done when this passes:',
  progress: 'round {{round}} of {{rounds}}',
  checking: 'checking',
  drop: 'Drop the goal',
  round: 'Round {{round}} is over.',
  passed: 'Round {{round}}: the check passed.',
  failed: 'Round {{round}}: the check failed.',
  touched: 'Files that the check depends on were changed: {{paths}}',
  sandboxed:
    'The sandbox blocked part of the check. Allow that for the session or, with full access, switch off the check’s sandbox under Settings → Plugin options → Goals.',
  reached: 'The goal is reached: its check passes.',
  claimed: 'The agent says that the goal is reached. It had no check.',
  blocked: 'The goal is blocked.',
  stalled: 'The goal has ended, because the last rounds made no progress.',
  limit: 'The goal has ended at its limit.',
  dropped: 'The goal was dropped.',
  verb: 'Report on the goal',
})
