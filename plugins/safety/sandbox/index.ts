import { z } from 'zod'
import { BridleError, type Context, type NoInput, type Sandbox, type SandboxStatus } from '#sdk'
import type { LocalSandbox } from './local-sandbox.ts'

declare module '#sdk/rpc' {
  interface RpcMethods {
    'sandbox.status'(input: NoInput): SandboxStatus
  }
}

export const name = 'sandbox'
export const inject = ['host', 'rpc']

export function apply(ctx: Context): void {
  let probed: Promise<{ local: LocalSandbox; status: SandboxStatus }> | undefined

  function probe(): NonNullable<typeof probed> {
    return (probed ??= import('./local-sandbox.ts').then(async ({ LocalSandbox }) => {
      const local = new LocalSandbox(ctx)
      return { local, status: await local.probe() }
    }))
  }

  const sandbox: Sandbox = {
    status: async () => (await probe()).status,
    async confine(argv, cwd, confinement) {
      const { local, status } = await probe()
      if (!status.available) throw new BridleError('NO_SANDBOX', `There is no sandbox to run this in. ${status.reason}`)
      return local.confine(argv, cwd, confinement)
    },
  }

  ctx.provide('sandbox', sandbox)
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
