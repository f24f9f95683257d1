import { type Agent, BridleError, type Json, maskFor, type SelectionKind, type ToolDefinition } from '#sdk'
import type { Loan } from './loan.ts'

export function replaceSelection(
  loanOf: (agent: Agent) => Loan,
  kindOf: (id: string) => SelectionKind,
): ToolDefinition<{ replacement: Json }, string> {
  return {
    name: 'replace_selection',
    description:
      'Propose what replaces the selection that the user locked for you, in the format that came with it. It is applied when you end your turn. A later call replaces an earlier one.',
    parameters: {
      type: 'object',
      properties: {
        replacement: {
          description: 'All of the new selection: text for text, a list for shapes.',
          anyOf: [{ type: 'string' }, { type: 'array', items: { type: 'object', additionalProperties: true } }],
        },
      },
      required: ['replacement'],
    },
    direct: true,
    isAvailable: (agent) => loanOf(agent).document !== undefined,
    effects: () => [],
    async execute(args, { agent, signal }) {
      const { lock } = loanOf(agent)
      if (lock?.state !== 'locked')
        throw new BridleError('NOT_LOCKED', 'Nothing is locked for you now. Ask the user to select it and press AI.')
      const placeholder = maskFor(agent)?.placeholderIn(JSON.stringify(args.replacement))
      if (placeholder)
        throw new BridleError(
          'BAD_PROPOSAL',
          `${placeholder} only stands for a secret, and would take the place of the real value. Leave it out.`,
        )
      const replacement = await kindOf(lock.kind).stage(lock.selection, args.replacement)
      signal.throwIfAborted()
      agent.session.append('selection/staged', { replacement })
      return 'Staged. End your turn with one sentence on what you changed, and it is applied.'
    },
  }
}
