import { resolve } from 'node:path'
import { type BridleError, type Listening, type Pairing, type ServedAddress, UsageError } from '#sdk'
import { note, onStopSignal, print } from '#sdk/front-end'
import { createToken } from '#sdk/node/sockets'
import type { RpcClient } from '#sdk/shared/rpc-client'
import { shipped } from '../kernel/places.ts'
import { connectTo, findOrBoot } from '../kernel/residence.ts'

interface ServeOptions extends Partial<Pick<Listening, 'port' | 'host' | 'tunnel'>> {
  tls?: boolean
  tlsCert?: string
  tlsKey?: string
  pair?: boolean
  patch?: string[]
  folder?: string
}

export async function serve(options: ServeOptions): Promise<void> {
  // `npm run dev` keeps one link across its restarts. Nothing that Bridle runs inherits the token.
  const { BRIDLE_DEV_PORT: port = 0, BRIDLE_DEV_TOKEN: token = createToken() } = process.env
  delete process.env.BRIDLE_DEV_TOKEN
  const wanted = { ...listeningOf({ port: Number(port), ...options }), token }
  const stopped = new Promise<'stopped'>((done) => onStopSignal(() => done('stopped')))

  // When the process that it attached to ends, this one takes over, under the same link.
  for (let first = true; ; first = false) {
    const backend = await findOrBoot({
      profile: 'app',
      patches: options.patch,
      resources: shipped('resources'),
      env: process.env,
    })
    const client = connectTo(backend)
    try {
      if (!backend.ctx) joinRunning(options)
      const address = await Promise.race([listen(client, wanted), backend.lost.then(() => undefined)])
      if (address) wanted.port = address.port
      if (address && first) announce(address, wanted.token, options)
      if (address && first && options.pair) client.watch('remote.pairing', {}, (pairing) => void showPairing(pairing))
      if ((await Promise.race([stopped, backend.lost])) === 'stopped') return
    } finally {
      client.close()
      await backend.stop()
    }
  }
}

function listeningOf({ port = 0, host = '127.0.0.1', tunnel, tls, tlsCert, tlsKey }: ServeOptions): Listening {
  if (!tlsCert !== !tlsKey) throw new UsageError('Give --tls-cert and --tls-key together.')
  return { port, host, tunnel, tls: tlsCert && tlsKey ? { cert: resolve(tlsCert), key: resolve(tlsKey) } : tls }
}

function joinRunning({ patch }: ServeOptions): void {
  if (patch || process.env.BRIDLE_SAFE_MODE === '1')
    throw new UsageError(
      'Bridle is already running on this home, so --patch and --safe-mode cannot apply. Quit it first.',
    )
  note('Bridle is already running on this home. This serves that one.')
}

function listen(client: RpcClient, wanted: Listening & { token: string }): Promise<ServedAddress> {
  return new Promise((done, fail) => {
    client.watch('remote.serve', { ...wanted }, done, (error: BridleError) =>
      fail(error.code === 'USAGE' || error.code === 'BAD_INPUT' ? new UsageError(error.message) : error),
    )
  })
}

function announce({ origins: [origin], fingerprint }: ServedAddress, token: string, { folder }: ServeOptions): void {
  note('Open this link in a browser. Whoever has it can act as you, so keep it to yourself. Ctrl+C ends it.')
  // The token is in the fragment, which a browser never sends to a server.
  print(`${origin}/#${new URLSearchParams({ token, ...(folder && { folder }) })}`)
  if (fingerprint) note(`The certificate's SHA-256 is ${fingerprint}`)
}

async function showPairing(pairing: Pairing): Promise<void> {
  if (pairing.state === 'paired') return note(`Paired ${pairing.device}.`)
  if (pairing.state === 'expired') return note('The pairing code has expired. Settings → Devices makes another.')
  const [link = ''] = pairing.links
  const { renderUnicodeCompact } = await import('uqr')
  note(
    `${renderUnicodeCompact(link)}\nWithin five minutes, scan this, or open ${new URL(link).origin} and type ${pairing.code}`,
  )
}
