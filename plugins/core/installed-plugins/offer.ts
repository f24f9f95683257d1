import { type PluginCode, type PluginOffer, UsageError } from '#sdk'
import { permissionKeys } from '#sdk/shared'
import { currentOf, hasCode, type KeptVersion, type Origin, type PluginRecord } from './plugin-store.ts'
import { linksOf, reachesFurther } from './service-links.ts'

const MAX_ID_LENGTH = 64

/** `@acme/Word Count` is `acme-word-count`: it names a folder on any system, and a row. */
export function idOf(name: string): string {
  const id = name
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N}_]+/gu, '-')
    .replaceAll(/^-|-$/g, '')
  if (!id || id.length > MAX_ID_LENGTH)
    throw new UsageError(`"${name}" cannot name a plugin. Use up to ${MAX_ID_LENGTH} letters, digits and hyphens.`)
  return id
}

export interface Candidate extends Pick<KeptVersion, 'collection' | 'marketplace'> {
  id: string
  code: PluginCode
  origin: Origin
  folder: string
  inWorkspace: boolean
}

function runsOf({ collection }: Pick<KeptVersion, 'collection'>): string {
  return JSON.stringify([collection?.facts.hooks ?? [], collection?.facts.servers ?? []])
}

/** What would change if this took the place of what is installed. */
export function offerOf(candidate: Candidate, records: PluginRecord[]): PluginOffer {
  const { id, code, origin, folder, inWorkspace, collection, marketplace } = candidate
  const record = records.find((each) => each.id === id)
  const current = record && currentOf(record)
  const had = permissionKeys(current?.permissions ?? {})
  const permissions = permissionKeys(code.permissions).map((key): PluginOffer['permissions'][number] => {
    if (record?.revoked.includes(key)) return { key, state: 'revoked' }
    return { key, state: had.includes(key) ? 'granted' : 'new' }
  })
  const installed = current && {
    source: current.origin.source,
    otherSource: current.origin.key !== origin.key || hasCode(current) !== hasCode(candidate),
    trusted: record.trusted !== undefined,
  }
  // Even with the same hash, another copy may hold other files for its code to read.
  const needsTrust = installed?.trusted || code.replaces.length > 0
  const runsChanged = current && runsOf(current) !== runsOf(candidate)
  const links = linksOf({ ...code, id }, records)
  const { version, description, inferred, replaces, hash, unsupported } = code
  return {
    id,
    version,
    description,
    inferred,
    replaces,
    hash,
    unsupported,
    source: origin.from ? `${origin.source} (${origin.from})` : origin.source,
    folder,
    permissions,
    links,
    installed,
    local: origin.local,
    reloadOnSave: origin.local && (installed?.otherSource === false ? record!.reloadOnSave : true),
    inWorkspace,
    collection: collection?.facts,
    marketplace,
    runsChanged,
    needsConsent:
      !installed ||
      runsChanged ||
      installed.otherSource ||
      needsTrust ||
      reachesFurther(links, current ? linksOf({ ...current, id }, records) : []) ||
      permissions.some(({ state }) => state === 'new'),
  }
}
