// Applies the deny rules of Claude Code's settings. They only narrow, so they need no trust.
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
  const denied = listed('deny')
  if (denied.length > MAX_RULES) add('permissions.deny', `Only the first ${MAX_RULES} rules are read.`)
  for (const written of denied.slice(0, MAX_RULES)) {
    try {
      found.rules.push(...rulesOf(written, base).map((rule) => ({ ...rule, file })))
      add(written)
    } catch (error) {
      add(written, messageOf(error))
    }
  }
  if (listed('allow').length > 0) add('permissions.allow', 'Only you can allow something, in Bridle’s own dialogs.')
  if (listed('ask').length > 0) add('permissions.ask', 'The mode decides what asks.')
  if (found.rules.length > 0)
    found.rules.push({ kind: 'write', pattern: file, file, reason: 'The agent may not change its own rules.' })
  return found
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
  ctx.on('setup/list', async (workspace, add) => add(...(await find(workspace)).flatMap(({ items }) => items)))
}
