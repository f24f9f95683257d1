// A provider as settings.yaml describes it. Both halves of the plugin use this, so it imports nothing heavy.
import { CATALOG, type CatalogFacts } from './catalog.ts'
import type { ModelEntry, ProviderEntry } from './schema.ts'

export const PROTOCOLS = [
  'openai-completions',
  'openai-responses',
  'anthropic-messages',
  'google-generative-ai',
] as const
export type Protocol = (typeof PROTOCOLS)[number]

export const DEFAULT_CONTEXT_WINDOW = 128_000

export type { ModelEntry, ProviderEntry }

export interface ProviderRef {
  id: string
  entry: ProviderEntry
}

export function catalogFactsOf({ id, entry }: ProviderRef): CatalogFacts | undefined {
  return entry.api ? undefined : CATALOG.get(id)
}

/** The name of its API key, if it takes one. */
export function credentialOf(provider: ProviderRef): string | undefined {
  return provider.entry.credential ?? catalogFactsOf(provider)?.credential
}

/** A name for one of a provider's secrets, made from its id. */
export function secretName(id: string, suffix: 'API_KEY' | 'SIGN_IN' | 'HEADER'): string {
  const letters = id.replace(/[._-]/g, '_').replace(/\W/gu, (letter) => `U${letter.codePointAt(0)?.toString(16)}`)
  return `${letters.replace(/^\d/, '_$&').slice(0, 56).toUpperCase()}_${suffix}`
}
