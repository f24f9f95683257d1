export interface ScriptedCall {
  name: string
  /** A string is sent as it is, so it need not be JSON. */
  args: object | string
  /** The provider's id for the call. By default, one that this server has not used before. */
  id?: string
}

export interface ScriptedUsage {
  /** Input that was not read from the cache. */
  inputTokens?: number
  outputTokens?: number
  cacheReadTokens?: number
}

/** An answer with nothing left to default. Text comes in the pieces that are streamed. */
export interface Answer {
  id: string
  model: string
  reasoning: string[]
  text: string[]
  calls: { id: string; name: string; args: string }[]
  usage: Required<ScriptedUsage>
  cutOff: boolean
}

/** An answer as server-sent events: those up to the end of its text, its calls, and those that finish it. */
export interface Frames {
  text: string[]
  calls: string[]
  finish: string[]
}

export function frame(data: object): string {
  return `data: ${JSON.stringify(data)}\n\n`
}

export function namedFrame(type: string, data: object = {}): string {
  return `event: ${type}\n${frame({ type, ...data })}`
}

/** Arguments arrive in pieces that are not JSON by themselves. */
export function halves(text: string): string[] {
  const characters = Array.from(text)
  const middle = characters.length >> 1
  return [characters.slice(0, middle).join(''), characters.slice(middle).join('')]
}
