import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { BridleError, type Disposer, messageOf } from '#sdk'
import { createToken, digestOf } from '#sdk/node/sockets'

export interface Device {
  id: string
  name: string
  pairedAt: number
  seenAt: number
}

/** The token itself is only ever on the device. */
type Paired = Device & { digest: string }

/** The paired devices. They are in a file that no backup holds, so that a restore cannot undo a revocation. */
export class Devices {
  private readonly visits = new Set<{ id: string; expel(): void }>()

  constructor(
    private readonly file: string,
    private readonly changed: () => void,
  ) {}

  list(): (Device & { connected: boolean })[] {
    const connected = new Set([...this.visits].map(({ id }) => id))
    return this.read().map(({ digest: _, ...device }) => ({ ...device, connected: connected.has(device.id) }))
  }

  /** Returns the new device's token. */
  add(name: string): string {
    const token = createToken()
    const now = Date.now()
    this.write([...this.read(), { id: crypto.randomUUID(), name, pairedAt: now, seenAt: now, digest: digestOf(token) }])
    return token
  }

  /** Nothing if the token is no device's. Otherwise `expel` is called if the device is revoked before it leaves. */
  visit(token: string, expel: () => void): Disposer | undefined {
    const digest = digestOf(token)
    const id = this.read().find((device) => device.digest === digest)?.id
    if (!id) return undefined
    const visit = { id, expel }
    this.visits.add(visit)
    this.noteSeen(id)
    return () => {
      this.visits.delete(visit)
      this.noteSeen(id)
    }
  }

  revoke(id: string): void {
    this.write(this.read().filter((device) => device.id !== id))
    for (const visit of this.visits) if (visit.id === id) visit.expel()
  }

  private noteSeen(id: string): void {
    try {
      this.write(this.read().map((each) => (each.id === id ? { ...each, seenAt: Date.now() } : each)))
    } catch {
      // A full disk is when the user most needs to get in.
      this.changed()
    }
  }

  private read(): Paired[] {
    try {
      return existsSync(this.file) ? (JSON.parse(readFileSync(this.file, 'utf8')) as Paired[]) : []
    } catch (error) {
      throw new BridleError('DEVICES', `Cannot read ${this.file} (${messageOf(error)}). Delete it, and pair again.`)
    }
  }

  private write(devices: Paired[]): void {
    mkdirSync(dirname(this.file), { recursive: true })
    writeFileSync(`${this.file}.new`, JSON.stringify(devices), { mode: 0o600, flush: true })
    renameSync(`${this.file}.new`, this.file)
    this.changed()
  }
}
