// A plugin in an isolate or a confined Node process: the kernel's end of its bridge.
import { mkdirSync, readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { type BridgeMethods, type Context, type ForeignStatus, type JsonObject, type PluginPermissions } from '#sdk'
import { join } from '#sdk/node/paths'
import { CONSENT_WORDS } from '#sdk/shared'
import { statusOf } from '#sdk/shared/plugin-script'
import { Access, checked } from './access.ts'
import { confinedNode } from './confined-node.ts'
import { fileMethods } from './file-methods.ts'
import { grantedFolders } from './granted.ts'
import { type LoadedPlugin, whenAborted } from './loaded-plugin.ts'
import { networkMethods } from './network-methods.ts'
import { nodeFileMethods } from './node-file-methods.ts'
import { processMethods } from './process-methods.ts'
import { registrationMethods } from './registrations.ts'
import { describeRivals, nameRivals, SEAMS } from './seams.ts'
import { serviceMethods } from './service-methods.ts'
import { sessionMethods } from './session-methods.ts'
import { connectServices, sharedServiceMethods } from './shared-services.ts'
import { describeThrow, SCRIPT_NAME } from './source-places.ts'
import { storageMethods } from './storage-methods.ts'
import { subagentMethods } from './subagent-methods.ts'

/** What the bridge is made of. When one of them restarts, so does the plugin. */
const SERVICES = [
  'tools',
  'commands',
  'systemPrompt',
  'llm',
  'agents',
  'sessions',
  'sessionPersistence',
  'sessionProjections',
  'workspaces',
  'fs',
  'policy',
  'permissions',
  'presets',
  'sessionOptions',
  'http',
]

/** How long its own disposers may take. */
const FAREWELL_MS = 1000

const Loaded = z.object({
  status: z.union([
    z.object({ state: z.literal('active') }),
    z.object({ state: z.enum(['pending', 'failed']), detail: z.string().transform((text) => text.slice(0, 2000)) }),
  ]),
  provides: z.array(z.string()),
})

export async function runInSandbox(plugin: LoadedPlugin, signal: AbortSignal): Promise<void> {
  const { ctx, spec } = plugin
  if (spec.code.replaces.length > 0)
    throw new Error(`It replaces ${spec.code.replaces.join(', ')}, which only a trusted plugin can.`)
  // Its tools would all fail, and would take the names of another plugin's.
  if (spec.code.unsupported?.desktop) {
    plugin.report({ state: 'pending', detail: CONSENT_WORDS.desktopWindow })
    return whenAborted(signal)
  }
  mkdirSync(plugin.setup.home, { recursive: true })

  function apply(inner: Context): void {
    const connection = connect(inner, plugin, spec.grants, (given) => ({
      ...registrationMethods(given),
      ...storageMethods(given),
      ...sessionMethods(given),
      ...fileMethods(given),
      ...networkMethods(given),
      ...serviceMethods(given),
      ...subagentMethods(given),
      ...sharedServiceMethods(given),
      ...(given.grants.node && { ...nodeFileMethods(given), ...processMethods(given) }),
    }))
    inner.effect(() => async () => (await connection).close())

    // Work waits while it starts or restarts, so that nothing slips past its guards meanwhile.
    const loaded = connection.then((each) => each.loaded)
    const hold = <Value>(_: unknown, next: () => Promise<Value>): Promise<Value> => loaded.then(next)
    const holds = [inner.on('agent/pre-step', hold), inner.on('tools/pre-execute', hold)]
    void loaded.then(() => holds.forEach((release) => release()))
  }

  const fiber = ctx.plugin({ name: spec.id, inject: SERVICES, apply })
  const status = await statusOf(ctx, [fiber])
  if (status.state !== 'active') plugin.report(status)
  await whenAborted(signal)
  await fiber.dispose()
}

/** Starts the guest with the given methods, and reports how its loading goes. */
export async function connect(
  ctx: Context,
  plugin: LoadedPlugin,
  grants: PluginPermissions,
  methodsOf: (access: Access) => BridgeMethods,
): Promise<{ loaded: Promise<unknown>; close(): Promise<void> }> {
  const { spec, limits, setup } = plugin
  const access = new Access(ctx, plugin, grants)
  const fail = (error: unknown): void => void (access.open && plugin.fail(describeThrow(error)))
  try {
    const node = plugin.place === 'node' ? await confinedNode(access) : undefined
    access.guest = ctx.isolates.start({
      scripts: [
        {
          name: 'guest.js',
          source: readFileSync(join(ctx.host.resources, `../out/host/${node ? 'node-guest' : 'guest'}.js`), 'utf8'),
        },
        { name: SCRIPT_NAME, source: `globalThis.pluginScript = ${spec.code.script}` },
      ],
      methods: {
        log: checked([z.enum(['debug', 'info', 'warn', 'error']), z.string()], (level, text) =>
          plugin.write(level, text),
        ),
        status: checked(
          [Loaded.shape.status],
          (status) => void loaded.then(() => access.open && plugin.report(status)),
        ),
        describe: checked(
          [z.record(z.string(), z.json()).nullable()],
          (schema) => void (plugin.configSchema = (schema as JsonObject | null) ?? undefined),
        ),
        ...methodsOf(access),
      },
      memoryMb: limits.memoryMb,
      spinMs: limits.spinSeconds * 1000,
      node,
    })
  } catch (error) {
    fail(error)
    return { loaded: Promise.resolve(), close: async () => {} }
  }

  const { guest } = access
  void guest.stopped.then(fail)
  const loaded = connectServices(access)
    .then(() =>
      access.timed('loading', () => guest.call('load', { ...setup, mounted: grantedFolders(access, 'read', []) })),
    )
    .then((answer) => access.open && plugin.report(statusFrom(ctx, spec.id, Loaded.parse(answer))))
    .catch(fail)
  return {
    loaded,
    async close() {
      access.open = false
      if (plugin.status.state !== 'failed')
        await Promise.race([guest.call('unload').catch(() => {}), sleep(FAREWELL_MS, undefined, { ref: false })])
      guest.stop(plugin.status.state === 'failed' ? plugin.status.detail : 'It was unloaded.')
    },
  }
}

function statusFrom(ctx: Context, id: string, { status, provides }: z.infer<typeof Loaded>): ForeignStatus {
  const seam = provides.find((service) => SEAMS.includes(service))
  if (seam) return { state: 'failed', detail: describeRivals(ctx, id, seam) }
  return status.state === 'failed' ? { ...status, detail: nameRivals(ctx, id, status.detail) } : status
}
