import {
  afterMove,
  type Agent,
  type Context,
  messageOf,
  moveOfRoots,
  secretListFor,
  type SecretMask,
  type ToolExecution,
  type Workspace,
} from '#sdk'
import { isKnownWord, oncePerTurn, pathFrom } from '#sdk/shared'
import { reachInHistory, secretsInPatch } from './history.ts'
import { SecretFiles } from './secret-files.ts'
import { mayHoldSecrets, secretsAt, secretsInEnvironment } from './values.ts'

export const name = 'secrets'
export const inject = ['host', 'tools', 'permissions', 'sessionProjections', 'storage', 'systemPrompt']

const EXPLANATION =
  'In results, [secret:NAME] stands for a value that you may not see. Programs get the real one. Never write a placeholder: edit around it.'

/** The user may add a secret file during a turn, so a search is repeated once it is older than this. */
const FRESH_MS = 2000
/** A slow one is repeated less often, so that searching takes at most this share of the time. */
const SEARCH_SHARE = 0.1

export function apply(ctx: Context): void {
  const { host, tools, permissions, sessionProjections, systemPrompt } = ctx
  const copies = ctx.storage.open<string[]>('secret-copies')
  const warn = (error: unknown): void => ctx.logger.warn(error)
  const workspaces = new Map<string, SecretFiles>()
  const searchesOf = oncePerTurn(sessionProjections, () => new Map<string, { done: Promise<void>; staleAt: number }>())

  function filesOf({ workspace }: Pick<Agent, 'workspace'>): SecretFiles {
    const known = workspaces.get(workspace.address)
    if (known) return known
    const files = new SecretFiles(workspace, copies)
    files.recallCopies()
    for (const secret of secretsInEnvironment(host.env)) files.known.add(secret)
    workspaces.set(workspace.address, files)
    return files
  }

  const grantedTo = (agent: Agent): string[] =>
    permissions.rightsOf(agent).grants.flatMap((rule) => ('path' in rule ? [rule.path] : []))

  /** Of the attachments that the agent may read, and of any other that these paths lead into. */
  function secretListsOf(agent: Agent, paths: string[] = []): string[] {
    return [...new Set([...grantedTo(agent), ...paths].flatMap((path) => secretListFor(path) ?? []))]
  }

  async function search(agent: Agent, wanted: string[], signal: AbortSignal): Promise<void> {
    const searches = searchesOf(agent)
    const started = Date.now()
    const stale = [...new Set(wanted)].filter((folder) => started >= (searches.get(folder)?.staleAt ?? 0))
    if (stale.length > 0) {
      const fresh = { done: filesOf(agent).search(stale, signal), staleAt: Infinity }
      for (const folder of stale) searches.set(folder, fresh)
      void fresh.done.then(
        () => (fresh.staleAt = started + Math.max(FRESH_MS, (Date.now() - started) / SEARCH_SHARE)),
        () => (fresh.staleAt = 0),
      )
    }
    await Promise.all(wanted.map((folder) => searches.get(folder)!.done))
  }

  /** Learns the secrets that the call could come upon. Reading one file shows no other, so that needs no search. */
  async function learn({ agent, effects, signal }: ToolExecution, changed?: string[]): Promise<void> {
    const { fs, root, shell } = agent.workspace
    const paths = effects.flatMap((effect) => ('path' in effect ? [effect.path, effect.requested ?? effect.path] : []))
    const runs = effects.filter((effect) => effect.kind === 'run')
    const folders: string[] = []
    for (const effect of effects) {
      if (effect.kind !== 'read' && effect.kind !== 'write') continue
      const type = (
        await fs
          .stat({ ...effect, targetKey: effect.path, requestedPath: effect.path, displayPath: effect.path })
          .catch(() => undefined)
      )?.type
      if (type === 'directory') folders.push(effect.inside ? root : effect.path)
    }
    for (const { command, cwd } of runs) {
      const { commands, reads } = await shell.parse(command)
      const mayHaveFetched = commands.flat().some((word) => word === 'fetch' || word === 'pull')
      for (const reach of new Set(!changed || mayHaveFetched ? commands.map(reachInHistory) : []))
        if (reach) await filesOf(agent).searchHistory(reach, signal)
      paths.push(...[...commands.flat(), ...reads].filter(isKnownWord).map((word) => pathFrom(cwd, word)))
    }
    if (runs.length > 0 || effects.some(({ kind }) => kind === 'unknown')) {
      const { bridleHome } = agent.workspace
      folders.push(root, ...grantedTo(agent).filter((path) => !path.startsWith(bridleHome)))
      folders.push(...paths.filter((path) => path.startsWith(bridleHome) && /[\\/]attachments[\\/]?$/.test(path)))
    }
    await Promise.all([
      search(agent, changed ? [] : folders, signal),
      filesOf(agent).refresh([...paths, ...(changed ?? secretListsOf(agent, paths))]),
    ])
    if (changed) await filesOf(agent).followCopies(changed)
  }

  async function learnUploads(agent: Agent, uploads: { path: string; text: string }[]): Promise<void> {
    const files = filesOf(agent)
    for (const { path, text } of uploads)
      if (mayHoldSecrets(path)) for (const secret of secretsAt(path, text)) files.known.add(secret)
    await Promise.all([files.search([agent.workspace.root]), files.refresh(uploads.map(({ path }) => path))])
    await files.learn(secretListsOf(agent))
  }

  function listOf(agent: Agent, uploads: { path: string; text: string }[]): string {
    const secrets = uploads.flatMap(({ path, text }) => [
      ...filesOf(agent).known.allIn(text),
      ...(mayHoldSecrets(path) ? secretsAt(path, text) : []),
    ])
    return JSON.stringify([...new Set(secrets)])
  }

  function learnFile(agent: Agent, path: string, text = ''): Promise<void> {
    // An editor may name the lines too.
    return learnUploads(agent, [{ path: path.replace(/#L[\w:-]+$/, ''), text }])
  }

  async function maskForPatch(workspace: Workspace, patch: string): Promise<SecretMask> {
    const files = filesOf({ workspace })
    for (const secret of secretsInPatch(patch)) files.known.add(secret)
    await Promise.all([files.search([workspace.root]), files.refresh()])
    return files.known
  }

  ctx.provide('secrets', { maskOf: (agent) => filesOf(agent).known, maskForPatch, learnFile, learnUploads, listOf })
  systemPrompt.section({ name, order: 120, text: EXPLANATION })

  // Before the call, so that its preview and its live output are masked too.
  tools.guard(async (exec) => {
    const failure = await learn(exec).then(() => undefined, messageOf)
    if (failure !== undefined)
      return `Bridle could not look for secrets to keep out of the result, so the call did not run. ${failure}`
    const changes = mayChangeFiles(exec)
    const placeholder = changes && filesOf(exec.agent).known.placeholderIn(JSON.stringify(exec.arguments))
    if (!placeholder) return undefined
    return `${placeholder} only stands for a secret, and would take the place of the real value. Leave that line out of an edit, or let a program read the value where it is.`
  })

  // After it too, for the secrets that it made.
  ctx.on('tools/result', async (exec, _result, next) => {
    const changes = mayChangeFiles(exec) && !(await permissions.onlyReads(exec).catch(() => false))
    if (changes) await learn(exec, pathsChangedBy(exec)).catch(warn)
    return next()
  })

  ctx.on('folder/moved', (move) => {
    for (const [address, paths] of copies.entries()) {
      const moved = afterMove(move, address)
      if (moved === address) continue
      copies.set(moved, [...(copies.get(moved) ?? []), ...paths.map((path) => afterMove(moveOfRoots(move), path))])
      copies.delete(address)
      workspaces.get(moved)?.recallCopies()
    }
  })

  // The project's instructions could quote one.
  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    if (step !== 1) return next()
    await filesOf(agent).refresh()
    // Only now: another machine names its home once it has been reached.
    await filesOf(agent).learn(secretListsOf(agent))
    return next()
  })
}

function mayChangeFiles({ effects }: ToolExecution): boolean {
  return effects.some(({ kind }) => kind !== 'read' && kind !== 'net')
}

function pathsChangedBy({ agent: { session, workspace }, callId }: ToolExecution): string[] {
  const start = session.findLast('tool/start', ({ data }) => data.callId === callId)
  const since = start ? [...session.read({ after: start.seq })] : []
  const entries = since.flatMap(({ type, data }) =>
    type === 'checkpoint/changes' ? [...data.changes, ...data.gaps] : [],
  )
  return entries.flatMap((entry) => ('path' in entry ? [pathFrom(workspace.root, entry.path)] : []))
}
