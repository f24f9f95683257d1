import { BridleError, type KeychainStatus, messageOf } from '#sdk'
import { within } from '#sdk/shared'
import type { SecretStore } from './pieces.ts'
import { abandonOnExit } from './stuck-calls.ts'

const SERVICE = 'Bridle'
/** No secret has this name, so looking it up touches the service without unlocking anything. */
const PROBE = 'availability probe'
/** A failed probe stands this long, so that a hung service does not hold up each lookup in turn. */
const RECHECK_MS = 30_000

type Keytar = typeof import('@github/keytar')

export interface KeychainTimeouts {
  probeSeconds: number
  /** Long enough for a person to answer the system's unlock dialog. */
  unlockSeconds: number
}

/** The OS keychain. Nothing is loaded until it is first used, because loading fails without libsecret. */
export class Keychain implements SecretStore {
  private opening?: Promise<Keytar>
  private recheckAt = Infinity
  /** Shared until it is answered, or a hung service would take all of Node's worker threads, one for each probe. */
  private probing?: Promise<unknown>

  constructor(private readonly timeouts: KeychainTimeouts) {}

  status(): Promise<KeychainStatus> {
    return this.open().then(
      () => ({ available: true }),
      (error: unknown) => ({ available: false, reason: messageOf(error) }),
    )
  }

  /** A machine without a keychain has nothing in it. One that is there but fails is an error. */
  async get(name: string): Promise<string | undefined> {
    if (!(await this.status()).available) return undefined
    return (await this.use((keytar) => keytar.getPassword(SERVICE, name))) ?? undefined
  }

  set(name: string, secret: string): Promise<void> {
    return this.use((keytar) => keytar.setPassword(SERVICE, name, secret))
  }

  async remove(name: string): Promise<boolean> {
    return (await this.status()).available && this.use((keytar) => keytar.deletePassword(SERVICE, name))
  }

  private async use<Result>(action: (keytar: Keytar) => Promise<Result>): Promise<Result> {
    const keytar = await this.open()
    return inTime(this.timeouts.unlockSeconds, abandonOnExit(action(keytar))).catch((error: unknown) => {
      throw unusable(error, 'Unlock it and try again, or put the key in an environment variable.')
    })
  }

  private open(): Promise<Keytar> {
    if (this.opening && Date.now() < this.recheckAt) return this.opening
    this.recheckAt = Infinity
    this.opening = this.probe()
    this.opening.catch(() => (this.recheckAt = Date.now() + RECHECK_MS))
    return this.opening
  }

  private async probe(): Promise<Keytar> {
    const { default: keytar } = await import('@github/keytar').catch(() => {
      throw unusable('its library did not load', remedy('Install libsecret (on Debian and Ubuntu, libsecret-1-0)'))
    })
    this.probing ??= abandonOnExit(keytar.getPassword(SERVICE, PROBE)).finally(() => (this.probing = undefined))
    await inTime(this.timeouts.probeSeconds, this.probing).catch((error: unknown) => {
      throw unusable(error, remedy('Start a secret service such as GNOME Keyring or KWallet'))
    })
    return keytar
  }
}

function remedy(onLinux: string): string {
  return `${process.platform === 'linux' ? onLinux : 'Unlock it'}, or put the key in an environment variable.`
}

function unusable(cause: unknown, advice: string): BridleError {
  return new BridleError('NO_KEYCHAIN', `The OS keychain cannot be used (${messageOf(cause)}). ${advice}`)
}

function inTime<Result>(seconds: number, work: Promise<Result>): Promise<Result> {
  return within(seconds * 1000, work, () => new Error(`no answer in ${seconds} s`))
}
