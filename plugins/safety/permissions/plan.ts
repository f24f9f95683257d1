import { isSecretFile, type PermissionMode, type ToolExecution } from '#sdk'
import { type Need, needsOfCommand, type Place, plainNeedsOf } from './needs.ts'

/** How a call would go ahead. */
export interface Plan {
  mode: PermissionMode
  needs: Need[]
  /** What its commands may do. `look` has no writes and no network, and `read` no writes. */
  reach: 'look' | 'read' | 'write' | 'everything'
  /** What they may read outside the workspace, because its words name it and the user has agreed to them. */
  shown: string[]
}

export async function placeOf(
  { agent, effects }: Pick<ToolExecution, 'agent' | 'effects'>,
  mode: PermissionMode,
): Promise<Place> {
  if (mode === 'full') return 'unconfined'
  if (!(await agent.workspace.sandbox?.status())?.available) return 'no-sandbox'
  return effects.some((effect) => effect.kind === 'run' && effect.unconfined) ? 'unconfined' : 'sandbox'
}

export async function planOf(exec: ToolExecution, mode: PermissionMode): Promise<Plan> {
  const plain = await plainNeedsOf(exec)
  const runs = exec.effects.filter((effect) => effect.kind === 'run')
  if (runs.length === 0 || mode === 'full') return { mode, needs: plain, reach: 'everything', shown: [] }

  const place = await placeOf(exec, mode)
  const commands = await Promise.all(runs.map((run) => needsOfCommand(run, exec.agent.workspace, place)))
  const parsed = commands.flatMap(({ needs }) => needs)
  const secrets = commands.flatMap(({ secretReads }) => secretReads)
  if (place !== 'sandbox') return { mode, needs: [...plain, ...secrets, ...parsed], reach: 'everything', shown: [] }

  // Outside `ask`, the sandbox stands in for the questions, wherever the command's words may lead.
  const folders = runs.map(({ cwd, inside }): Need => ({ kind: 'read', path: cwd, inside, protected: false }))
  const named = mode === 'ask' ? commands.flatMap(({ readsOutside }) => readsOutside) : []
  const reads = named.map((path): Need => ({ kind: 'read', path, inside: false, protected: isSecretFile(path) }))
  const needs = [...plain, ...secrets, ...(mode === 'ask' ? [...parsed, ...reads] : folders)]
  const shown = [...named, ...runs.map(({ cwd }) => cwd)]
  const looks = plain.every(({ kind }) => kind === 'read') && commands.every(({ onlyReads }) => onlyReads)
  return { mode, needs, shown, reach: looks ? 'look' : mode === 'read-only' ? 'read' : 'write' }
}
