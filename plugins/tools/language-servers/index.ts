// The project's own language servers: new errors for the agent, definitions and references, and the editor's marks.
import { z } from 'zod'
import { type Agent, type Context, type FilePlace, MAX_EDITED_BYTES, type Session } from '#sdk'
import { resolve } from '#sdk/node/paths'
import type { Problem } from './client.ts'
import { languageOf } from './languages.ts'
import type { Edits, Reports } from './reports.ts'
import type { Servers } from './servers.ts'
import type { SymbolQuery } from './symbols.ts'

export const name = 'language-servers'
export const inject = ['permissions', 'policy', 'rpc', 'storage', 'tools', 'workspaces']

export const Config = z
  .strictObject({
    waitMs: z.int().nonnegative().default(2000).meta({ title: 'Milliseconds that a step waits for a quick server' }),
  })
  .meta({ title: 'Language servers' })

/** One that `isWaiting` has never run in this folder, so opening a file does not start it. */
export type FileCheck =
  | { server: string; problems: Problem[] }
  | { server: string; isWaiting: true; isConfined: boolean }
  | null

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** `null` if the file has no server. A sandboxed one starts once the user has `typed`, and any other once they have `asked`. */
    'languageServers.check'(input: FilePlace & { text: string; cause: 'opened' | 'typed' | 'asked' }): FileCheck
  }
  interface RpcFeeds {
    /** A new number whenever a check in this folder may come out differently. */
    'languageServers.changes'(input: { cwd: string }): number
  }
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    'language-servers/used'(cwd: string): void
  }
}

const MAX_MARKED = 500

export function apply(ctx: Context, { waitMs }: z.infer<typeof Config>): void {
  const { rpc, workspaces } = ctx
  /** The folders in which a server has run in the sandbox, or the user has let one run without. */
  const used = ctx.storage.open<'confined' | 'unconfined'>('language-servers')
  const edited = new WeakMap<Session, Edits>()
  let loading: Promise<{ servers: Servers; reports: Reports }> | undefined
  let loaded: Awaited<typeof loading>

  function onUsed({ workspace: { address } }: Agent): void {
    if (!used.get(address)) used.set(address, 'confined')
    ctx.emit('language-servers/used', address)
  }

  function load(): NonNullable<typeof loading> {
    return (loading ??= Promise.all([import('./servers.ts'), import('./reports.ts')]).then(([one, other]) => {
      const servers = new one.Servers(ctx)
      return (loaded = { servers, reports: new other.Reports(ctx, servers, waitMs, onUsed) })
    }))
  }
  ctx.effect(() => () => loaded?.servers.close())

  ctx.on('session/event', (session, { type, data }) => {
    if (type !== 'checkpoint/changes') return
    for (const { path, before } of data.changes.filter((change) => !change.output && languageOf(change.path))) {
      const edits: Edits = edited.get(session) ?? new Map()
      const whole = resolve(session.header.cwd, path)
      if (!edits.has(whole)) edited.set(session, edits.set(whole, before?.kind === 'file' ? before.blob : undefined))
    }
  })
  ctx.on('agent/pre-step', async ({ agent, step, signal }, next) => {
    const decision = await next()
    const edits = edited.get(agent.session)
    if (decision.kind !== 'enter' || (!edits && !loaded?.reports.isChecking(agent))) return decision
    const { reports } = await load()
    edited.delete(agent.session)
    // What was found after the last turn may have been undone or mended since.
    if (edits || step === 1) await reports.check(agent, edits ?? new Map(), signal)
    const note = reports.take(agent)
    return note ? { ...decision, messages: [note, ...decision.messages] } : decision
  })
  ctx.on('agent/turn-stopping', ({ agent }) => {
    const note = loaded?.reports.take(agent)
    if (note) agent.steer(note)
  })

  ctx.tools.register<SymbolQuery, string>({
    name: 'find_symbol',
    onDemand: 'the definition or references of a name in code',
    description: 'Ask the project’s language server where a name, as it is used in a file, is defined or used.',
    parameters: {
      type: 'object',
      properties: {
        file_path: { type: 'string', minLength: 1 },
        symbol: { type: 'string', minLength: 1 },
        line: { type: 'integer', minimum: 1, description: 'Where the name stands in that file' },
        find: { type: 'string', enum: ['definition', 'references'] },
      },
      required: ['file_path', 'symbol', 'find'],
    },
    pathArguments: ['file_path'],
    isConcurrencySafe: () => true,
    effects: ({ file_path: path }) => [{ kind: 'read', path }],
    execute: async (query, { agent, signal }) =>
      (await import('./symbols.ts')).findSymbol(ctx, (await load()).servers, query, agent, signal),
  })

  const Input = z.object({
    cwd: z.string(),
    path: z.string(),
    text: z.string().max(MAX_EDITED_BYTES),
    cause: z.enum(['opened', 'typed', 'asked']),
  })
  rpc.method('languageServers.check', Input, async ({ cwd, path: typed, text, cause }): Promise<FileCheck> => {
    const workspace = workspaces.of(cwd)
    const path = resolve(workspace.root, typed)
    const { servers } = await load()
    const project = await servers.projectOf(workspace, path)
    if (!project) return null
    const isConfined = (await workspace.sandbox?.status())?.available === true
    const wanted = isConfined ? 'confined' : 'unconfined'
    if (used.get(cwd) !== wanted) {
      if (cause === 'opened' || (cause === 'typed' && !isConfined))
        return { server: project.program.name, isWaiting: true, isConfined }
      used.set(cwd, wanted)
    }
    const server = (await servers.serverOf(workspace, project, true))!
    const problems = await server.use(async (client) => {
      await client.show(new Map([[path, text]]))
      return client.problems(path)
    }, cause === 'typed')
    return { server: project.program.name, problems: problems.slice(0, MAX_MARKED) }
  })
  rpc.state(
    'languageServers.changes',
    Input.pick({ cwd: true }),
    () => Date.now(),
    (refresh, { cwd }) => [
      ctx.on('workspace/edited', (where) => void (where === cwd && refresh())),
      ctx.on('language-servers/used', (where) => void (where === cwd && refresh())),
      ctx.on(
        'session/event',
        ({ header }, { type }) => void (header.cwd === cwd && type.startsWith('checkpoint/') && refresh()),
      ),
    ],
  )
}
