// What the user wrote is never left to a summary. It is taken from the log each time, so it cannot wear away.
import { type Message, type SessionEvent, textOf } from '#sdk'
import { estimateText } from '#sdk/shared'
import { clip } from './plan.ts'

export const READER = 'user_message'

/** Shares of the room: for all messages together, and for them when the task itself needs more. */
const USUAL = 0.3
const MOST = 0.55

export interface Request {
  /** Its place among the session's requests, from 1. */
  number: number
  message: Message
  from: string
  /** How many turns had been opened by a message when it came. */
  task: number
}

/** The user's messages and answers, and the messages with which a plugin gave a task, oldest first. */
export function requestsIn(events: Iterable<SessionEvent>): Request[] {
  const requests: Request[] = []
  const questions = new Set<string>()
  let opener: string | undefined
  let task = 0
  const add = (message: Message, from: string): number =>
    requests.push({ number: requests.length + 1, message, from, task })

  for (const { type, data } of events) {
    if (type === 'turn/start') opener = data.messageId
    else if (type === 'tool/call' && data.name === 'ask_user_question') questions.add(data.callId)
    else if (type === 'tool/result' && questions.delete(data.callId)) add(data.message, 'the user, in answer to you')
    else if (type === 'user/message') {
      const { id, source } = data.message
      if (source.kind === 'user' && id === opener) task++
      if (source.kind === 'user') add(data.message, 'the user')
      else if (source.kind === 'plugin' && id === opener) add(data.message, `${source.plugin}, not the user`)
    }
  }
  return requests
}

function wordsOf({ number, message, from }: Request): string {
  const parts = message.content.map((block) => {
    if (block.type === 'image') return `(image ${block.attachment.name ?? ''})`
    return block.type === 'text' && block.fileName ? `(attached: ${block.fileName}; ${READER} has it)` : textOf([block])
  })
  return `[Message ${number}, from ${from}]\n${parts.join('\n')}`
}

/**
 * Quotes the requests that `tail` does not hold. Where they exceed their share of the room, those of the present task
 * and the first come before the others, of which the shortest are kept. Whatever is left out is named.
 */
export function quoteRequests(requests: Request[], tail: readonly Message[], room: number): string {
  const stillThere = new Set(tail.filter(({ source }) => source.kind !== 'tool').map(({ id }) => id))
  const entries = requests
    .filter(({ message }) => !stillThere.has(message.id))
    .map((request) => {
      const text = wordsOf(request)
      return { ...request, text, size: estimateText(text) }
    })
  const latest = requests.at(-1)
  const present = entries.filter(({ task, from }) => task === latest?.task && from.startsWith('the user'))
  const essential = new Set([...present, ...entries.filter(({ number }) => number === 1 || number === latest?.number)])

  const quoted = new Map<number, string>()
  let used = 0
  const shortestFirst = entries.toSorted((a, b) => a.size - b.size || b.number - a.number)
  for (const entry of new Set([...essential, ...shortestFirst])) {
    if (used + entry.size > room * (essential.has(entry) ? MOST : USUAL)) continue
    quoted.set(entry.number, entry.text)
    used += entry.size
  }

  const [task] = present
  if (task && !quoted.has(task.number) && used < room * USUAL)
    quoted.set(task.number, clip(task.text, room * USUAL - used, `too long to repeat; ${READER} has all of it`))
  const missing = entries.flatMap(({ number }) => (quoted.has(number) ? [] : number))
  return [
    quoted.size > 0 && 'The requests so far, word for word:',
    ...entries.map(({ number }) => quoted.get(number)),
    missing.length > 0 && `There is no room to repeat these messages: ${rangesOf(missing)}. ${READER} reads them.`,
  ]
    .filter(Boolean)
    .join('\n\n')
}

function rangesOf(numbers: number[]): string {
  const all = new Set(numbers)
  const ends = numbers.filter((number) => !all.has(number + 1))
  return numbers
    .filter((number) => !all.has(number - 1))
    .map((start, index) => (start === ends[index] ? start : `${start}-${ends[index]}`))
    .join(', ')
}
