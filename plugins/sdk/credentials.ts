import { UsageError } from './errors.ts'
import type { CredentialSource, KeychainStatus } from './settings.ts'

/** A secret is named like an environment variable, because one can stand in for it. */
export const CREDENTIAL_NAME = /^[A-Za-z_]\w{0,63}$/
export const MAX_SECRET_CHARS = 16_384

export type CredentialStore = Exclude<CredentialSource, 'environment'>

// The window can write a secret and learn where one is kept. It can never read one.
declare module './rpc.ts' {
  interface RpcMethods {
    'credentials.set'(input: { name: string; secret: string; store?: CredentialStore }): void
    'credentials.remove'(input: { name: string }): boolean
  }
  interface RpcFeeds {
    'credentials.status'(input: { name?: string }): { source?: CredentialSource; keychain: KeychainStatus }
  }
}

/** A pasted key without the space around it. Throws, and never repeats it, if it could not go in an HTTP header. */
export function cleanSecret(pasted: string, name: string): string {
  if (pasted.length > MAX_SECRET_CHARS)
    throw new UsageError(`The key for ${name} is longer than the limit of ${MAX_SECRET_CHARS} characters.`)
  const secret = pasted.replace(/\p{Cf}/gu, '').trim()
  if (!secret) throw new UsageError(`The key for ${name} is empty.`)
  const position = secret.search(/[^!-~]/)
  if (position < 0) return secret
  throw new UsageError(
    `The key for ${name} has a space, line break or non-ASCII character at position ${position + 1}. Copy the key again, by itself.`,
  )
}
