// Applies the deny and ask rules of Claude Code's settings. They only narrow, so they need no trust.
import { CLAUDE_SETTINGS, type Context, messageOf, type PolicyRule, type SetupItem, type Workspace } from '#sdk'
import { type ConfigFile, pathsOf, readConfigFile } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { rulesOf } from './rules.ts'

export const name = 'claude-rules'
export const inject = ['setup', 'policy', 'fs']

const MAX_RULES = 500

interface Found {
  items: SetupItem[]
  rules: PolicyRule[]
}

function foundIn({ path: file, value, problem }: ConfigFile, origin: SetupItem['origin'], base: string): Found {
  const found: Found = { items: [], rules: [] }
  const add = (what: string, reason?: string): void =>
    void found.items.push({
      kind: 'rule',
      name: what,
      file,
      origin,
      state: reason ? 'passed-over' : 'in-force',
      reason,
    })
  const listed = (key: string): string[] => [Object(value.permissions)[key] ?? []].flat().map(String)
  if (problem) add('permissions', problem)
  for (const key of ['deny', 'ask']) {
    const asks = key === 'ask'
    if (listed(key).length > MAX_RULES) add(`permissions.${key}`, `Only the first ${MAX_RULES} rules are read.`)
    for (const written of listed(key).slice(0, MAX_RULES)) {
      const what = asks ? `ask: ${written}` : written
      try {
        found.rules.push(
          ...rulesOf(written, base).map((rule) => ({ ...rule, file, ...(asks && { asks, reason: written }) })),
        )
        add(what)
      } catch (error) {
        add(what, messageOf(error))
      }
    }
  }
  if (listed('allow').length > 0) add('permissions.allow', 'Only you can allow something, in Bridle’s own dialogs.')
  if (found.rules.some(({ asks }) => !asks))
    found.rules.push({ kind: 'write', pattern: file, file, reason: 'The agent may not change its own rules.' })
  else if (found.rules.length > 0) found.rules.push({ kind: 'write', pattern: file, file, asks: true })
  return found
}

/** It often names what a build needs, such as node_modules, and a denial would hide that from commands too. */
async function ignoreFileIn(workspace: Workspace, folder: string): Promise<SetupItem[]> {
  const { fs, root } = workspace
  const file = pathsOf(workspace).join(folder, '.cursorignore')
  const found = await fs
    .resolve(file, { cwd: root })
    .then((target) => fs.stat(target))
    .catch(() => undefined)
  const reason = 'The agent can read the files that it names. To keep one from it, add a deny rule.'
  return found ? [{ kind: 'rule', name: '.cursorignore', file, origin: 'project', state: 'passed-over', reason }] : []
}

export function apply(ctx: Context): void {
  const { setup, policy, fs } = ctx

  async function find(workspace: Workspace | undefined): Promise<Found[]> {
    async function ofProject(place: Workspace, folder: string, fileName: string): Promise<Found[]> {
      const file = await readConfigFile(place.fs, pathsOf(place).join(folder, '.claude', fileName))
      return file ? [foundIn(file, 'project', folder)] : []
    }
    const folders = workspace ? await setup.projectFolders(workspace) : []
    const [own, ...projects] = await Promise.all([
      readConfigFile(fs, join(setup.homes.claude, 'settings.json')),
      ...folders.flatMap((folder) => CLAUDE_SETTINGS.map((each) => ofProject(workspace!, folder, each))),
    ])
    const others = projects.flat().filter(({ items }) => items[0]?.file !== own?.path)
    return [...others, ...(own ? [foundIn(own, 'personal', workspace?.root ?? setup.homes.claude)] : [])]
  }

  ctx.effect(() => policy.narrow(async (workspace) => (await find(workspace)).flatMap(({ rules }) => rules)))
  ctx.on('setup/list', async (workspace, add) => {
    add(...(await find(workspace)).flatMap(({ items }) => items))
    if (workspace)
      for (const folder of await setup.projectFolders(workspace)) add(...(await ignoreFileIn(workspace, folder)))
  })
}
