// The provider form's values, and how they become an entry of the settings.
import { CATALOG_SECRETS } from './catalog.ts'
import { catalogFactsOf, type ModelEntry, type ProviderEntry, type ProviderRef, secretName } from './entry.ts'
import { isBareSecret } from './headers.ts'

/** A model being edited. Its context window is still the text that was typed. */
export interface ModelRow {
  key: string
  model: ModelEntry
  window: string
}

export interface HeaderRow {
  key: string
  name: string
  value: string
  /** The user's wish. What looks like a secret is one anyway. */
  isSecret: boolean
}

export interface FormValues extends ProviderRef {
  headers: HeaderRow[]
  rows: ModelRow[]
  key: string
  /** The model to test, and to make the default if there is none. */
  chosen?: string
}

export function toRow(model: ModelEntry): ModelRow {
  return { key: crypto.randomUUID(), model, window: model.contextWindow?.toString() ?? '' }
}

export function toHeaderRow([name, value]: [string, string]): HeaderRow {
  return { key: crypto.randomUUID(), name, value, isSecret: false }
}

export function holdsSecret({ name, value, isSecret }: HeaderRow): boolean {
  return isBareSecret(name.trim(), value.trim()) || (isSecret && !value.includes('${'))
}

/** Nothing if no row is filled in. */
export function headersOf(rows: HeaderRow[]): Record<string, string> | undefined {
  const filled = rows.map(({ name, value }) => [name.trim(), value.trim()]).filter((pair) => pair.some(Boolean))
  return filled.length > 0 ? Object.fromEntries(filled) : undefined
}

export function toValues({ id, entry }: ProviderRef): FormValues {
  const headers = Object.entries(entry.headers ?? {}).map(toHeaderRow)
  return { id, entry, headers, key: '', rows: (entry.models ?? (entry.api ? [{ id: '' }] : [])).map(toRow) }
}

/** Reads 128000, 128,000, 128k, 1M and 20万. Nothing for an empty field, and NaN for anything else. */
export function parseTokens(typed: string): number | undefined {
  const text = typed
    .normalize('NFKC')
    .replace(/[\s,_]/g, '')
    .toLowerCase()
  if (!text) return undefined
  const [, number, unit = ''] = /^(\d+|\d+\.\d+(?=[km万]))([km万]?)$/.exec(text) ?? []
  return Math.round(Number(number) * ({ k: 1e3, 万: 1e4, m: 1e6 }[unit] ?? 1)) || Number.NaN
}

/** The name that its key gets unless the user gives one. A custom provider never borrows a built-in one's key. */
export function defaultKeyName({ id, entry }: ProviderRef): string | undefined {
  if (!entry.api) return catalogFactsOf({ id, entry })?.credential
  const name = secretName(id.trim() || 'my', 'API_KEY')
  return CATALOG_SECRETS.includes(name) ? `CUSTOM_${name}` : name
}

export function modelsOf(rows: ModelRow[]): ModelEntry[] {
  return rows
    .map(({ model, window }) => ({ ...model, id: model.id.trim(), contextWindow: parseTokens(window) }))
    .filter(({ id }) => id)
}

/** Leaves out whatever is empty, so that the settings file stays short. */
export function toEntry(values: FormValues, usesKey: boolean): ProviderEntry {
  const { entry } = values
  const options = Object.entries(entry.options ?? {}).flatMap(([name, value]) =>
    value.trim() ? [[name, value.trim()]] : [],
  )
  const models = modelsOf(values.rows)
  return {
    ...entry,
    baseURL: entry.baseURL?.trim() || undefined,
    credential: entry.credential?.trim() || (entry.api && usesKey ? defaultKeyName(values) : undefined),
    headers: headersOf(values.headers.filter((row) => !holdsSecret(row))),
    options: options.length > 0 ? Object.fromEntries(options) : undefined,
    models: models.length > 0 ? models : undefined,
  }
}

/** Adds the models that have no row yet, in place of any blank row. */
export function withModels(values: FormValues, models: ModelEntry[]): FormValues {
  const rows = values.rows.filter(({ model }) => model.id.trim())
  const added = models.filter(({ id }) => !rows.some(({ model }) => model.id.trim() === id))
  return { ...values, rows: [...rows, ...added.map(toRow)] }
}
