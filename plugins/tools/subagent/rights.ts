import { isDeepStrictEqual } from 'node:util'
import {
  type Agent,
  type Context,
  type Disposer,
  messageOf,
  narrowerMode,
  type Preset,
  presetOffers,
  type ToolDefinition,
  type Restriction,
} from '#sdk'
import type { Family } from './family.ts'

const ORPHANED = 'The session that started this subagent cannot be opened, so nothing says what it may do.'

export function mayLend(preset: Preset, tool: Pick<ToolDefinition, 'name' | 'optIn' | 'noMoreThan'>): boolean {
  return presetOffers(preset, tool) || (tool.noMoreThan?.every((name) => presetOffers(preset, { name })) ?? false)
}

/** Holds each subagent to what its parent may do now, and to the bounds that it was started under. */
export function bindToParents(ctx: Context, family: Family): void {
  const { agents, permissions, presets, sessionOptions, tools } = ctx

  function restrictionOf(agent: Agent): Restriction {
    if (!family.isSubagent(agent)) return {}
    const parent = family.parentOf(agent)
    if (!parent) return { mode: 'read-only', conferredOnly: true }
    const { mode, readOnly, conferredOnly } = permissions.rightsOf(parent)
    const ownPreset = presets.of(agent.session)
    const narrowed = ownPreset.id === sessionOptions.of(parent.session).preset ? undefined : ownPreset.mode
    return { mode: narrowerMode(mode, narrowed ?? mode), readOnly, conferredOnly }
  }

  ctx.effect(() => permissions.restrict(restrictionOf))
  ctx.effect(() => permissions.restrict((agent) => family.assignmentOf(agent)?.bounds ?? {}))
  ctx.effect(() =>
    permissions.confer((agent) => {
      const parent = family.parentOf(agent)
      if (!parent) return []
      const { grants } = permissions.rightsOf(parent)
      const atFirst = family.assignmentOf(agent)?.bounds?.grants
      return atFirst ? grants.filter((rule) => atFirst.some((each) => isDeepStrictEqual(each, rule))) : grants
    }),
  )
  presets.adjust((session, preset) => {
    const role = ctx.sessionProjections.stateOf(session, 'assignment')?.role
    if (!role) return preset
    const instructions = [preset.instructions, role.instructions].filter(Boolean).join('\n\n')
    const only = role.tools && { tools: role.tools.filter((name) => presetOffers(preset, { name })), with: [] }
    return { ...preset, ...only, instructions, without: [...(preset.without ?? []), ...role.without] }
  })
  ctx.on('permissions/holder', (agent) => family.parentOf(agent))

  tools.guard(({ agent, name }) => {
    if (!family.isSubagent(agent)) return undefined
    const tool = tools.catalog().find((each) => each.name === name) ?? { name }
    const offered = family.ancestorsOf(agent).every(({ session }) => mayLend(presets.of(session), tool))
    return offered ? undefined : `The session that started this subagent has no tool ${name}, so neither has it.`
  })

  // A restriction only narrows. When the user widens the mode, they mean it for the work in hand too.
  ctx.on('session/event', ({ id }, { type, data }) => {
    const parent = type === 'session/choices' && data.mode && agents.get(id)
    if (parent) for (const { session } of family.childrenOf(parent)) session.append(type, { mode: data.mode })
  })

  // Its spending and its changes go into the logs above it, so it works only while it can write to them all.
  const holds = new Map<Agent, Disposer[]>()
  function release(agent: Agent): void {
    holds.get(agent)?.forEach((hold) => hold())
    holds.delete(agent)
  }
  ctx.on('session/event', ({ id }, { type }) => {
    const agent = type === 'turn/start' && agents.get(id)
    if (!agent || !family.isSubagent(agent) || holds.has(agent)) return
    const ancestors = family.ancestorsOf(agent)
    if (family.isSubagent(ancestors.at(-1) ?? agent)) return agent.cancel({ kind: 'blocked', reason: ORPHANED })
    const held: Disposer[] = []
    holds.set(agent, held)
    try {
      for (const { session } of ancestors) held.push(session.hold())
    } catch (error) {
      agent.cancel({ kind: 'blocked', reason: messageOf(error) })
    }
  })
  ctx.on('agent/status', ({ agent, status }) => void (status === 'idle' && release(agent)))
  ctx.effect(() => () => [...holds.keys()].forEach(release))
}
