import type { Agent, Context } from '#sdk'
import { followLinks, isWithin } from '#sdk/node'
import { resolve } from '#sdk/node/paths'

export const name = 'originals'
export const inject = ['tools', 'permissions', 'sessionProjections', 'systemPrompt']

/** Holds tools and commands to the paths that the user marked read-only for a session. */
export function apply(ctx: Context): void {
  const { permissions, sessionProjections } = ctx
  const marksOf = ({ session }: Agent): string[] => sessionProjections.stateOf(session, 'choices').readOnly ?? []
  /** Each as it was named and where it really leads. */
  const pathsOf = (agent: Agent): string[] =>
    marksOf(agent)
      .map((mark) => resolve(agent.workspace.root, mark))
      .flatMap((path) => [path, agent.workspace.realPathOf(path)])

  ctx.effect(() => permissions.restrict((agent) => ({ readOnly: pathsOf(agent) })))

  ctx.tools.guard(async ({ agent, effects }) => {
    // Its own marks, and those that it inherits.
    const named = permissions.rightsOf(agent).readOnly
    if (named.length === 0) return undefined
    const marked = [...named, ...(await followLinks(agent.workspace, named))]
    const written = effects.flatMap((effect) =>
      effect.kind === 'write' ? [effect.path, effect.requested ?? effect.path] : [],
    )
    const original = written.find((path) => marked.some((mark) => isWithin(mark, path)))
    if (original)
      return `The user marked ${original} read-only for this session. Leave it alone, and write to another file.`
    if (effects.some(({ kind }) => kind === 'run') && !(await agent.workspace.sandbox?.status())?.available)
      return 'The user marked files read-only, and without a sandbox nothing could hold a command to that. Use the file tools.'
    return undefined
  })

  ctx.systemPrompt.context({
    name: 'read-only',
    order: 40,
    text: ({ agent }) =>
      marksOf(agent).length > 0 ? `The user marked these read-only: ${JSON.stringify(marksOf(agent))}` : undefined,
  })
}
