import { isSecretFile, type PermissionMode, type Policy, type ToolExecution } from '#sdk'
import { isWithin } from '#sdk/node'
import { type Need, needsOfCommand, type Place, plainNeedsOf } from './needs.ts'

/** How a call would go ahead. */
export interface Plan {
  mode: PermissionMode
  needs: Need[]
  /** Its commands run under the write guard. */
  guarded?: true
  /** They are in the sandbox though the mode is `full`, so it holds back files alone. */
  open?: boolean
  /** What its commands may do. `look` has no writes and no network, and `read` no writes. */
  reach: 'look' | 'read' | 'write' | 'everything'
  /** What they may read outside the workspace, because its words name it and the user has agreed to them. */
  shown: string[]
}

export async function placeOf(
  { agent, effects, sandboxed }: Pick<ToolExecution, 'agent' | 'effects' | 'sandboxed'>,
  mode: PermissionMode,
): Promise<Place> {
  const { sandbox, root, bridleHome } = agent.workspace
  if (mode === 'full') return sandboxed && (await sandbox?.status())?.available ? 'sandbox' : 'unconfined'
  const status = await sandbox?.status()
  // The guard opens a folder with all that is in it.
  if (!status?.available && (!status?.holdsWrites || isWithin(root, bridleHome))) return 'no-sandbox'
  if (effects.some((effect) => effect.kind === 'run' && effect.unconfined)) return 'unconfined'
  return status.available ? 'sandbox' : 'writes-only'
}

export async function planOf(exec: ToolExecution, mode: PermissionMode, policy: Policy): Promise<Plan> {
  const plain = await plainNeedsOf(exec)
  const runs = exec.effects.filter((effect) => effect.kind === 'run')
  if (exec.sandboxed && (await placeOf(exec, mode)) === 'sandbox')
    return { mode, needs: plain, reach: mode === 'read-only' ? 'read' : 'write', shown: [], open: mode === 'full' }
  if (runs.length === 0 || mode === 'full') return { mode, needs: plain, reach: 'everything', shown: [] }

  const place = await placeOf(exec, mode)
  const { workspace } = exec.agent
  if (place === 'writes-only') await policy.learn(workspace)
  const policed = place === 'writes-only' && policy.limitsProcesses(workspace)
  const commands = await Promise.all(runs.map((run) => needsOfCommand(run, workspace, place, policed)))
  const parsed = commands.flatMap(({ needs }) => needs)
  const secrets = commands.flatMap(({ secretReads }) => secretReads)
  const looks = plain.every(({ kind }) => kind === 'read') && commands.every(({ onlyReads }) => onlyReads)
  const reach = looks ? 'look' : mode === 'read-only' ? 'read' : 'write'
  // The guard does not hold deletions, so it stands in for no question.
  if (place === 'writes-only')
    return { mode, needs: [...plain, ...secrets, ...parsed], reach, shown: [], guarded: true }
  if (place !== 'sandbox') return { mode, needs: [...plain, ...secrets, ...parsed], reach: 'everything', shown: [] }

  // Outside `ask`, the sandbox stands in for the questions, wherever the command's words may lead.
  const folders = runs.map(({ cwd, inside }): Need => ({ kind: 'read', path: cwd, inside, protected: false }))
  const named = mode === 'ask' ? commands.flatMap(({ readsOutside }) => readsOutside) : []
  const reads = named.map((path): Need => ({ kind: 'read', path, inside: false, protected: isSecretFile(path) }))
  const needs = [...plain, ...secrets, ...(mode === 'ask' ? [...parsed, ...reads] : folders)]
  const shown = [...named, ...runs.map(({ cwd }) => cwd)]
  return { mode, needs, shown, reach }
}
