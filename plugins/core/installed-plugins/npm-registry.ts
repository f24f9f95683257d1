import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { parse } from 'ini'
import { maxSatisfying, satisfies } from 'semver'
import { z } from 'zod'
import { BridleError, type Host, messageOf, UsageError } from '#sdk'
import { parseJson } from '#sdk/shared'
import { readAtMost } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { Budget } from './budget.ts'

const DEFAULT_REGISTRY = 'https://registry.npmjs.org/'

const Release = z.object({
  version: z.string(),
  dist: z.object({ tarball: z.url(), integrity: z.string().optional(), shasum: z.string().optional() }),
})
const Packument = z.object({
  'dist-tags': z.record(z.string(), z.string()).default({}),
  versions: z.record(z.string(), z.unknown()).default({}),
})
export type Release = z.infer<typeof Release>

/** An address without the password or token that it may hold. */
export function withoutSecrets(address: string): string {
  return address.replace(/^((?:git\+)?https?:\/\/)[^/]*@/, '$1')
}

/** The registry that the user's npm would ask, with its scopes and tokens. It only ever downloads. */
export class NpmRegistry {
  private readonly packuments = new Map<string, Promise<z.infer<typeof Packument>>>()

  private constructor(
    private readonly settings: Map<string, string>,
    private readonly signal: AbortSignal,
  ) {}

  /** A project's own .npmrc is not read: a plugin must not choose where the user's tokens go. */
  static async of(env: Host['env'], signal: AbortSignal): Promise<NpmRegistry> {
    const fromEnv = new Map(
      Object.entries(env).flatMap(([name, value]) =>
        /^npm_config_/i.test(name) && value ? [[name.slice('npm_config_'.length).toLowerCase(), value] as const] : [],
      ),
    )
    const file = fromEnv.get('userconfig') ?? join(env.HOME ?? homedir(), '.npmrc')
    const fromFile = Object.entries(parse(await readFile(file, 'utf8').catch(() => ''))).map(
      ([key, value]) => [key, String(value).replaceAll(/\$\{(\w+)\??\}/g, (_all, name) => env[name] ?? '')] as const,
    )
    return new NpmRegistry(new Map([...fromFile, ...fromEnv]), signal)
  }

  /** `wanted` is a version, a range or a tag. */
  async resolve(name: string, wanted: string): Promise<Release> {
    if (!this.packuments.has(name)) this.packuments.set(name, this.packumentOf(name))
    const { 'dist-tags': tags, versions } = await this.packuments.get(name)!
    const latest = tags.latest && (wanted === '*' || satisfies(tags.latest, wanted)) ? tags.latest : undefined
    const version = tags[wanted] ?? latest ?? maxSatisfying(Object.keys(versions), wanted)
    const release = Release.safeParse(version && versions[version])
    if (!release.success && /^[a-z][\w-]+$/i.test(wanted))
      throw new UsageError(
        `There is no marketplace "${wanted}", nor such a version of the npm package ${name}. Add the marketplace first, by its repository.`,
      )
    if (!release.success) throw new UsageError(`The npm package ${name} has no version that matches "${wanted}".`)
    return release.data
  }

  async tarballOf({ dist: { tarball, integrity, shasum } }: Release): Promise<Buffer> {
    const bytes = await this.download(tarball)
    const sums = [...(integrity ?? '').matchAll(/(sha(?:1|256|384|512))-([\w+/=]+)/g)]
    const sound =
      sums.length > 0
        ? sums.some(([, algorithm, sum]) => createHash(algorithm!).update(bytes).digest('base64') === sum)
        : !shasum || createHash('sha1').update(bytes).digest('hex') === shasum
    if (!sound) throw new BridleError('INTEGRITY', `${withoutSecrets(tarball)} does not match the registry's checksum.`)
    return bytes
  }

  async download(address: string, accept = '*/*'): Promise<Buffer> {
    const url = withoutSecrets(address)
    const authorization = this.authorizationFor(new URL(address))
    const headers = { accept, ...(authorization && { authorization }) }
    const response = await fetch(url, { headers, signal: this.signal }).catch((error: Error) => {
      throw new BridleError('DOWNLOAD', `Cannot reach ${url} (${messageOf(error.cause ?? error)}).`)
    })
    if (response.status === 404) throw new UsageError(`There is nothing at ${url}. Check the name.`)
    if (!response.ok || !response.body) throw new BridleError('DOWNLOAD', `${url} answered ${response.status}.`)
    return readAtMost(response.body, Budget.maxBytes, () => Budget.tooLarge())
  }

  private async packumentOf(name: string): Promise<z.infer<typeof Packument>> {
    const scoped = name.startsWith('@') ? this.settings.get(`${name.split('/')[0]}:registry`) : undefined
    const registry = scoped ?? this.settings.get('registry') ?? DEFAULT_REGISTRY
    const url = `${registry.replace(/\/+$/, '')}/${name.replace('/', '%2f')}`
    const body = await this.download(url, 'application/vnd.npm.install-v1+json, application/json;q=0.8')
    const { data } = Packument.safeParse(parseJson(body.toString()))
    if (!data) throw new BridleError('DOWNLOAD', `${withoutSecrets(url)} did not answer as an npm registry does.`)
    return data
  }

  private authorizationFor({ host, pathname, username, password }: URL): string | undefined {
    if (username) return `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}`
    for (const parts = pathname.split('/'); parts.pop() !== undefined && parts.length > 0;) {
      const prefix = `//${host}${parts.join('/')}/:`
      const [token, basic] = [this.settings.get(`${prefix}_authToken`), this.settings.get(`${prefix}_auth`)]
      if (token || basic) return token ? `Bearer ${token}` : `Basic ${basic}`
    }
    return undefined
  }
}
