// The files that have hooks, and which of those hooks may run.
import { CLAUDE_SETTINGS, type Collection, type Context, type SetupItem, type TrustRequest, type Workspace } from '#sdk'
import { type ConfigFile, pathsOf, readConfigFile } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { describe, type Hook, hooksIn, labelOf } from './definitions.ts'

export interface FoundHook extends Hook, Pick<SetupItem, 'file' | 'origin'> {
  trust?: TrustRequest
  isTrusted: boolean
  /** The folder that `$CLAUDE_PROJECT_DIR` names, where it is not the workspace. */
  project?: string
  collection?: Collection
  /** Where its scripts are likely to be. It can read them, and the agent cannot change them. */
  scripts: string[]
}

const CODEX_FILES = ['hooks.json', 'config.toml']
const ELSEWHERE = 'Its scripts are on this machine, and the folder is on another.'

export async function findHooks(ctx: Context, workspace: Workspace | undefined): Promise<FoundHook[]> {
  const { setup, fs } = ctx
  const { claude, codex, cursor } = setup.homes
  const platform = workspace?.platform ?? process.platform
  const local = (hook: Hook): Hook => (workspace?.origin ? { ...hook, fault: hook.fault ?? ELSEWHERE } : hook)

  function inFile(found: ConfigFile | undefined, scripts: string[], project?: string): FoundHook[] {
    if (!found) return []
    const { path: file, value, problem } = found
    const origin = project ? 'project' : 'personal'
    const hooks = hooksIn(value.hooks, platform).map((hook) => (project ? hook : local(hook)))
    const fault = problem ?? (value.disableAllHooks === true ? 'The file has "disableAllHooks".' : undefined)
    if (problem && hooks.length === 0)
      return [{ event: 'hooks', matcher: '', command: '', seconds: 0, fault, file, origin, isTrusted: false, scripts }]
    const usable = hooks.filter((hook) => !hook.fault)
    const trust = { key: `${file}#hooks`, text: usable.map(describe).join('\n\n') }
    const isTrusted = setup.isTrusted(trust, project && workspace?.address)
    return hooks.map((hook) => ({
      ...hook,
      fault: hook.fault ?? fault,
      file,
      origin,
      trust,
      isTrusted,
      project,
      scripts,
    }))
  }

  async function ofProject(place: Workspace, folder: string): Promise<FoundHook[]> {
    const at = (...parts: string[]): string => pathsOf(place).join(folder, ...parts)
    const paths = [
      ...CLAUDE_SETTINGS.map((each) => at('.claude', each)),
      ...CODEX_FILES.map((each) => at('.codex', each)),
      at('.cursor', 'hooks.json'),
    ]
    const files = await Promise.all(
      paths.filter((path) => !own.includes(path)).map((path) => readConfigFile(place.fs, path)),
    )
    return files.flatMap((file) => inFile(file, [pathsOf(place).join(file?.path ?? '', '..', 'hooks')], folder))
  }

  const own = [
    join(claude, 'settings.json'),
    ...CODEX_FILES.map((each) => join(codex, each)),
    join(cursor, 'hooks.json'),
  ]
  const ownScripts = [claude, codex].flatMap((home) => [join(home, 'hooks'), join(home, 'scripts')])
  const folders = workspace ? await setup.projectFolders(workspace) : []
  const found = await Promise.all([
    ...own.map(async (path) => inFile(await readConfigFile(fs, path), ownScripts)),
    ...folders.map((folder) => ofProject(workspace!, folder)),
  ])
  const installed = (ctx.get('collections')?.list() ?? []).flatMap((collection) =>
    collection.hooks.flatMap(({ file, hooks }) =>
      hooksIn(hooks, platform).map((hook): FoundHook => ({
        ...local(hook),
        file,
        origin: 'plugin',
        isTrusted: true,
        collection,
        scripts: [collection.root],
      })),
    ),
  )
  return [...found.flat(), ...installed]
}

export function itemOf(hook: FoundHook, hasSandbox: boolean): SetupItem {
  const { file, origin, trust, isTrusted, fault } = hook
  const item = { kind: 'hook', name: hook.command ? labelOf(hook) : hook.event, file, origin } as const
  if (fault) return { ...item, state: 'passed-over', reason: fault }
  if (!isTrusted) return { ...item, state: 'needs-trust', trust }
  if (hasSandbox) return { ...item, state: 'in-force', trust }
  return { ...item, state: 'passed-over', trust, reason: 'There is no sandbox here, so it runs only in the mode full.' }
}
