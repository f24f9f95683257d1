import { randomInt } from 'node:crypto'
import type { Disposer, Pairing } from '#sdk'
import { isSameSecret } from '#sdk/node/sockets'

const CODE_DIGITS = 8
const CODE_LIFE_MS = 5 * 60_000
/** From all addresses together, so the chance of guessing a code is one in ten million. */
const MAX_WRONG_CODES = 10
const THROTTLE = { failures: 5, periodMs: 60_000 }

interface Offer {
  code: string
  expiresAt: number
  wrong: number
  end(this: void, outcome: Pairing): void
}

/** The one code that is on offer. A new one takes its place. */
export class PairingCodes {
  private offer?: Offer

  open(origins: string[], tell: (pairing: Pairing) => void): Disposer {
    this.offer?.end({ state: 'expired' })
    const code = String(randomInt(10 ** CODE_DIGITS)).padStart(CODE_DIGITS, '0')
    const expiresAt = Date.now() + CODE_LIFE_MS
    const end = (outcome: Pairing): void => {
      if (this.offer !== offer) return
      this.offer = undefined
      clearTimeout(timer)
      tell(outcome)
    }
    const offer = (this.offer = { code, expiresAt, wrong: 0, end })
    const timer = setTimeout(end, CODE_LIFE_MS, { state: 'expired' })
    tell({ state: 'waiting', code, expiresAt, links: origins.map((origin) => `${origin}/#pair=${code}`) })
    return () => end({ state: 'expired' })
  }

  /** Whether the code was right. It is then used up. */
  redeem(code: string, device: string): boolean {
    const { offer } = this
    if (!offer) return false
    // A timer stands still while the machine sleeps.
    const isLate = Date.now() > offer.expiresAt
    const isRight = !isLate && isSameSecret(code, offer.code)
    if (isRight) offer.end({ state: 'paired', device })
    else if (isLate || ++offer.wrong >= MAX_WRONG_CODES) offer.end({ state: 'expired' })
    return isRight
  }
}

/** Counts the recent failures of each address. */
export class Throttle {
  private failures: { address: string; time: number }[] = []

  holds(address: string): boolean {
    this.failures = this.failures.filter(({ time }) => Date.now() - time < THROTTLE.periodMs)
    return this.failures.filter((failure) => failure.address === address).length >= THROTTLE.failures
  }

  count(address: string): void {
    this.failures.push({ address, time: Date.now() })
  }
}
