// What the work needs beside the workspace: the user's toolchains, their settings, and caches to write.
import { createHash, randomUUID } from 'node:crypto'
import { dirname } from 'node:path/posix'
import type { Confinement } from '#sdk'
import { isWithin } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { cacheVariables, homeVariables, prepareCaches, WRITABLE_PARTS } from './caches.ts'
import { darwinNeedsOf } from './darwin.ts'
import { disk, realLocationOf } from './disk.ts'
import { isSystem } from './known-places.ts'
import type { PathRule, Places } from './layout.ts'
import { withoutProxies, withoutSecrets } from './redaction.ts'
import { textOf } from './small-files.ts'
import {
  filesNamedIn,
  gitConfigOf,
  npmrcOf,
  otherSettingsOf,
  packageSettingsOf,
  pathsNamedIn,
} from './tool-settings.ts'
import { toolchainsOf } from './toolchains.ts'
import { configFolderOf, dataFolderOf, type User } from './user.ts'

export interface Toolkit {
  rules: Places['toolkit']
  redacted: string[]
  variables(javaOptions: string[]): Record<string, string>
}

/** Each would ask for the network for nothing. */
const NO_UPDATE_CHECKS = { npm_config_update_notifier: 'false', PIP_DISABLE_PIP_VERSION_CHECK: '1', DO_NOT_TRACK: '1' }

/** pyenv renews its shims after each `pip install`, and fails the install if it cannot. */
const PYENV_HOOK = `pyenv-rehash() { [ ! -w "$PYENV_ROOT/shims" ] || command pyenv-rehash "$@"; }
export -f pyenv-rehash
`

interface Copy {
  file: string
  source: string
  hadSecrets: boolean
}

/** With `mounts`, one path can be shown in the place of another. */
export function toolkitOf(confinement: Confinement, user: User, mounts: boolean): Toolkit {
  const { temp, sealed, caches = `${temp}.caches` } = confinement
  const tmp = mounts ? '/tmp' : temp
  const darwin = process.platform === 'darwin' ? darwinNeedsOf(confinement, user) : undefined
  const usual = { TMPDIR: tmp, TMP: tmp, TEMP: tmp, XDG_RUNTIME_DIR: tmp, ...NO_UPDATE_CHECKS, ...darwin?.variables }
  if (sealed) {
    const variables = { ...usual, ...cacheVariables(join(temp, '.cache')) }
    return { rules: darwin && { own: darwin.rules, shown: [] }, redacted: [], variables: () => variables }
  }

  const settings = [...packageSettingsOf(user), ...otherSettingsOf(user)]
  const copies = settings.flatMap((file) => (isOpened(file, confinement, user) ? [] : copyOf(file, caches)))
  const open = [...confinement.writable, ...confinement.readable]
  const toolchains = toolchainsOf(user, open)
  const store = pnpmStoreOf(caches, user, mounts, [...open, ...toolchains])
  const pyenvHooks = user.env.PATH?.includes('pyenv') ? join(caches, 'settings/pyenv') : undefined
  if (pyenvHooks) keepWritten(join(pyenvHooks, 'exec/bridle.bash'), Buffer.from(PYENV_HOOK))
  writePnpmSettings(caches, user, store.path)
  prepareCaches(caches, user)

  const toRead = (path: string): PathRule => ({ path, access: 'read' })
  const standIn = ({ file, source, hadSecrets }: Copy): PathRule =>
    mounts ? { path: file, access: 'read', source } : { path: file, access: hadSecrets ? 'none' : 'read' }
  const named = settings.flatMap((file) => filesNamedIn(file, user)).filter((path) => !isWithin(path, user.home))
  const plain = settings.filter((file) => !copies.some((copy) => copy.file === file))
  const byVariable = Object.entries({ NPM_CONFIG_USERCONFIG: npmrcOf(user), GIT_CONFIG_GLOBAL: gitConfigOf(user) })
  const pointers = byVariable.flatMap(([name, file]) =>
    copies.filter((copy) => !mounts && copy.file === file).map(({ source }) => [name, source] as const),
  )
  return {
    rules: {
      own: [
        ...WRITABLE_PARTS.map((part): PathRule => ({ path: join(caches, part), access: 'write' })),
        toRead(join(caches, 'settings')),
        ...(store.source ? [store] : []),
        ...(darwin?.rules ?? []),
      ],
      shown: [...[...toolchains, ...named, ...plain].map(toRead), ...copies.map(standIn)],
    },
    redacted: copies.filter(({ hadSecrets }) => hadSecrets).map(({ file }) => realLocationOf(file)),
    variables: (javaOptions) => ({
      ...usual,
      ...cacheVariables(join(caches, 'cache')),
      ...homeVariables(caches, user, javaOptions),
      ...Object.fromEntries(pointers),
      pnpm_config_store_dir: store.path,
      ...(pyenvHooks && { PYENV_HOOK_PATH: [pyenvHooks, user.env.PYENV_HOOK_PATH].filter(Boolean).join(':') }),
    }),
  }
}

