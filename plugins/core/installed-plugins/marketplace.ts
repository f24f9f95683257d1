// A marketplace's list, and where each of its entries comes from.
import { isObject, type JsonObject, type MarketplaceEntry, messageOf, UsageError } from '#sdk'
import { MARKETPLACE_MANIFESTS, readManifest, textIn } from './manifests.ts'
import { type PackageSpec, parseSource } from './package-spec.ts'

const USED_PARTS = ['skills', 'commands', 'agents', 'hooks', 'mcpServers']

export interface Marketplace {
  file: string
  name: string
  version?: string
  description?: string
  /** The folder of the entries whose source is a bare name. */
  pluginRoot: string
  entries: (JsonObject & { name: string })[]
}

/** `path` is within what `spec` brings, or without one, within the marketplace. */
export interface EntrySource {
  spec?: PackageSpec
  path: string
}

export async function readMarketplace(root: string): Promise<Marketplace | undefined> {
  const found = await readManifest(root, MARKETPLACE_MANIFESTS)
  if (!found) return undefined
  const { file, value } = found
  const { name, plugins, version, description, pluginRoot } = { ...(Object(value.metadata) as JsonObject), ...value }
  if (typeof name !== 'string' || !Array.isArray(plugins))
    throw new UsageError(`${file} needs a name and a list of plugins.`)
  return {
    file,
    name,
    version: textIn(version),
    description: textIn(description),
    pluginRoot: textIn(pluginRoot) ?? '.',
    entries: plugins.filter((each): each is Marketplace['entries'][number] => isObject(each) && !!textIn(each.name)),
  }
}

export function sourceOfEntry({ source }: JsonObject, { pluginRoot }: Marketplace): EntrySource {
  if (typeof source === 'string') return { path: source.startsWith('.') ? source : `${pluginRoot}/${source}` }
  const field = (key: string): string | undefined => textIn((Object(source) as JsonObject)[key])
  const [kind, path = '.'] = [field('source'), field('path')]
  const address = field('repo') ?? field('url') ?? ''
  if (kind === 'local') return { path }
  if (kind === 'github' || kind === 'url' || kind === 'git-subdir') {
    const url = /^[\w.-]+\/[\w.-]+$/.test(address) ? `https://github.com/${address}.git` : address
    if (/^\.\/?$/.test(url)) return { path }
    if (!/^((https?|ssh|git|file):\/\/|\w[\w.-]*@[\w.-]+:)/.test(url))
      throw new UsageError('Its source is not the address of a git repository.')
    return { spec: { kind: 'git', url, ref: field('sha') ?? field('ref') ?? 'HEAD' }, path }
  }
  if (kind === 'archive' && /^https?:\/\//.test(address))
    return { spec: { kind: 'tarball', url: address, sha256: field('sha256') }, path }
  if (kind === 'npm' && field('registry'))
    throw new UsageError('It comes from an npm registry of its own. Name that in your .npmrc, and add the package.')
  const spec = kind === 'npm' ? parseSource(`npm:${field('package') ?? ''}`) : undefined
  if (spec?.kind === 'npm') return { spec: { ...spec, wanted: field('version') ?? spec.wanted }, path }
  throw new UsageError(`Bridle cannot install from a source of the kind "${kind ?? ''}".`)
}

export function listEntries(marketplace: Marketplace, id: string): MarketplaceEntry[] {
  return marketplace.entries.map((entry) => {
    const { name, description, version, category, keywords = [], tags = [] } = entry
    const listed = {
      name,
      source: name + id,
      description: textIn(description),
      version: textIn(version),
      category: textIn(category),
      keywords: [keywords, tags].flat().flatMap((word) => textIn(word) ?? []),
    }
    try {
      sourceOfEntry(entry, marketplace)
      // Without `strict`, the entry is the whole manifest.
      const isOnlyLsp = entry.strict === false && entry.lspServers && !USED_PARTS.some((part) => part in entry)
      return isOnlyLsp ? { ...listed, fault: 'It has only LSP servers, which Bridle does not use.' } : listed
    } catch (error) {
      return { ...listed, fault: messageOf(error) }
    }
  })
}
