// The subagents that Claude Code's files describe.
import { basename, sep } from 'node:path'
import {
  type Collection,
  type Context,
  type FileSystem,
  messageOf,
  type SetupItem,
  type SubagentRole,
  toolsNamed,
  type Workspace,
} from '#sdk'
import { pathsOf } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { clip, frontMatterOf } from '#sdk/shared'

const MAX_ROLES = 100
const MAX_FILE_BYTES = 256 * 1024
const MAX_DESCRIPTION_CHARS = 400
const MAX_DEPTH = 3

export interface FoundRole {
  item: SetupItem
  role?: SubagentRole & { description: string }
}

/** `Bash(git *)` stands for the whole tool here. The permissions still judge each call. */
function ownNames(foreign: string[]): string[] {
  const names = foreign.map((each) => each.replace(/\(.*/s, '').trim())
  return [...new Set(names.flatMap((name) => (toolsNamed(name).length > 0 ? toolsNamed(name) : name)))]
}

/** A shell takes a backslash for an escape, and Windows takes either slash. */
function withPaths(text: string, { root, data }: Collection): string {
  return text.replaceAll(/\$\{CLAUDE_PLUGIN_(ROOT|DATA)\}/g, (_, which) =>
    (which === 'ROOT' ? root : data).replaceAll(sep, '/'),
  )
}

function roleIn(text: string, file: string, collection?: Collection): { role: FoundRole['role']; reason?: string } {
  const { body, text: field, list } = frontMatterOf(text)
  const name = field('name') || basename(file, '.md')
  if (!field('description')) throw new Error('It needs a description, which tells the model when to use it.')
  if (!/^[\p{L}\d_.: -]{1,64}$/u.test(name)) throw new Error('Its name may have up to 64 letters, digits and hyphens.')
  const allowed = list('tools').filter((each) => each !== '*')
  const unused = ['model', 'permissionMode', 'hooks', 'mcpServers', 'skills'].filter(
    (key) => field(key) && field(key) !== 'inherit',
  )
  return {
    role: {
      name: collection ? `${collection.id}:${name}` : name,
      description: clip(field('description'), MAX_DESCRIPTION_CHARS),
      instructions: collection ? withPaths(body, collection) : body,
      tools: allowed.length > 0 ? ownNames(allowed) : undefined,
      without: ownNames(list('disallowedTools')),
    },
    reason: unused.length > 0 ? `These fields are not used: ${unused.join(', ')}.` : undefined,
  }
}

async function filesAt(fs: FileSystem, path: string, at: (...parts: string[]) => string, depth = 0): Promise<string[]> {
  if (/\.md$/i.test(path)) return /readme\.md$/i.test(path) ? [] : [path]
  const entries = await fs
    .resolve(path, { cwd: path })
    .then((folder) => fs.listDir(folder))
    .catch(() => [])
  const wanted = entries.filter(({ name, type }) => (type === 'directory' ? depth < MAX_DEPTH : /\.md$/i.test(name)))
  const names = wanted
    .map(({ name }) => name)
    .toSorted()
    .slice(0, MAX_ROLES + 1)
  return (await Promise.all(names.map((name) => filesAt(fs, at(path, name), at, depth + 1)))).flat()
}

/** The nearest first. Of several with one name, the first counts. */
export async function findRoles(ctx: Context, workspace: Workspace | undefined): Promise<FoundRole[]> {
  const { setup, policy } = ctx
  const folders = workspace ? await setup.projectFolders(workspace) : []
  const places: { origin: SetupItem['origin']; path: string; collection?: Collection }[] = [
    ...folders
      .toReversed()
      .map((folder) => ({ origin: 'project', path: pathsOf(workspace!).join(folder, '.claude', 'agents') }) as const),
    { origin: 'personal', path: join(setup.homes.claude, 'agents') } as const,
    ...(ctx.get('collections')?.list() ?? []).flatMap((collection) =>
      collection.agents.map((path) => ({ origin: 'plugin', path, collection }) as const),
    ),
  ]
  const listed = await Promise.all(
    places.map(async ({ origin, path, collection }) => {
      const [fs, at] = origin === 'project' ? [workspace!.fs, pathsOf(workspace!).join] : [ctx.fs, join]
      return (await filesAt(fs, path, at)).map((file) => ({ fs, origin, file, collection }))
    }),
  )
  const found = await Promise.all(
    listed.flat().map(async ({ fs, origin, file, collection }, index): Promise<FoundRole> => {
      const item = { kind: 'subagent', name: basename(file, '.md'), file, origin } as const
      try {
        if (index >= MAX_ROLES) throw new Error(`Only the first ${MAX_ROLES} subagents are read.`)
        const target = await fs.resolve(file, { cwd: folders[0] ?? file })
        if (origin === 'project' && !target.inside) throw new Error('It is outside the open folder.')
        if (workspace && policy.readDenials(workspace)(target.targetKey)) throw new Error('A rule denies reading it.')
        const { role, reason } = roleIn(
          await fs.decodeText(await fs.readBytes(target, undefined, MAX_FILE_BYTES), file),
          file,
          collection,
        )
        return { item: { ...item, name: role!.name, state: 'on-demand', reason }, role }
      } catch (error) {
        return { item: { ...item, state: 'passed-over', reason: messageOf(error) } }
      }
    }),
  )
  return found.map((each) =>
    each.role && found.find(({ role }) => role?.name === each.role!.name) !== each
      ? { item: { ...each.item, state: 'passed-over', reason: 'Another subagent has this name.' } }
      : each,
  )
}
