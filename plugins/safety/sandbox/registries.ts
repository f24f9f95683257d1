import { textOf } from './small-files.ts'
import { packageSettingsOf } from './tool-settings.ts'
import type { User } from './user.ts'

const PUBLIC = `registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com nodejs.org pypi.org files.pythonhosted.org
  index.crates.io static.crates.io proxy.golang.org sum.golang.org repo.maven.apache.org repo1.maven.org
  plugins.gradle.org plugins-artifacts.gradle.org`.split(/\s+/)

/** Where a mirror sends its downloads. */
const REDIRECTS: Partial<Record<string, string[]>> = { 'registry.npmmirror.com': ['cdn.npmmirror.com'] }

const VARIABLES =
  /^(npm_config_\w*(registry|mirror|disturl)|pnpm_config_registry|COREPACK_NPM_REGISTRY|YARN_(REGISTRY|NPM_REGISTRY_SERVER)|BUN_CONFIG_REGISTRY|PIP_(EXTRA_)?INDEX_URL|UV_\w*(INDEX|INDEX_URL|MIRROR)|GOPROXY|GOSUMDB|CARGO_REGISTRIES_\w+_INDEX|MVNW_REPOURL|ELECTRON_MIRROR)$/i

const ADDRESS = /https?:\/\/[^\s"'<>,|)]+/g
/** Comments, XML namespaces, proxies, and the home page that `npm init` gives a package. */
const NO_REGISTRY =
  /<!--[^]*?-->|<(settings|toolchains)\b[^>]*>|\/\*[^]*?\*\/|(^|\s)(#|;|\/\/).*$|^\s*((https?[-_]?)?proxy|init[-.]|systemProp\.).*$/gim

/** From the user's own settings alone: a workspace's files could name any host. */
export function registriesOf(user: User): string[] {
  const inFiles = packageSettingsOf(user).map((file) => textOf(file).replaceAll(NO_REGISTRY, ''))
  const inVariables = Object.entries(user.env).flatMap(([name, value = '']) => (VARIABLES.test(name) ? [value] : []))
  const addresses = [...inFiles, ...inVariables].flatMap((text) => text.match(ADDRESS) ?? [])
  const named = addresses.filter((address) => URL.canParse(address)).map((address) => new URL(address).host)
  // Maven's own settings block plain HTTP with a mirror at this address, which would lead to this machine.
  const mirrors = named.filter((host) => !host.startsWith('0.0.0.0'))
  return [...new Set([...mirrors.flatMap((host) => [host, ...(REDIRECTS[host] ?? [])]), ...PUBLIC])]
}

/** Those on this machine, such as Verdaccio or devpi, that have a port of their own. */
export function localMirrorsOf(user: User): URL[] {
  return registriesOf(user)
    .filter((host) => /^(localhost|127\.0\.0\.1|\[::1\]):/.test(host))
    .map((host) => new URL(`http://${host}`))
}
