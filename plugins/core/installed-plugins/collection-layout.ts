// Finds the parts of a collection in its folder.
import { existsSync, readdirSync, statSync } from 'node:fs'
import { basename } from 'node:path'
import { type Collection, type CollectionFacts, isObject, type Json, type JsonObject, UsageError } from '#sdk'
import { join, relative } from '#sdk/node/paths'
import { describeHooks, describeServers, withDefaults } from './collection-runs.ts'
import { pathIn, readJson, textIn } from './manifests.ts'

const MAX_DEPTH = 4
const LINKS_NAMED = 5
/** By the manifest's key, with the place that the part has without one. */
const UNUSED_PARTS = [
  ['lspServers', '.lsp.json', 'LSP servers'],
  ['outputStyles', 'output-styles', 'output styles'],
  ['monitors', 'monitors', 'monitors'],
  ['themes', 'themes', 'themes'],
  ['workflows', 'workflows', 'workflows'],
  ['settings', 'settings.json', 'its settings'],
  ['bin', 'bin', 'its bin folder on the PATH'],
  ['apps', '.app.json', 'app connectors'],
  ['channels', '', 'channels'],
  ['dependencies', '', 'the other plugins that it depends on'],
] as const

/** It is stored with the version, so what runs is what the user agreed to. Its paths are relative to its root. */
export interface CollectionLayout extends Omit<Collection, 'id' | 'root' | 'data' | 'variables'> {
  facts: CollectionFacts
  /** Its `userConfig`. */
  options: JsonObject
}

function skillFoldersIn(folder: string, depth = 0): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return []
  const entries = readdirSync(folder, { withFileTypes: true })
  if (entries.some(({ name }) => name === 'SKILL.md')) return [folder]
  if (depth === MAX_DEPTH) return []
  return entries
    .filter((entry) => entry.isDirectory() && !/^(\.(git|github)|node_modules)$/.test(entry.name))
    .flatMap(({ name }) => skillFoldersIn(join(folder, name), depth + 1))
}

function markdownIn(path: string): string[] {
  const files = statSync(path).isDirectory()
    ? readdirSync(path, { recursive: true, encoding: 'utf8' })
    : [basename(path)]
  return files.filter((file) => /\.md$/i.test(file)).map((file) => file.slice(0, -3).replaceAll(/[\\/]/g, ':'))
}

/** `manifests` are the plugin's own and its entry in a marketplace, with the file that each stands for. */
export async function layoutOf(
  root: string,
  manifests: { file: string; value: JsonObject }[],
  links: string[],
): Promise<CollectionLayout> {
  const unused: string[] = []
  const declared = (key: string): { file: string; value: Json }[] =>
    manifests.flatMap(({ file, value }) => [value[key] ?? []].flat().map((each) => ({ file, value: each })))
  const present = (...places: string[]): string[] => places.map((each) => join(root, each)).filter(existsSync)
  const local = (path: string): string => relative(root, path).replaceAll('\\', '/')

  function pathsFor(key: string): string[] {
    const paths = declared(key).flatMap(({ value }) => {
      if (typeof value === 'string' && existsSync(pathIn(root, value))) return pathIn(root, value)
      unused.push(typeof value === 'string' ? `${value} (missing)` : `${key} written in the manifest`)
      return []
    })
    return [...new Set(paths)]
  }

  async function configsFor(key: string, usual: string[]): Promise<{ file: string; value: JsonObject }[]> {
    const files = new Set(present(...usual))
    const inline: { file: string; value: JsonObject }[] = []
    for (const { file, value } of declared(key)) {
      if (isObject(value)) inline.push({ file, value: value as JsonObject })
      else if (textIn(value)?.endsWith('.json') && existsSync(pathIn(root, value as string)))
        files.add(pathIn(root, value as string))
      else unused.push(textIn(value) ?? key)
    }
    const read = await Promise.all(
      [...files].map(local).map(async (file) => ({ file, value: await readJson(root, file) })),
    )
    return [...read, ...inline].map(({ file, value }) => ({
      file,
      value: isObject(value[key]) ? (value[key] as JsonObject) : value,
    }))
  }

  // Several entries of a marketplace often share one folder, and each names its own skills.
  const isPicked = manifests.some(({ value }) => value.source !== undefined && value.skills !== undefined)
  const named = [...pathsFor('skills'), ...(isPicked ? [] : present('skills'))].flatMap((path) =>
    skillFoldersIn(path.replace(/[\\/]SKILL\.md$/, '')),
  )
  const isBare = !manifests.some(({ value }) => value.source === undefined)
  const elsewhere = (): string[] => (isBare || present('SKILL.md').length > 0 ? skillFoldersIn(root) : [])
  const skills = [...new Set(named.length > 0 || isPicked ? named : elsewhere())]
  const [commands = [], agents = []] = ['commands', 'agents'].map((key) => {
    if (declared(key).length > 0) return pathsFor(key)
    // Beside a lone skill, these folders are the skill's own material.
    if (isBare && skills.includes(root)) return []
    return present(key, ...(isBare ? [`.claude/${key}`] : [])).filter((path) => markdownIn(path).length > 0)
  })
  const hooks = (await configsFor('hooks', ['hooks/hooks.json'])).map(({ file, value }) => ({ file, hooks: value }))
  const mcpServers = (await configsFor('mcpServers', ['.mcp.json'])).map(({ file, value }) => ({
    file,
    servers: value,
  }))

  for (const [key, place, words] of UNUSED_PARTS) {
    const isExperimental = declared('experimental').some(({ value }) => isObject(value) && key in value)
    if (declared(key).length > 0 || isExperimental || (place && present(place).length > 0)) unused.push(words)
  }
  if (links.length > 0)
    unused.push(
      `its links (${[...links.slice(0, LINKS_NAMED), ...(links.length > LINKS_NAMED ? ['…'] : [])].join(', ')})`,
    )
  const options: JsonObject = Object.assign(
    {},
    ...declared('userConfig').map(({ value }) => (isObject(value) ? value : {})),
  )
  const facts = {
    skills: skills.map((folder) => (folder === root ? 'SKILL.md' : basename(folder))),
    commands: commands.flatMap(markdownIn),
    agents: agents.flatMap(markdownIn),
    hooks: withDefaults(
      hooks.flatMap((each) => describeHooks(each.hooks)),
      options,
    ),
    servers: withDefaults(
      mcpServers.flatMap(({ servers }) => describeServers(servers)),
      options,
    ),
    unused,
  }
  if (manifests.length > 0 && isEmpty(facts)) {
    const why = 'It has no skills, commands, subagents, hooks or MCP servers.'
    throw new UsageError(unused.length > 0 ? `${why} Bridle does not use: ${unused.join(', ')}` : why)
  }
  return {
    skills: skills.map(local),
    commands: commands.map(local),
    agents: agents.map(local),
    hooks,
    mcpServers,
    facts,
    options,
  }
}

export function isEmpty({ skills, commands, agents, hooks, servers }: CollectionFacts): boolean {
  return [skills, commands, agents, hooks, servers].every((list) => list.length === 0)
}
