import {
  cleanSecret,
  type Context,
  CREDENTIAL_NAME,
  type Credentials,
  type CredentialSource,
  type CredentialStore,
  type Disposer,
  type Host,
  type KeychainStatus,
  Registry,
  UsageError,
} from '#sdk'
import { PlainService } from '#sdk/shared'
import type { Keychain } from './keychain.ts'
import type { SecretStore } from './pieces.ts'

type Declaration = Parameters<Credentials['declare']>[0]

/** By kernel, so that these keys outlast a restart of the plugin. */
const keptUntilQuit = new WeakMap<Host, Map<string, string>>()

export class CredentialsService extends PlainService implements Credentials {
  private readonly env: Host['env']
  private readonly memory: Map<string, string>
  private readonly declarations = new Registry<Declaration>()
  /** A variable that was ever read as a secret stays one, whatever the settings say later. */
  private readonly used = new Set<string>()

  constructor(
    ctx: Context,
    private readonly store: SecretStore & Pick<Keychain, 'status'>,
  ) {
    super(ctx, 'credentials')
    this.env = ctx.host.env
    this.memory = keptUntilQuit.get(ctx.host) ?? new Map()
    keptUntilQuit.set(ctx.host, this.memory)
  }

  async get(name: string): Promise<string | undefined> {
    this.used.add(name)
    const found = await this.find(name)
    return found && cleanSecret(found.secret, name)
  }

  async sourceOf(name: string): Promise<CredentialSource | undefined> {
    return (await this.find(name))?.source
  }

  async set(name: string, pasted: string, store: CredentialStore = 'keychain'): Promise<void> {
    checkName(name)
    const secret = cleanSecret(pasted, name)
    if (store === 'memory') this.memory.set(name, secret)
    else {
      await this.store.set(name, secret)
      this.memory.delete(name)
    }
    this.ctx.emit('credentials/changed', name)
  }

  async remove(name: string): Promise<boolean> {
    checkName(name)
    const removed = [await this.store.remove(name), this.memory.delete(name)].includes(true)
    if (removed) this.ctx.emit('credentials/changed', name)
    return removed
  }

  keychain(): Promise<KeychainStatus> {
    return this.store.status()
  }

  declare(names: Declaration): Disposer {
    return this.declarations.add(this.ctx, names)
  }

  async secretNames(): Promise<Set<string>> {
    const declared = await Promise.all(this.declarations.all().map(async ({ item }) => [...(await item())]))
    return new Set([...this.used, ...declared.flat()])
  }

  private async find(name: string): Promise<{ source: CredentialSource; secret: string } | undefined> {
    const exported = Object.hasOwn(this.env, name) && this.env[name]?.trim()
    if (exported) return { source: 'environment', secret: exported }
    const remembered = this.memory.get(name)
    if (remembered) return { source: 'memory', secret: remembered }
    const stored = await this.store.get(name)
    return stored ? { source: 'keychain', secret: stored } : undefined
  }
}

function checkName(name: string): void {
  // What was given may be the key itself, so it is not repeated.
  if (!CREDENTIAL_NAME.test(name))
    throw new UsageError(
      'A key is named like an environment variable, such as DEEPSEEK_API_KEY: letters, digits and _.',
    )
}
