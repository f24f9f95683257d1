import { z } from 'zod'
import { type Context, MCP_APP_KIND } from '#sdk'
import { createBatch, createNotifier } from '#sdk/shared'
import { SECRET_NAME } from '#sdk/shared/server-secrets'
import type { Written } from './editing.ts'
import type { Hub } from './hub.ts'
import { projectFilesOf } from './project-files.ts'
import { referencesIn } from './references.ts'

export const name = 'mcp'
export const inject = [
  'host',
  'desktop',
  'fs',
  'setup',
  'systemPrompt',
  'settings',
  'storage',
  'credentials',
  'http',
  'rpc',
  'policy',
  'workspaces',
  'attachments',
  'presets',
  'sessionProjections',
  'tools',
  'commands',
]

export const Config = z
  .strictObject({
    waitSeconds: z
      .number()
      .nonnegative()
      .default(20)
      .meta({ title: 'Seconds that a turn waits for a server to start' }),
    callSeconds: z.number().positive().max(86_400).default(300).meta({ title: 'Seconds that a call may stay silent' }),
    maxListedTools: z.int().nonnegative().default(30).meta({ title: 'Tools past which the model searches for them' }),
  })
  .meta({ title: 'MCP' })

/** Each entry is checked when its server starts, so that a wrong one stops nothing else. */
const Servers = z.record(z.string(), z.unknown(), 'Expected servers by name, each with a command or a url.').default({})
const REDRAW_MS = 50

export function apply(ctx: Context, config: z.infer<typeof Config>): void {
  const { rpc } = ctx
  const setting = ctx.settings.define({ key: 'mcpServers', schema: Servers, workspace: true })
  const lastGood = new Map<string | undefined, Written>()
  const changes = createNotifier()
  const redraw = createBatch<void>(REDRAW_MS, () => changes.notify())
  ctx.effect(() => () => redraw.drop())
  const lent = new Map<string, Written>()
  let loading: Promise<Hub> | undefined

  function written(root?: string): Written {
    try {
      const servers = setting.get(root)
      lastGood.set(root, root !== undefined && servers === setting.get() ? {} : servers)
    } catch {
      // Broken settings report themselves, and a slip of the pen should not end running servers.
      if (root !== undefined && ctx.settings.trustOf(root).state !== 'trusted') lastGood.delete(root)
    }
    return lastGood.get(root) ?? {}
  }

  const hub = (): Promise<Hub> =>
    (loading ??= import('./hub.ts').then(
      ({ Hub }) => new Hub(ctx, { ...config, written, lent, changed: () => redraw.push() }),
    ))
  const inUse = (root?: string): boolean =>
    loading !== undefined ||
    lent.size > 0 ||
    Object.keys({ ...written(), ...written(root) }).length > 0 ||
    (ctx.get('collections')?.list() ?? []).some(({ mcpServers }) => mcpServers.length > 0)

  async function readProject(cwd: string): Promise<void> {
    if (loading || (await projectFilesOf(ctx, ctx.workspaces.of(cwd))).length > 0) await (await hub()).readProject(cwd)
  }

  ctx.credentials.declare(() => referencesIn(written()).filter((each) => SECRET_NAME.test(each)))

  ctx.on('agent/pre-step', async ({ agent, signal, step }, next) => {
    if (step === 1) await readProject(agent.workspace.address)
    if (inUse(agent.workspace.address)) await (await hub()).prepare(agent, signal)
    return next()
  })

  ctx.inject(['cards'], ({ cards }) => {
    cards.register({
      id: MCP_APP_KIND,
      html: async (card) => (await import('./apps.ts')).pageOf(ctx, card),
      call: async (input) => (await hub()).answerApp(input),
    })
  })

  ctx.on('doctor/check', async (report) => {
    for (const server of inUse() ? await hub().then((loaded) => loaded.ready(loaded.serversAt())) : []) {
      const { state, fault = 'It did not answer in time.', tools } = server.view()
      const fine = { connected: `connected, with ${tools.length} tools`, off: 'switched off' }[state as string]
      report({ topic: 'MCP', status: fine ? 'ok' : 'warning', detail: `${server.name}: ${fine ?? fault}` })
    }
  })

  ctx.on('setup/list', async (workspace, add) => {
    const [{ ofCollections, ofProject }, { offersOf }] = await Promise.all([
      import('./sources.ts'),
      import('./other-tools.ts'),
    ])
    const project = workspace ? await ofProject(ctx, workspace, { ...written(), ...written(workspace.address) }) : []
    add(...[...project, ...ofCollections(ctx, written())].map(({ item }) => item))
    add(...(await offersOf(ctx, written(), workspace?.address)))
  })

  rpc.feed('mcp.lend', z.object({ sessionId: z.string(), servers: Servers }), ({ sessionId, servers }) => {
    lent.set(sessionId, servers)
    return () => {
      if (lent.get(sessionId) === servers) lent.delete(sessionId)
      void loading?.then((loaded) => loaded.refresh())
    }
  })
  rpc.onDemand('mcp', async () =>
    (await import('./rpc.ts')).serveServers(ctx, { hub, written, inUse, readProject, onChange: changes.subscribe }),
  )
}
