// What the kernel and a plugin host say to each other, a line at a time: `<verb> <guest> <JSON>`.
import { MAX_BRIDGE_CHARS } from './bridge.ts'
import type { GuestOptions } from '../features/isolates.ts'

/** The host says only `post` and `stop`. */
export type HostVerb = 'start' | 'post' | 'answer' | 'stop'

export interface GuestStart extends Pick<GuestOptions, 'scripts' | 'memoryMb' | 'spinMs'> {
  engine: 'quickjs' | 'node'
}

export function hostLine(verb: HostVerb, guest: number, json: string): string {
  return `${verb} ${guest} ${json}`
}

export function parseHostLine(line: string): [verb: HostVerb, guest: number, json: string] {
  const [head, verb, guest] = /^(start|post|answer|stop) (\d+) /.exec(line) ?? []
  if (!head) throw new Error('It wrote something that is no message.')
  return [verb as HostVerb, Number(guest), line.slice(head.length)]
}

/** Cuts text into lines at `\n` alone, since JSON may hold the other line separators. */
export function splitLines(receive: (line: string) => void): (piece: string) => void {
  let rest = ''
  return (piece) => {
    const lines = piece.split('\n')
    lines[0] = rest + lines[0]
    rest = lines.pop()!
    if (rest.length > 2 * MAX_BRIDGE_CHARS) throw new Error(FLOODED)
    lines.forEach(receive)
  }
}

const BURST = { messages: 20_000, characters: 2 * MAX_BRIDGE_CHARS }
const REFILL_MS = 2000

export const FLOODED = 'It flooded the bridge.'

/** A test of whether a guest may still send this text. Its allowance fills up again in two seconds. */
export function createFloodGate(): (text: string) => boolean {
  let allowance = 1
  let last = Date.now()
  return ({ length }) => {
    const now = Date.now()
    const cost = Math.max(1 / BURST.messages, length / BURST.characters)
    allowance = Math.min(1, allowance + Math.max(now - last, 0) / REFILL_MS) - cost
    last = now
    return allowance >= 0 && length <= MAX_BRIDGE_CHARS
  }
}
