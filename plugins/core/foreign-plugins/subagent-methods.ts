// A guest's subagents are calls of the `subagent` tool, so they have its limits and the parent's rights.
import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { type BridgeMethods, maskDeep, maskFor, textOf } from '#sdk'
import { oneLine } from '#sdk/shared'
import { type Access, checked } from './access.ts'
import { Name, Text } from './shapes.ts'

const Task = z.object({
  description: Name,
  prompt: Text,
  model: Name.optional(),
  fork: z.boolean(),
  allow: z.array(Name).optional(),
  deny: z.array(Name).optional(),
  signal: z.instanceof(AbortSignal).optional(),
})

export function subagentMethods(access: Access): BridgeMethods {
  const { ctx } = access
  const unloaded = new AbortController()
  ctx.effect(() => () => unloaded.abort())

  return {
    'subagents.run': checked([Name, Task], async (parentId, { allow, deny, signal, ...task }) => {
      access.need('Starting a subagent', 'subagents')
      if (task.fork) access.need('Giving a subagent the conversation', 'sessions.read')
      const agent = await access.agent(parentId)
      const description = oneLine(`${access.id}: ${task.description}`, 70)
      const isOwn = (id: string): boolean => {
        const { parentId: above, name } = ctx.bail('session/owner', id) ?? {}
        return above !== undefined && ((above === agent.id && name === description) || isOwn(above))
      }
      const stopFiltering = ctx.tools.guard(({ name, agent: { id } }) =>
        (allow?.includes(name) === false || deny?.includes(name)) && isOwn(id)
          ? `This subagent was not given ${name}.`
          : undefined,
      )
      // Subagents pause with their parent, and a plugin may start one just as the turn ends well.
      const stopResuming = ctx.on('agent/status', ({ agent: { id, session }, status }) => {
        if (id !== agent.id || status !== 'idle' || session.findLast('turn/end')?.data.reason.kind !== 'completed')
          return
        for (const child of ctx.agents.list()) if (isOwn(child.id)) child.resume()
      })
      try {
        const { isError, content } = await ctx.tools.execute({
          agent,
          callId: randomUUID(),
          name: 'subagent',
          byUser: true,
          arguments: JSON.stringify(maskDeep({ ...task, description }, maskFor(agent))),
          signal: AbortSignal.any([unloaded.signal, ...(signal ? [signal] : [])]),
        })
        return { isError, text: textOf(content) }
      } finally {
        stopFiltering()
        stopResuming()
      }
    }),
  }
}
