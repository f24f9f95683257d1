import { X509Certificate } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { createSecureContext } from 'node:tls'
import { type Listening, messageOf, UsageError } from '#sdk'
import { join, resolve } from '#sdk/node/paths'
import { namesOf } from './listening.ts'

const DAY_MS = 86_400_000
/** Apple's systems refuse one that lasts longer than 825 days. */
const LIFE_DAYS = 800

export interface Certificate {
  cert: Buffer
  key: Buffer
  fingerprint: string
}

export async function certificateFor({ tls, host }: Listening, home: string): Promise<Certificate | undefined> {
  if (!tls) return undefined
  const files = tls === true ? await selfSigned(join(home, 'remote'), host) : tls
  try {
    const [cert, key] = [readFileSync(resolve(home, files.cert)), readFileSync(resolve(home, files.key))]
    createSecureContext({ cert, key })
    return { cert, key, fingerprint: new X509Certificate(cert).fingerprint256 }
  } catch (error) {
    throw new UsageError(`${files.cert} and ${files.key} are not a PEM certificate and its key (${messageOf(error)}).`)
  }
}

/** Kept until it expires, so that a device is asked to trust it only once. */
async function selfSigned(folder: string, host: string): Promise<Record<'cert' | 'key', string>> {
  const file = join(folder, 'tls.pem')
  const isValid = existsSync(file) && Date.parse(new X509Certificate(readFileSync(file)).validTo) > Date.now() + DAY_MS
  if (!isValid) {
    const { generate } = await import('selfsigned')
    const addresses = namesOf(host).filter((name) => /^[\d.]+$/.test(name))
    const made = await generate([{ name: 'commonName', value: 'Bridle' }], {
      keyType: 'ec',
      algorithm: 'sha256',
      notAfterDate: new Date(Date.now() + LIFE_DAYS * DAY_MS),
      extensions: [
        { name: 'extKeyUsage', serverAuth: true },
        {
          name: 'subjectAltName',
          altNames: [
            ...['localhost', encodeURI(hostname())].map((value) => ({ type: 2 as const, value })),
            ...addresses.map((ip) => ({ type: 7 as const, ip })),
          ],
        },
      ],
    })
    mkdirSync(folder, { recursive: true })
    writeFileSync(file, `${made.cert}\n${made.private}`, { mode: 0o600 })
  }
  return { cert: file, key: file }
}
