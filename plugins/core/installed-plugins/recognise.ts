// Tells a collection or a marketplace from a plugin that has code.
import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import type { JsonObject } from '#sdk'
import { orUndefined } from '#sdk/shared'
import { isEmpty, layoutOf } from './collection-layout.ts'
import { pathIn, PLUGIN_MANIFESTS, readManifest, textIn } from './manifests.ts'
import { readMarketplace, sourceOfEntry } from './marketplace.ts'
import type { KeptVersion, Origin } from './plugin-store.ts'

export type Recognised = Pick<KeptVersion, 'version' | 'description' | 'collection' | 'marketplace'> & { name: string }

/** So many repositories are called `skills` that their owner is part of the name. */
function nameFrom({ key }: Origin): string {
  const [name = '', owner = ''] = key
    .replace(/([\\/]?\.git|\.tgz|\.tar\.gz|\.tar|\.zip)?[\\/]*$/, '')
    .split(/[\\/:]/)
    .reverse()
  return /^((agent|claude)-)?skills$/i.test(name) ? `${owner}-${name}` : name
}

/** `entry` is what a marketplace says of it. Nothing, if it is neither that nor has a manifest or any part. */
export async function readCollection(
  root: string,
  origin: Origin,
  links: string[],
  entry?: { file: string; value: JsonObject },
): Promise<Recognised | undefined> {
  const own = await readManifest(root, PLUGIN_MANIFESTS)
  const manifests = [own ?? [], entry ?? []].flat()
  const collection = await layoutOf(root, manifests, links)
  if (isEmpty(collection.facts)) return undefined
  const field = (key: string): string | undefined => textIn(own?.value[key]) ?? textIn(entry?.value[key])
  const name = textIn(entry?.value.name) ?? field('name') ?? nameFrom(origin)
  return { name, version: field('version'), description: field('description'), collection }
}

/** Nothing for a plugin that is to be compiled. */
export async function recognise(root: string, origin: Origin, links: string[]): Promise<Recognised | undefined> {
  const npm = (await readManifest(root, ['package.json']).catch(() => undefined))?.value ?? {}
  const needs = Object.keys({ ...Object(npm.dependencies), ...Object(npm.peerDependencies) })
  if (npm.bridle || npm.dsh || needs.some((name) => name.startsWith('@deepseek-ai/'))) return undefined

  const marketplace = await readMarketplace(root)
  if (marketplace) {
    const { file, name, version, description, entries } = marketplace
    const only = entries.length === 1 ? orUndefined(() => sourceOfEntry(entries[0]!, marketplace)) : undefined
    if (only && !only.spec && pathIn(root, only.path) === root)
      return readCollection(root, origin, links, { file, value: entries[0]! })
    return { name, version, description, marketplace: { size: entries.length, links } }
  }
  const hasEntry = async (folder: string): Promise<boolean> =>
    (await readdir(pathIn(root, folder)).catch(() => [])).some((name) => /^index\.[cm]?[jt]sx?$/.test(name))
  // `npm init` names a main file that may never be written.
  const hasMain = [npm.main, npm.module].some(
    (file) => textIn(file) && ['', '.js', '.ts'].some((ending) => existsSync(join(root, textIn(file) + ending))),
  )
  const hasCode = hasMain || npm.exports || (await hasEntry('.')) || (await hasEntry('src'))
  const isDeclared = (await readManifest(root, PLUGIN_MANIFESTS)) !== undefined
  return hasCode && !isDeclared ? undefined : readCollection(root, origin, links)
}
