import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  jobs: 'Jobs',
  show: 'Show the background jobs',
  running_one: '{{count}} job running',
  running_other: '{{count}} jobs running',
  none: 'No background jobs',
  noneHint: 'Servers and watchers that the agent starts appear here.',
  isRunning: 'Running',
  stopped: 'Stopped',
  lost: 'Link dropped: outcome unknown',
  exited: 'Exit code {{code}}',
  stop: 'Stop: {{command}}',
  previewOf: 'Preview {{host}}',
  preview: 'Preview',
  address: 'Address',
  reload: 'Reload the page',
  outside: 'Open in the browser',
  notLocal: 'Only another server on this computer can be previewed, such as http://localhost:3000.',
})
