// Where skills and commands are looked for, the nearest first.
import type { Collection, Context, FileSystem, Workspace } from '#sdk'
import { pathsOf } from '#sdk/node'
import { join } from '#sdk/node/paths'

export type SkillOrigin = 'workspace' | 'home' | 'built-in' | 'plugin'

export interface Place {
  kind: 'skill' | 'command'
  origin: SkillOrigin
  /** A folder to search. A collection's may be one skill's own folder, or one command's file. */
  path: string
  fs: FileSystem
  paths: ReturnType<typeof pathsOf>
  /** What the address of its machine starts with. */
  machine: string
  /** For a project's: the root of its repository, and the folder that has the `.claude`. */
  project?: { top: string; folder: string }
  collection?: Collection
}

export async function placesFor(ctx: Context, workspace: Workspace | undefined): Promise<Place[]> {
  const { host, fs, setup } = ctx
  const { agents, claude, codex, cursor } = setup.homes
  const local = (kind: Place['kind'], origin: SkillOrigin, path: string, collection?: Collection): Place => ({
    kind,
    origin,
    path,
    fs,
    paths: pathsOf(process),
    machine: '',
    collection,
  })
  const personal = [
    ...[host.home, agents, claude, codex].map((home) => local('skill', 'home', join(home, 'skills'))),
    ...[join(claude, 'commands'), join(cursor, 'commands'), join(codex, 'prompts')].map((path) =>
      local('command', 'home', path),
    ),
  ]

  const folders = workspace ? await setup.projectFolders(workspace) : []
  const ofProject = folders.toReversed().flatMap((folder) => {
    const paths = pathsOf(workspace!)
    const shared = { fs: workspace!.fs, paths, machine: workspace!.origin, project: { top: folders[0]!, folder } }
    const at = (kind: Place['kind'], tool: string): Place => ({
      kind,
      origin: 'workspace',
      path: paths.join(folder, tool, `${kind}s`),
      ...shared,
    })
    return [at('skill', '.agents'), at('skill', '.claude'), at('command', '.claude'), at('command', '.cursor')]
  })

  return [
    // The open folder may be the user's home.
    ...ofProject.filter(({ machine, path }) => machine || !personal.some((place) => place.path === path)),
    ...personal,
    local('skill', 'built-in', join(host.resources, 'skills')),
    ...(ctx.get('collections')?.list() ?? []).flatMap((collection) => [
      ...collection.skills.map((path) => local('skill', 'plugin', path, collection)),
      ...collection.commands.map((path) => local('command', 'plugin', path, collection)),
    ]),
  ]
}
