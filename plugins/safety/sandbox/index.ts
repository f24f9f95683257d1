import { z } from 'zod'
import { BridleError, type Context, type Sandbox, type SandboxStatus } from '#sdk'
import type { LocalSandbox } from './local-sandbox.ts'
import { explainSandbox } from './prompt.ts'
import type { RemoteSandbox } from './remote-sandbox.ts'
import type { WriteGuard } from './write-guard.ts'

const GUARD_FINDING =
  'Only writes are guarded: a command cannot make or change files outside the workspace. It can still read and delete them, reach the network, and change Git’s hooks, .bridle and what the policy denies.'

export const name = 'sandbox'
export const inject = ['host', 'rpc']

export function apply(ctx: Context): void {
  let probed: Promise<{ local: LocalSandbox; guard?: WriteGuard; status: SandboxStatus }> | undefined

  let known: SandboxStatus | undefined

  function probe(): NonNullable<typeof probed> {
    return (probed ??= import('./local-sandbox.ts').then(async ({ LocalSandbox }) => {
      const local = new LocalSandbox(ctx)
      const found =
        process.platform === 'win32'
          ? await (await import('./windows-sandbox.ts')).probeWriteGuard(ctx.host)
          : { status: await local.probe() }
      known = found.status
      return { local, ...found }
    }))
  }

  async function working(): Promise<LocalSandbox> {
    const { local, status } = await probe()
    if (!status.available) throw new BridleError('NO_SANDBOX', `There is no sandbox to run this in. ${status.reason}`)
    return local
  }

  async function workingGuard(): Promise<WriteGuard> {
    const { guard } = await probe()
    if (!guard) throw new BridleError('NO_SANDBOX', 'No write guard works on this machine.')
    return guard
  }

  const remotes: Promise<RemoteSandbox>[] = []

  const across: Sandbox['across'] = (link, closedPlaces) => {
    const remote = import('./remote-sandbox.ts').then(({ RemoteSandbox }) => new RemoteSandbox(ctx, link, closedPlaces))
    remotes.push(remote)
    return {
      status: async () => (await remote).status(),
      confine: async (...given) => (await remote).confine(...given),
      viewOf: async (confinement) => (await remote).viewOf(confinement),
      registries: async () => (await remote).registries(),
    }
  }

  const sandbox: Sandbox = {
    across,
    status: async () => (await probe()).status,
    confine: async (argv, cwd, confinement) =>
      confinement.level === 'writes'
        ? (await workingGuard()).confine(argv, confinement)
        : (await working()).confine(argv, cwd, confinement),
    viewOf: async (confinement) => (await working()).viewOf(confinement),
    registries: async () => (await probe()).local.registries(),
  }

  ctx.provide('sandbox', sandbox)
  ctx.inject(['systemPrompt', 'tools'], (scope) => explainSandbox(scope, () => known))
  ctx.effect(() => async () => (await probed)?.local.close())
  ctx.effect(() => async () => (await probed)?.guard?.close())
  ctx.effect(() => async () => void (await Promise.all(remotes.map(async (remote) => (await remote).close()))))
  ctx.rpc.method('sandbox.unmark', z.object({ cwd: z.string() }), async ({ cwd }) => (await workingGuard()).unmark(cwd))
  ctx.rpc.method('sandbox.status', z.object({}), () => sandbox.status())
  ctx.rpc.state(
    'sandbox.statusAt',
    z.object({ cwd: z.string() }),
    async ({ cwd }) => (await ctx.get('workspaces')?.of(cwd).sandbox?.status()) ?? null,
    (refresh) => ctx.on('link/changed', (_, { state }) => state === 'connected' && refresh()),
  )
  ctx.on('doctor/check', async (report) => {
    const status = await sandbox.status()
    if (status.available) report({ topic: 'Sandbox', status: 'ok', detail: `${status.backend} confines commands` })
    else if (status.holdsWrites) report({ topic: 'Sandbox', status: 'warning', detail: GUARD_FINDING })
    else {
      const detail = `${status.reason} Until then every command asks, except in full mode, and runs with all your access.`
      report({ topic: 'Sandbox', status: 'warning', detail })
    }
  })
}
