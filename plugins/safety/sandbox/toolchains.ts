// Which of the user's folders hold the programs on their PATH, and what those need in order to run.
import { basename, delimiter, dirname, isAbsolute } from 'node:path/posix'
import { certificateVariablesIn, isWithin } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { type Disk, disk, realLocationOf } from './disk.ts'
import { isSystem } from './known-places.ts'
import { linksOnTheWayTo } from './links.ts'
import { cacheFolderOf, dataFolderOf, placeOf, type User } from './user.ts'

/** Version managers, whose programs choose among all that they have installed. */
const VERSION_MANAGER =
  /^.*?\/(\.(pyenv|rbenv|nodenv|goenv|jenv|plenv|nvm|fnm|asdf|volta|sdkman|rvm|ghcup|opam|elan)|share\/(mise|fnm|nvm)|\.config\/nvm)(?=\/)/
/** A package that was installed for the user, or the folder of them. */
const GLOBAL_PACKAGES = /^.*?\/node_modules(?=\/)/
/** A folder with one of these is an installation as a whole: a virtualenv, conda, a JDK, Go, Homebrew, Flutter. */
const MARKS = ['pyvenv.cfg', 'conda-meta', 'lib/modules', 'pkg/tool', 'Cellar', 'bin/cache/dart-sdk']
/** Of any other folder around a `bin`, only these are shown: it may also hold a project, or a program's tokens. */
const PARTS = ['lib', 'lib64', 'libexec', 'include', 'boot', 'jre']

const INSTALLATION_VARIABLES =
  `JAVA_HOME GOROOT MAVEN_HOME M2_HOME GRADLE_HOME ANDROID_HOME ANDROID_SDK_ROOT DOTNET_ROOT
  VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT NVM_DIR VOLTA_HOME ASDF_DATA_DIR MISE_DATA_DIR SDKMAN_DIR PIP_FIND_LINKS UV_FIND_LINKS`.split(
    /\s+/,
  )
/** In WSL: Windows' own programs, which would run outside any sandbox. */
const WINDOWS_DRIVE = /^\/mnt\/[a-z]\//

const linksOnDisks = new WeakMap<Disk, Map<string, { changed: number; targets: string[] }>>()

/**
 * Some lead through links. A way through one of the `open` folders, such as that to the
 * workspace's virtualenv, counts for nothing: a command could point it anywhere.
 */
export function toolchainsOf(user: User, open: string[]): string[] {
  const { home, env } = user
  const realHome = realLocationOf(home)
  const isOpen = (path: string): boolean => open.some((folder) => isWithin(folder, path))

  function isNarrow(path: string): boolean {
    if (!isAbsolute(path) || !disk.exists(path)) return false
    const real = realLocationOf(path)
    const way = real === path ? [] : linksOnTheWayTo(path).map((link) => link.path)
    return !isWithin(real, realHome) && ![real, ...way].some(isOpen)
  }

  const found = new Set<string>()

  function addPrograms(folder: string): void {
    if (found.has(folder) || !isNarrow(folder)) return
    found.add(folder)
    const real = realLocationOf(folder)
    if (!isSystem(real)) for (const part of partsAround(real, isNarrow)) found.add(part)
    for (const target of linkTargetsIn(real)) {
      found.add(GLOBAL_PACKAGES.exec(target)?.[0] ?? target)
      if (basename(dirname(target)) === 'bin') addPrograms(dirname(target))
    }
  }

  for (const folder of env.PATH?.split(delimiter) ?? []) if (!WINDOWS_DRIVE.test(folder)) addPrograms(folder)
  const variables = [...INSTALLATION_VARIABLES, ...certificateVariablesIn(env)]
  return [...found, ...variables.flatMap((name) => env[name] ?? []), ...downloadsOf(user)].filter(isNarrow)
}

/** What toolchains fetch for themselves, and projects then point at. */
function downloadsOf(user: User): string[] {
  return [
    placeOf(user, 'RUSTUP_HOME', '.rustup'),
    uvPythonsOf(user),
    playwrightBrowsersOf(user),
    join(user.home, '.yarn/berry/cache'),
    join(user.home, '.fonts'),
    join(dataFolderOf(user), 'fonts'),
  ]
}

export function uvPythonsOf(user: User): string {
  return user.env.UV_PYTHON_INSTALL_DIR || join(dataFolderOf(user), 'uv/python')
}

export function playwrightBrowsersOf(user: User): string {
  return user.env.PLAYWRIGHT_BROWSERS_PATH || join(cacheFolderOf(user), 'ms-playwright')
}

function partsAround(programs: string, isNarrow: (path: string) => boolean): string[] {
  const whole = VERSION_MANAGER.exec(programs + '/')?.[0] ?? GLOBAL_PACKAGES.exec(programs)?.[0]
  if (whole) return [whole]
  const prefix = dirname(programs)
  if (!/^(s?bin|condabin)$/.test(basename(programs)) || !isNarrow(prefix)) return []
  if (MARKS.some((mark) => disk.exists(join(prefix, mark)))) return [prefix]
  // ~/.local/share is where other programs keep the user's data.
  const shared = basename(prefix) === '.local' ? [] : ['share']
  const forMaven = disk.exists(join(programs, 'm2.conf')) ? ['conf'] : []
  return [...PARTS, ...shared, ...forMaven].map((part) => join(prefix, part))
}

/** The programs outside the system's folders that the links in a folder lead to. */
function linkTargetsIn(folder: string): string[] {
  const linksByFolder = linksOnDisks.get(disk) ?? linksOnDisks.set(disk, new Map()).get(disk)!
  try {
    const changed = disk.stat(folder)!.ctimeMs
    const known = linksByFolder.get(folder)
    if (known?.changed === changed) return known.targets
    const targets = disk
      .list(folder)
      .filter((entry) => entry.isSymbolicLink())
      .map(({ name }) => realLocationOf(join(folder, name)))
      .filter((target) => !isSystem(target) && isProgram(target))
    linksByFolder.set(folder, { changed, targets })
    return targets
  } catch {
    return []
  }
}

function isProgram(path: string): boolean {
  const stat = disk.stat(path)
  return stat !== undefined && stat.isFile() && (stat.mode & 0o111) !== 0
}
