import { type Context, createPluginMessage } from '#sdk'
import { titleIfUntitled } from '#sdk/shared'

export const name = 'init-command'
export const inject = ['commands']

const TASK = `The user typed /init. Look through this folder, then write AGENTS.md at its top: the instructions that an agent reads at the start of every session here.
Say what the folder is for, how it is laid out, the exact commands to build, test and check it, and the conventions that a newcomer would get wrong. For a folder of documents, say where things are kept and how they are named.
State only what you have verified, and keep it under 60 lines. Write in the language of the folder's own documents.
If AGENTS.md exists, improve it and keep what the user wrote. If only CLAUDE.md exists, carry its content over, since AGENTS.md takes its place.`

export function apply(ctx: Context): void {
  ctx.commands.register({
    name: 'init',
    description: 'Have the agent study this folder and write its AGENTS.md. Add what it should cover.',
    takesAttachments: true,
    handler({ agent, rawInput, attached }) {
      titleIfUntitled(agent.session, 'AGENTS.md')
      const text = rawInput ? `${TASK}\nThe user adds: ${rawInput}` : TASK
      agent.followup(createPluginMessage(name, [{ type: 'text', text }, ...attached]))
      return { kind: 'success', text: '' }
    },
  })
}
