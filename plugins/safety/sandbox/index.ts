import { z } from 'zod'
import { BridleError, type Context, type Sandbox, type SandboxStatus } from '#sdk'
import type { LocalSandbox } from './local-sandbox.ts'
import { explainSandbox } from './prompt.ts'

export const name = 'sandbox'
export const inject = ['host', 'rpc']

export function apply(ctx: Context): void {
  let probed: Promise<{ local: LocalSandbox; status: SandboxStatus }> | undefined

  let known: SandboxStatus | undefined

  function probe(): NonNullable<typeof probed> {
    return (probed ??= import('./local-sandbox.ts').then(async ({ LocalSandbox }) => {
      const local = new LocalSandbox(ctx)
      known = await local.probe()
      return { local, status: known }
    }))
  }

  async function working(): Promise<LocalSandbox> {
    const { local, status } = await probe()
    if (!status.available) throw new BridleError('NO_SANDBOX', `There is no sandbox to run this in. ${status.reason}`)
    return local
  }

  const sandbox: Sandbox = {
    status: async () => (await probe()).status,
    confine: async (argv, cwd, confinement) => (await working()).confine(argv, cwd, confinement),
    viewOf: async (confinement) => (await working()).viewOf(confinement),
    registries: async () => (await probe()).local.registries(),
  }

  ctx.provide('sandbox', sandbox)
  ctx.inject(['systemPrompt', 'tools'], (scope) => explainSandbox(scope, () => known))
  ctx.effect(() => async () => (await probed)?.local.close())
  ctx.rpc.method('sandbox.status', z.object({}), () => sandbox.status())
  ctx.on('doctor/check', async (report) => {
    const status = await sandbox.status()
    if (status.available) report({ topic: 'Sandbox', status: 'ok', detail: `${status.backend} confines commands` })
    else {
      const detail = `${status.reason} Until then every command asks, except in full mode, and runs with all your access.`
      report({ topic: 'Sandbox', status: 'warning', detail })
    }
  })
}
