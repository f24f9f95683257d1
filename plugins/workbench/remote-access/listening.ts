import { isIP } from 'node:net'
import { networkInterfaces } from 'node:os'
import { z } from 'zod'
import { type Listening, UsageError } from '#sdk'

export const DEFAULT_PORT = 7411
const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]']
const EVERY_INTERFACE = ['0.0.0.0', '::']

/** As it stands in a URL. */
function nameOf(host: string): string {
  return isIP(host) === 6 ? `[${host}]` : host
}

function isLoopback(name: string): boolean {
  return LOOPBACK_NAMES.includes(name)
}

const Tunnel = z
  .string()
  .trim()
  .transform((typed, check) => {
    const text = typed.normalize('NFKC')
    const address = text.includes('://') ? text : `https://${text}`
    const url = URL.canParse(address) ? new URL(address) : undefined
    const isSecure = url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname))
    if (url && isSecure && url.pathname === '/') return url.origin
    check.addIssue(
      'Give the address of the tunnel with no path, such as https://bridle.example.com or http://localhost:8000.',
    )
    return z.NEVER
  })

const PORT_RANGE = 'Give a port from 0 to 65535.'

export const ListeningFields = z.object({
  port: z.int(PORT_RANGE).min(0, PORT_RANGE).max(65_535, PORT_RANGE).default(DEFAULT_PORT),
  host: z
    .string()
    .trim()
    .refine((host) => isIP(host) > 0 || host === 'localhost', 'Give an IP address of this machine, or 0.0.0.0 for all.')
    .default('127.0.0.1'),
  tls: z.union([z.boolean(), z.strictObject({ cert: z.string(), key: z.string() })]).optional(),
  tunnel: Tunnel.optional(),
})

export function checkProtected({ host, tls, tunnel }: Listening): void {
  if (isLoopback(nameOf(host)) || tls || tunnel) return
  throw new UsageError(
    `On ${host} other machines could read everything that is sent. Turn on TLS (--tls), or name the tunnel that encrypts it (--tunnel).`,
  )
}

/** Two that each take a free port are not the same. */
export function isSameListening(a: Listening, b: Listening): boolean {
  const describe = ({ port, host, tls, tunnel }: Listening): string =>
    JSON.stringify([port, host, tls ?? false, tunnel])
  return a.port !== 0 && describe(a) === describe(b)
}

/** The names under which other devices, and then this one, find the server. */
export function namesOf(host: string): string[] {
  if (!EVERY_INTERFACE.includes(host)) return [nameOf(host)]
  const outer = Object.values(networkInterfaces()).flatMap((addresses = []) =>
    addresses.filter(({ internal, family }) => !internal && family === 'IPv4').map(({ address }) => address),
  )
  return [...outer, '127.0.0.1']
}

/** Where the window can be opened. Without TLS of its own, the only way in from outside is the tunnel. */
export function originsOf({ host, port, tls, tunnel }: Listening): string[] {
  const direct = namesOf(host).filter((name) => tls || isLoopback(name))
  return [
    ...(tunnel ? [tunnel] : []),
    ...direct.map((name) => new URL(`${tls ? 'https' : 'http'}://${name}:${port}`).origin),
  ]
}

/**
 * A page elsewhere can point its own name at this machine, but it cannot make the browser send one of ours.
 * Under TLS the certificate sees to that, so any name will do.
 */
export function isOurHost({ port, tls, tunnel }: Listening, host: string | undefined): boolean {
  if (!host || !/^[\w.:[\]-]+$/.test(host)) return false
  const ours = [...LOOPBACK_NAMES.map((name) => `http://${name}:${port}`), ...(tunnel ? [tunnel] : [])]
  return Boolean(tls) || ours.some((origin) => new URL(origin).host === host)
}
