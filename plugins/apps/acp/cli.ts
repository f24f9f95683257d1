import type { SessionChoices } from '#sdk'
import type { FrontEnd } from '#sdk/front-end'

export default {
  command: 'acp',
  description: 'let an editor drive the agent, by the Agent Client Protocol on stdio',
  options: { '--model <provider/model>': 'the model of new sessions', '--preset <name>': 'their tools and prompt' },
  run: async (...args) => (await import('./server.ts')).serveEditor(...args),
} satisfies FrontEnd<SessionChoices>
