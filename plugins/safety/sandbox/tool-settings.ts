// Where the user's toolchains keep their settings.
import { delimiter, dirname } from 'node:path/posix'
import { join, resolve } from '#sdk/node/paths'
import { disk, realLocationOf } from './disk.ts'
import { namesIn, textOf } from './small-files.ts'
import { configFolderOf, placeOf, type User } from './user.ts'

const MAX_GIT_FILES = 30
/** Keys that name a file with no secret in it: certificates, and Git's ignore rules, templates and hooks. */
const NAMES_A_FILE = 'cafile|cert|(?:ssl)?cainfo|excludesfile|attributesfile|hookspath|template(?:dir)?'

export function npmrcOf(user: User): string {
  return user.env.npm_config_userconfig || placeOf(user, 'NPM_CONFIG_USERCONFIG', '.npmrc')
}

export function gitConfigOf(user: User): string {
  return placeOf(user, 'GIT_CONFIG_GLOBAL', '.gitconfig')
}

/** The package managers' files, which name the user's mirrors. */
export function packageSettingsOf(user: User): string[] {
  const { home, env } = user
  const config = configFolderOf(user)
  const cargo = placeOf(user, 'CARGO_HOME', '.cargo')
  const gradle = placeOf(user, 'GRADLE_USER_HOME', '.gradle')
  const inside = (folder: string, names: string): string[] => names.split(' ').map((name) => join(folder, name))
  const maven = env.PATH?.split(delimiter)
    .map((folder) => join(folder, 'mvn'))
    .find((program) => disk.exists(program))
  const files = [
    npmrcOf(user),
    ...inside(home, '.yarnrc .yarnrc.yml .bunfig.toml .pip/pip.conf .m2/settings.xml .m2/toolchains.xml .mavenrc'),
    ...inside(config, 'pip/pip.conf uv/uv.toml go/env pnpm/rc pnpm/config.yaml .bunfig.toml'),
    ...inside(join(home, 'Library'), 'Preferences/pnpm/rc Preferences/pnpm/config.yaml'),
    ...inside(join(home, 'Library/Application Support'), 'pip/pip.conf go/env'),
    ...inside(cargo, 'config.toml config'),
    ...inside(gradle, 'gradle.properties init.gradle init.gradle.kts'),
    ...namesIn(join(gradle, 'init.d')).map((name) => join(gradle, 'init.d', name)),
    ...inside('/etc', 'npmrc pip.conf uv/uv.toml'),
    ...(maven ? [join(realLocationOf(maven), '../../conf/settings.xml')] : []),
    ...['PIP_CONFIG_FILE', 'UV_CONFIG_FILE', 'GOENV'].flatMap((name) => env[name] ?? []),
  ]
  return files.filter((file) => disk.exists(file))
}

/** Git's, with all that they include, as a second identity for work often is. And the version managers'. */
export function otherSettingsOf(user: User): string[] {
  const config = configFolderOf(user)
  const files = new Set([gitConfigOf(user), join(config, 'git/config')])
  for (const file of files) {
    for (const included of pathsNamedIn(file, 'path', user)) if (files.size < MAX_GIT_FILES) files.add(included)
  }
  const others = ['git/ignore', 'git/attributes', 'mise/config.toml', 'fontconfig/fonts.conf']
  return [...files, ...others.map((name) => join(config, name)), join(user.home, '.tool-versions')].filter((file) =>
    disk.exists(file),
  )
}

export function filesNamedIn(settings: string, user: User): string[] {
  return pathsNamedIn(settings, NAMES_A_FILE, user)
}

export function pathsNamedIn(file: string, keys: string, { home }: User): string[] {
  const lines = textOf(file).matchAll(new RegExp(String.raw`^[ \t]*(?:${keys})[ \t]*[=:][ \t]*"?([^"\r\n#;]+)`, 'gim'))
  return [...lines].map(([, value = '']) =>
    resolve(
      dirname(file),
      value.trim().replace(/^~(?=\/|$)/, () => home),
    ),
  )
}
