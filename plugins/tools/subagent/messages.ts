import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  subagent: 'Subagent',
  stopSubagent: 'Stop subagent',
  running: 'Working',
  asking: 'Waiting for approval',
  paused: 'Paused',
  interrupted: 'Interrupted',
  failed: 'Failed',
  stopped: 'Stopped',
  tokens: '{{tokens}} tokens',
  task: 'Task',
  result: 'Result',
  lastWords: 'Its last words',
  open: 'Open its chat',
  stop: 'Stop',
  resume: 'Continue',
  taskFrom: 'Subagent: {{description}}',
  back: 'Back to the parent',
  inBackground_one: '{{count}} subagent in the background',
  inBackground_other: '{{count}} subagents in the background',
})