/** Whether the user let it see the file as it is. Opening the whole home does not. */
function isOpened(file: string, { readable, writable }: Confinement, { home }: User): boolean {
  const [real, realHome] = [realLocationOf(file), realLocationOf(home)]
  return [...readable, ...writable].some((path) => isWithin(path, real) && !isWithin(path, realHome))
}

/** None if there is nothing to leave out. Latin-1 keeps the bytes of any encoding. */
function copyOf(file: string, caches: string): Copy[] {
  const text = textOf(file, 'latin1')
  const direct = withoutProxies(text)
  const shown = withoutSecrets(file, direct)
  if (shown === text) return []
  const source = join(caches, 'settings', createHash('sha256').update(file).digest('hex').slice(0, 16))
  keepWritten(source, Buffer.from(shown, 'latin1'))
  return [{ file, source, hadSecrets: shown !== direct }]
}

/** pnpm refuses a `node_modules` that came from a store at another path, so the sandbox's takes the path of the user's. */
function pnpmStoreOf(caches: string, user: User, mounts: boolean, inSight: string[]): PathRule {
  const source = join(caches, 'pnpm')
  const files = [join(configFolderOf(user), 'pnpm/config.yaml'), npmrcOf(user), join(configFolderOf(user), 'pnpm/rc')]
  const home = user.env.PNPM_HOME || join(dataFolderOf(user), 'pnpm')
  const [path = join(home, 'store')] = files.flatMap((file) => pathsNamedIn(file, 'store-?dir', user))
  if (!mounts) return { path: source, access: 'write' }
  // In a folder that is shown, a mount needs a real place. pnpm would make the same one.
  if (!disk.exists(path) && (isSystem(path) || inSight.some((folder) => isWithin(folder, path)))) {
    try {
      disk.makeFolder(path)
    } catch {
      return { path: source, access: 'write' }
    }
  }
  return { path, access: 'write', source }
}

/** Before version 11, pnpm's only variable for its store is one that makes npm warn. */
function writePnpmSettings(caches: string, user: User, store: string): void {
  for (const [name, more] of [
    ['rc', `\nstore-dir=${store}\n`],
    ['config.yaml', ''],
  ] as const) {
    const file = join(configFolderOf(user), 'pnpm', name)
    const text = withoutSecrets(file, withoutProxies(textOf(file))) + more
    keepWritten(join(caches, 'settings/pnpm', name), Buffer.from(text))
  }
}

/** In one step, and only when it has changed, as other commands may be reading it. */
function keepWritten(file: string, bytes: Buffer): void {
  if (disk.exists(file) && textOf(file, 'latin1') === bytes.toString('latin1')) return
  const draft = `${file}.${randomUUID()}`
  disk.makeFolder(dirname(file), 0o700)
  disk.makeFile(draft, bytes)
  disk.rename(draft, file)
}
