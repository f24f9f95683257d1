// Where a call could destroy what undo cannot bring back, the user is asked first, and once.
import { type Context, messageOf, type ToolExecution } from '#sdk'

export interface Coverage {
  /** Each gives `true` if the user was asked and agreed, the refusal if not, and nothing if there was no need to ask. */
  exposed(exec: ToolExecution, paths: string[]): Promise<true | string | undefined>
  failed(exec: ToolExecution, error: unknown): Promise<true | string | undefined>
}

const MAX_NAMED = 5
const ADVICE = 'The user can allow it in the window, or raise the limits of the checkpoints plugin in patch.yaml.'

/** Node puts this character in place of bytes that are not UTF-8. */
const hasUndecodedName = (path: string): boolean => path.includes('\uFFFD')

export function createCoverage({
  tools,
  storage,
  permissions,
}: Pick<Context, 'tools' | 'storage' | 'permissions'>): Coverage {
  const accepted = storage.open<string[]>('undo-exposed')
  const goingOnWithout = new Set<string>()
  const neverAsks = ({ agent }: ToolExecution): boolean => permissions.rightsOf(agent).mode === 'full'

  return {
    async exposed(exec, paths) {
      if (paths.length === 0 || neverAsks(exec)) return undefined
      const { workspace, session } = exec.agent
      // The turn's list has named these already: the session's own commands made them.
      const said = session.ofType('checkpoint/changes').flatMap(({ data }) => data.gaps)
      const known = new Set([
        ...(accepted.get(workspace.address) ?? []),
        ...said.map((gap) => 'path' in gap && gap.isNew && gap.path),
      ])
      const fresh = paths.filter((path) => !known.has(path)).sort()
      if (fresh.length === 0) return undefined
      // The caller looks again after a yes, and the other kind is asked about then.
      const isMisnamed = fresh.every(hasUndecodedName)
      const asked = fresh.filter((path) => hasUndecodedName(path) === isMisnamed)
      const names =
        asked.slice(0, MAX_NAMED).join(', ') + (asked.length > MAX_NAMED ? ` (+${asked.length - MAX_NAMED})` : '')
      const isWhole = asked.includes('.')
      const subject = isWhole ? workspace.root : names
      const cause = isWhole ? 'undo-workspace' : isMisnamed ? 'undo-names' : 'undo-files'
      const explanation = isMisnamed
        ? `Undo cannot cover a name that is not UTF-8: ${subject}. The user can rename it, or allow the call in the window.`
        : `Undo cannot cover what is too large or unreadable: ${subject}. ${ADVICE}`
      const refusal = await tools.askForMore(exec, { cause, reason: subject, explanation, signal: exec.signal })
      if (refusal) return refusal
      accepted.set(workspace.address, [...(accepted.get(workspace.address) ?? []), ...asked])
      return true
    },
    async failed(exec, error) {
      if (neverAsks(exec) || goingOnWithout.has(exec.agent.id)) return undefined
      const reason = messageOf(error)
      const explanation = `Its checkpoint failed, so it could not have been undone. ${reason}`
      const refusal = await tools.askForMore(exec, { cause: 'undo-failed', reason, explanation, signal: exec.signal })
      if (refusal) return refusal
      goingOnWithout.add(exec.agent.id)
      return true
    },
  }
}
