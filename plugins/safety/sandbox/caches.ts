// What a program would write in the user's home goes to folders of the sandbox's own. The user's caches are out of
// reach, since a poisoned one would run outside the sandbox.
import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { statSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { promisify } from 'node:util'
import { join } from '#sdk/node/paths'
import { disk } from './disk.ts'
import { namesIn } from './small-files.ts'
import { playwrightBrowsersOf, uvPythonsOf } from './toolchains.ts'
import { configFolderOf, placeOf, type User } from './user.ts'

/** Each is opened by itself, so that a command cannot swap it for a link. */
export const WRITABLE_PARTS = ['cache', 'config', 'cargo', 'gradle', 'pnpm']

const KEPT_UNUSED_MS = 60 * 24 * 3600_000

const CACHES = {
  XDG_CACHE_HOME: '',
  XDG_STATE_HOME: 'state',
  npm_config_cache: 'npm',
  npm_package_config_node_gyp_devdir: 'node-gyp',
  COREPACK_HOME: 'corepack',
  PNPM_HOME: 'pnpm-home',
  YARN_GLOBAL_FOLDER: 'yarn-berry',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  UV_TOOL_DIR: 'uv-tools',
  UV_TOOL_BIN_DIR: 'uv-tool-bin',
  GOCACHE: 'go',
  GOPATH: 'go-path',
  GOMODCACHE: 'go-path/pkg/mod',
  MAVEN_USER_HOME: 'maven',
  CCACHE_DIR: 'ccache',
}

export function cacheVariables(folder: string): Record<string, string> {
  return Object.fromEntries(Object.entries(CACHES).map(([name, part]) => [name, join(folder, part)]))
}

/** For programs that keep settings and downloads in one folder, and for those that must write settings to run at all. */
export function homeVariables(caches: string, user: User, javaOptions: string[]): Record<string, string> {
  const { env } = user
  const [pythons, browsers] = [uvPythonsOf(user), playwrightBrowsersOf(user)]
  const options = (own: string | undefined, ...more: string[]): string => [own ?? '', ...more].join(' ').trim()
  // Java takes the home from the system's list of users. Maven splits its options at spaces, and knows no quotes.
  const forMaven = [`-Duser.home=${user.home}`, `-Dmaven.repo.local=${join(caches, 'cache/maven/repository')}`]
  return {
    XDG_CONFIG_HOME: join(caches, 'config'),
    CARGO_HOME: join(caches, 'cargo'),
    GRADLE_USER_HOME: join(caches, 'gradle'),
    UV_PYTHON_INSTALL_DIR: disk.exists(pythons) ? pythons : join(caches, 'cache/uv-python'),
    ...(disk.exists(browsers) && { PLAYWRIGHT_BROWSERS_PATH: browsers }),
    MAVEN_OPTS: options(env.MAVEN_OPTS, ...forMaven.filter((option) => !/\s/.test(option)), ...javaOptions),
    // A daemon would end with its command in any case.
    GRADLE_OPTS: options(env.GRADLE_OPTS, '-Dorg.gradle.daemon=false', ...javaOptions),
  }
}

/** Makes the folders, with links to the user's settings where their programs now look for them. */
export function prepareCaches(caches: string, user: User): void {
  for (const part of WRITABLE_PARTS) disk.makeFolder(join(caches, part), 0o700)
  disk.touch(caches)
  const linked: [part: string, from: string, names: string][] = [
    ['config', configFolderOf(user), 'git pip uv go mise fontconfig .bunfig.toml'],
    ['config', user.home, '.bunfig.toml'],
    ['config', join(caches, 'settings'), 'pnpm'],
    ['cargo', placeOf(user, 'CARGO_HOME', '.cargo'), 'config.toml config'],
    ['gradle', placeOf(user, 'GRADLE_USER_HOME', '.gradle'), 'gradle.properties init.gradle init.gradle.kts init.d'],
  ]
  for (const [part, from, names] of linked) {
    for (const name of names.split(' ')) {
      if (disk.exists(join(from, name))) putLink(join(caches, part, name), join(from, name))
    }
  }
}

/** A program may have made a folder there before the user had any settings. */
function putLink(path: string, target: string): void {
  const there = disk.lstat(path)
  if (there?.isSymbolicLink()) return
  if (there) disk.rename(path, `${path}.${randomUUID().slice(0, 6)}`)
  disk.makeLink(path, target)
}

/** Each is first moved aside, so that a command that starts meanwhile finds none rather than half of one. */
export async function removeUnusedCaches(parent: string): Promise<void> {
  const unused = namesIn(parent)
    .map((name) => join(parent, name))
    .filter((folder) => folder.endsWith('.old') || Date.now() - statSync(folder).mtimeMs > KEPT_UNUSED_MS)
  const aside = unused.map((folder) => {
    const moved = join(parent, `${randomUUID()}.old`)
    disk.rename(folder, moved)
    return moved
  })
  for (const folder of aside) {
    // Go makes its folders read-only.
    await promisify(execFile)('/bin/chmod', ['-R', 'u+rwX', folder])
    await rm(folder, { recursive: true, force: true })
  }
}
