// What the window asks of the MCP servers.
import { z } from 'zod'
import type { Context, Disposer } from '#sdk'
import type { Given } from './contract.ts'
import type { Written } from './editing.ts'
import { AccessSchema } from './entry.ts'
import type { Hub } from './hub.ts'

interface Servers {
  hub(this: void): Promise<Hub>
  /** Those in the user's own settings. */
  written(this: void): Written
  inUse(this: void, root?: string): boolean
  readProject(this: void, cwd: string): Promise<void>
  onChange(this: void, listener: () => void): Disposer
}

const Ref = z.object({ name: z.string(), root: z.string().optional() })
const Consent = z.union([z.literal('trusted'), AccessSchema])
const GivenServers = z.union([
  z.object({ text: z.string() }),
  z.object({ file: z.string(), cwd: z.string().optional() }),
])

export function serveServers(ctx: Context, { hub, written, inUse, readProject, onChange }: Servers): void {
  const { rpc } = ctx
  const textOf = async (given: Given): Promise<string> =>
    'text' in given ? given.text : (await import('./other-tools.ts')).textIn(ctx, given, written())

  async function remove(server: string): Promise<void> {
    await (await hub()).find({ name: server }).signOut()
    ctx.settings.set(['mcpServers', server], undefined)
  }

  rpc.state(
    'mcp.servers',
    z.object({ cwd: z.string().optional() }),
    async ({ cwd }) => {
      if (cwd !== undefined) await readProject(cwd)
      return inUse(cwd) ? (await hub()).serversAt(cwd).map((server) => server.view()) : []
    },
    'setup/changed',
    onChange,
    'settings/changed',
  )
  rpc.state('mcp.log', Ref, async (ref) => (await hub()).find(ref).lines.join('\n'), onChange, 'settings/changed')
  rpc.method('mcp.reconnect', Ref, async (ref) => (await hub()).find(ref).connect())
  rpc.method('mcp.consent', Ref.extend({ consent: Consent }), async (input) =>
    (await hub()).consent(input, input.consent),
  )
  rpc.method('mcp.signIn', Ref, async (ref) => (await hub()).find(ref).signIn())
  rpc.method('mcp.signOut', Ref, async (ref) => {
    const server = (await hub()).find(ref)
    await server.signOut()
    server.connect()
  })
  rpc.method('mcp.preview', GivenServers, async (given) =>
    (await import('./editing.ts')).preview(ctx, await textOf(given), written()),
  )
  rpc.method('mcp.text', z.object({ name: z.string() }), async (ref) =>
    (await import('./editing.ts')).textOf(ref.name, written()),
  )
  rpc.method(
    'mcp.add',
    GivenServers.and(
      z.object({
        consents: z.record(z.string(), Consent),
        store: z.enum(['keychain', 'memory']).optional(),
        edits: z.string().optional(),
      }),
    ),
    async ({ edits, ...input }) => {
      const { add, dropSecrets } = await import('./editing.ts')
      const before = written()
      await add(ctx, { ...input, text: await textOf(input) })
      if ('file' in input) ctx.emit('setup/changed')
      if (edits !== undefined && !Object.hasOwn(input.consents, edits)) await remove(edits)
      await dropSecrets(ctx, before, written())
    },
  )
  rpc.method('mcp.enable', z.object({ name: z.string(), on: z.boolean() }), async (input) => {
    const path = ['mcpServers', (await hub()).find({ name: input.name }).name]
    ctx.settings.set([...path, 'enabled'], undefined)
    ctx.settings.set([...path, 'disabled'], input.on ? undefined : true)
  })
  rpc.method('mcp.remove', z.object({ name: z.string() }), async (ref) => {
    const before = written()
    await remove(ref.name)
    await (await import('./editing.ts')).dropSecrets(ctx, before, written())
  })
}
