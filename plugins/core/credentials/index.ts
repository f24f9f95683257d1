import { z } from 'zod'
import { type Context, CREDENTIAL_NAME } from '#sdk'
import { Keychain } from './keychain.ts'
import { inPieces } from './pieces.ts'
import { CredentialsService } from './service.ts'

export const name = 'credentials'
export const inject = ['host', 'rpc']
export const Config = z
  .strictObject({
    probeSeconds: z.number().positive().default(3).meta({ title: 'Seconds to wait for it to answer' }),
    unlockSeconds: z.number().positive().default(60).meta({ title: 'Seconds to wait for you to unlock it' }),
  })
  .meta({ title: 'Keychain' })

/** The most that an entry of Windows' credential store holds. A sign-in's tokens can be longer. */
const WINDOWS_ENTRY_BYTES = 2560

export function apply(ctx: Context, timeouts: z.infer<typeof Config>): void {
  const keychain = new Keychain(timeouts)
  const store =
    process.platform === 'win32'
      ? { ...inPieces(keychain, WINDOWS_ENTRY_BYTES), status: () => keychain.status() }
      : keychain
  const credentials = new CredentialsService(ctx, store)
  const { rpc } = ctx

  rpc.method(
    'credentials.set',
    z.object({ name: z.string(), secret: z.string(), store: z.enum(['keychain', 'memory']).optional() }),
    (input) => credentials.set(input.name, input.secret, input.store),
  )
  rpc.method('credentials.remove', z.object({ name: z.string() }), (input) => credentials.remove(input.name))
  rpc.state(
    'credentials.status',
    z.object({ name: z.string().regex(CREDENTIAL_NAME).optional() }),
    async (input) => ({
      source: input.name === undefined ? undefined : await credentials.sourceOf(input.name),
      keychain: await credentials.keychain(),
    }),
    'credentials/changed',
  )

  ctx.on('doctor/check', async (report) => {
    const status = await credentials.keychain()
    if (status.available) report({ topic: 'Keychain', status: 'ok', detail: 'Keys are kept in the OS keychain.' })
    else report({ topic: 'Keychain', status: 'warning', detail: status.reason })
  })
}
