import { BridleError, messageOf } from '#sdk'
import { within } from '#sdk/shared'
import { Connection } from './connection.ts'
import { type Survey, survey } from './survey.ts'
import type { Transport } from './transport.ts'

/** For all of a login: a jump host, a proxy command or a profile can each hang past ssh's own limit. */
const LOGIN_TIMEOUT_MS = 30_000

export interface LinkStatus {
  /** `idle` until something needs it. */
  state: 'idle' | 'connecting' | 'connected' | 'down'
  /** Why it is down, with the remedy. */
  problem?: string
}

export interface Linked extends Survey {
  connection: Connection
}

/** The way to one machine. It connects when it is needed, and again after a drop. It never repeats a request. */
export class Link {
  status: LinkStatus = { state: 'idle' }
  /** How often it has dropped. */
  drops = 0
  private current?: { connection: Connection; ready: Promise<Linked> }
  private ended = false

  constructor(
    readonly origin: string,
    private readonly openTransport: () => Transport,
    private readonly onChange: (status: LinkStatus, found?: Survey) => void,
  ) {}

  async connect(): Promise<Linked> {
    if (this.ended) throw new BridleError('LINK_CLOSED', `The link to ${this.origin} is closed: Bridle is stopping.`)
    if (!this.current) {
      const connection = new Connection(this.origin, this.openTransport())
      this.current = { connection, ready: this.greet(connection) }
      this.report({ state: 'connecting' })
    }
    return this.current.ready
  }

  async run(script: string | Buffer): Promise<Buffer> {
    return (await this.connect()).connection.run(script)
  }

  async end(): Promise<void> {
    this.ended = true
    await this.current?.connection.close()
  }

  private async greet(connection: Connection): Promise<Linked> {
    const silence = `no answer in ${LOGIN_TIMEOUT_MS / 1000} seconds`
    try {
      const found = await within(LOGIN_TIMEOUT_MS, survey(connection), () => connection.transport.failure(silence))
      void connection.closed.then(() => {
        this.drops++
        this.giveUp()
      })
      this.report({ state: 'connected' }, found)
      return { ...found, connection }
    } catch (error) {
      await connection.close()
      this.giveUp(messageOf(error))
      throw error
    }
  }

  private giveUp(problem?: string): void {
    this.current = undefined
    this.report({ state: 'down', problem })
  }

  private report(status: LinkStatus, found?: Survey): void {
    this.status = status
    if (!this.ended) this.onChange(status, found)
  }
}
