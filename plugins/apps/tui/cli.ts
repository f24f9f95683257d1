import type { FrontEnd } from '#sdk/front-end'
import type { TuiOptions } from './chat.ts'

export default {
  command: 'tui',
  description: 'chat with the agent in this terminal',
  options: {
    '--cwd <dir>': 'the workspace (default: the current folder)',
    '--model <provider/model>': 'the model',
    '--preset <name>': 'the tools and prompt',
    '--resume [id]': 'go on in this session, or pick one from a list',
  },
  run: async (...args) => (await import('./chat.ts')).chat(...args),
} satisfies FrontEnd<TuiOptions>
