import type { Agent, DeclaredEffect, Effect, JsonObject, ToolDefinition } from '#sdk'
import { resolveFor } from '#sdk/shared/call-target'

/** What a call will really touch: the tool's own account, with every link followed. */
export async function resolveEffects(definition: ToolDefinition, args: JsonObject, agent: Agent): Promise<Effect[]> {
  const declared = definition.effects?.(args, agent)
  return declared ? Promise.all(declared.map((effect) => resolveEffect(effect, agent))) : [{ kind: 'unknown' }]
}

async function resolveEffect(effect: DeclaredEffect, agent: Agent): Promise<Effect> {
  if (effect.kind === 'net' || effect.kind === 'variable') return effect
  if (effect.kind === 'run') {
    const { targetKey, inside } = await resolveFor(agent, effect.cwd ?? '.')
    return { ...effect, cwd: targetKey, inside }
  }
  const { targetKey, requestedPath, inside } = await resolveFor(agent, effect.path)
  return {
    kind: effect.kind,
    path: targetKey,
    inside,
    ...(requestedPath !== targetKey && { requested: requestedPath }),
  }
}
