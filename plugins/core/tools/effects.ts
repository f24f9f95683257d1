import type { DeclaredEffect, Effect, JsonObject, ToolDefinition, Workspace } from '#sdk'

/** What a call will really touch: the tool's own account, with every link followed. */
export async function resolveEffects(
  definition: ToolDefinition,
  args: JsonObject,
  workspace: Workspace,
): Promise<Effect[]> {
  const declared = definition.effects?.(args)
  return declared ? Promise.all(declared.map((effect) => resolveEffect(effect, workspace))) : [{ kind: 'unknown' }]
}

async function resolveEffect(effect: DeclaredEffect, { fs, root }: Workspace): Promise<Effect> {
  if (effect.kind === 'net') return effect
  if (effect.kind === 'run') {
    const { targetKey, inside } = await fs.resolve(effect.cwd ?? '.', { cwd: root })
    return { ...effect, cwd: targetKey, inside }
  }
  const { targetKey, requestedPath, inside } = await fs.resolve(effect.path, { cwd: root })
  return {
    kind: effect.kind,
    path: targetKey,
    inside,
    ...(requestedPath !== targetKey && { requested: requestedPath }),
  }
}
