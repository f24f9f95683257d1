import { type JsonObject, type Message, textOf, toolCallsOf } from '#sdk'
import type { Translator } from '#sdk/shared/translator'

export interface Call {
  name: string
  args: JsonObject
}

/** One answer of the script. */
export interface Beat {
  text: string
  calls: Call[]
}

/** The result of a beat's last call. */
export interface Outcome {
  isError: boolean
  text: string
}

/** Yields the beats that call tools, and returns its last words. */
export type Scene = Generator<Beat, string, Outcome>

export const say = (...paragraphs: string[]): string => paragraphs.join('\n\n')
export const quote = (text: string): string => text.trim().slice(0, 600).replace(/^/gm, '    ')

/** Plays a scene against what was said in it so far. Nothing if it is over. */
export function replay(
  scene: Scene,
  messages: readonly Message[],
  translate: Translator['translate'],
): Beat | undefined {
  const results = messages.flatMap(({ content }) => content.filter((block) => block.type === 'tool-result'))
  let beat = scene.next()
  for (const answer of messages.filter(({ role }) => role === 'assistant')) {
    if (beat.done) return undefined
    const result = results.find(({ toolCallId }) => toolCallId === toolCallsOf(answer).at(-1)?.id)
    const text = textOf(result?.content ?? [])
    // A beat that was stopped half-way is played again.
    if (!result || (result.isError && text.startsWith('The call was cancelled'))) continue
    beat = scene.next({ isError: result.isError, text: result.isError ? translate(text) : text })
  }
  return beat.done ? { text: beat.value, calls: [] } : beat.value
}
