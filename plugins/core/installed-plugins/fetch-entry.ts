// Fetches one plugin of an installed marketplace.
import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import { UsageError } from '#sdk'
import { pathIn } from './manifests.ts'
import { readMarketplace, sourceOfEntry } from './marketplace.ts'
import { withoutSecrets } from './npm-registry.ts'
import type { Origin } from './plugin-store.ts'
import { readCollection, type Recognised } from './recognise.ts'
import { type Fetching, fetchRemote } from './remote.ts'
import { copyFolder } from './unpack.ts'

export interface EntryRequest {
  name: string
  marketplace: { id: string; root: string; origin: Origin; links: string[] }
}

export async function fetchEntry(
  { name, marketplace: { id, root, origin: own, links: ownLinks } }: EntryRequest,
  fetching: Fetching,
): Promise<{ origin: Origin; folder: string; recognised?: Recognised }> {
  const { scratch, budget, signal } = fetching
  const marketplace = await readMarketplace(root)
  const entry = marketplace?.entries.find((each) => each.name.toLowerCase() === name.toLowerCase())
  if (!marketplace || !entry) throw new UsageError(`The marketplace ${id} has no plugin "${name}".`)
  const { spec, path } = sourceOfEntry(entry, marketplace)
  if (spec?.kind === 'git' && spec.url.startsWith('file:') && /^(?!(git\+)?file:)[\w+@.-]{2,}:/.test(own.key))
    throw new UsageError('A marketplace from elsewhere cannot name a repository on this machine.')

  const whole = spec ? join(scratch, 'source') : root
  if (spec) await fetchRemote(spec, whole, fetching)
  let folder = pathIn(whole, path)
  if (!existsSync(folder)) throw new UsageError(`Its source has no folder ${path}.`)
  const prefix = join(relative(whole, folder), '/').replaceAll('\\', '/').replace(/^\//, '')
  const links = (spec ? budget.links : ownLinks).flatMap((link) =>
    link.startsWith(prefix) ? link.slice(prefix.length) : [],
  )
  if (!spec) await copyFolder(folder, (folder = join(scratch, 'source')), budget, signal)

  const from = spec && (spec.kind === 'npm' ? spec.name : withoutSecrets(spec.url))
  const origin = {
    source: entry.name + id,
    key: `marketplace:${own.key} ${entry.name} ${from ?? ''}`,
    local: false,
    from,
  }
  const recognised = await readCollection(folder, origin, links, { file: marketplace.file, value: entry })
  return { origin, folder, recognised }
}
