// Which words name a file. What its spelling leaves in doubt is for the disk to settle.
import { decodeAddress } from '../shared/decoding.ts'
import type { ActionArguments } from '../window/window.ts'

export type Place = ActionArguments['file.open']

/** One way to read some text as a file's name. `start` is where in the text that name begins. */
export interface Reading {
  start: number
  place: Place
}

/** Text that may name a file: surely, by its only reading, or else by the first reading that exists. */
export interface Mention {
  text: string
  readings: Reading[]
  sure: boolean
}

const MAX_PATH_CHARS = 300
const MAX_READINGS = 16
const POSITION = /(?::(\d+)(?::(\d+)|[-–]\d+)?|#L(\d+)(?:-L?\d+)?)$/
const PLAIN_PATH = /^(?:[A-Za-z]:[/\\])?[\p{L}\p{M}\p{N}_@~./\\-]*[\p{L}\p{M}\p{N}_-]\.\w+$/u
const USUAL_ENDING =
  /\.(c|cjs|cpp|cs|css|csv|docx?|gif|go|h|html|ipynb|java|jpe?g|js|json|jsx|kt|md|mjs|pdf|php|png|pptx?|py|rb|rs|sh|sql|svg|swift|toml|ts|tsx|txt|vue|xlsx?|xml|ya?ml)$/
const DOMAIN = /^[\w-]+(\.[\w-]+)+[/\\]/
const LIBRARY = /(^|\/)([A-Z]\w*|node|next|nuxt|vue|three|chart|d3)\.js$/
/** Looking at such a path makes Windows connect to the host that it names. */
const NETWORK_PATH = /^[/\\]{2}|^[/\\]\?\?/
/** After a slash, it takes the names that web frameworks give their routes: `[id]`, `(group)`, `$id` and `+page`. */
const WORD =
  /(?!\p{M})(?:(?<![A-Za-z])[A-Za-z]:(?=[/\\]))?(?:[\p{L}\p{M}\p{N}_@~./\\-]|(?<=\/)(?:\[{1,2}[\w.]{1,40}\]{1,2}|\([\w-]{1,40}\)(?=\/)|[$+]))+(?::\d+(?::\d+|[-–]\d+)?|#L\d+(?:-L?\d+)?)?/gu
/** A name up to its ending. Chinese may follow with no space. */
const NAME = /.*?[^./\\]\.[A-Za-z][A-Za-z\d]{0,9}(?![\w@~/\\-]|\.\w)(?:[:#].*)?/guy

function splitPosition(text: string): Place {
  const [position = '', line, column, anchor] = POSITION.exec(text) ?? []
  const number = (digits?: string): number | undefined => (digits ? Number(digits) : undefined)
  return { path: text.slice(0, text.length - position.length), line: number(line ?? anchor), column: number(column) }
}

function isPlainly({ path, line }: Place): boolean {
  return PLAIN_PATH.test(path) && USUAL_ENDING.test(path) && !DOMAIN.test(path) && (!!line || !LIBRARY.test(path))
}

/** The whole of a code span, such as `src/a.ts:12:5`, `a.ts#L12` or `周报 (1).docx`. */
export function mentionInCode(text: string): Mention | undefined {
  if (text.length > MAX_PATH_CHARS) return undefined
  const place = splitPosition(text)
  const { path } = place
  if (NETWORK_PATH.test(path) || /[\n*?"<>|=;]|..:/.test(path)) return undefined
  if (!/\.[A-Za-z]\w*$|[/\\][\w-]+$|^(\w+file|LICENSE)$/.test(path)) return undefined
  return { text, readings: [{ start: 0, place }], sure: isPlainly(place) }
}

/** Chinese has no spaces, so a name may begin at any of its characters, or right after one. */
function mentionInProse(text: string): Mention | undefined {
  const place = splitPosition(text)
  if (NETWORK_PATH.test(text) || /^(e\.g|i\.e|a\.m|p\.m)$/i.test(text)) return undefined
  const starts = [...place.path.matchAll(/(?<=\p{sc=Han})[^.]|(?<=\w)\p{sc=Han}/gu)].map(({ index }) => index)
  const readings = [0, ...starts.slice(-MAX_READINGS)]
    .map((start) => ({ start, place: { ...place, path: place.path.slice(start) } }))
    .filter((reading) => !NETWORK_PATH.test(reading.place.path))
  const located = place.line !== undefined || /^[^A-Z].*[/\\]|^[A-Z]:/.test(place.path)
  return { text, readings, sure: readings.length === 1 && located && isPlainly(place) }
}

/** Prose as its words and what may be paths, in order. */
export function splitMentions(text: string): (string | Mention)[] {
  const parts: (string | Mention)[] = []
  let copied = 0
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (word.length > MAX_PATH_CHARS || !word.includes('.')) continue
    for (const name of word.matchAll(NAME)) {
      const mention = mentionInProse(name[0])
      if (!mention) continue
      parts.push(text.slice(copied, index + name.index), mention)
      copied = index + name.index + name[0].length
    }
  }
  return [...parts, text.slice(copied)].filter(Boolean)
}

/** The file that the address of a link or an image names, if it is one of this machine's. */
export function placeOfAddress(address: string): Place | undefined {
  const local = address.replace(/^file:\/\/(?:\/(?=[a-z]:)|(?=\/))|^sandbox:/i, '')
  const place = splitPosition(local)
  const path = decodeAddress(place.path.replace(/[?#].*/, ''))
  return !path || NETWORK_PATH.test(path) || /^[a-z][\w+.-]+:/i.test(path) ? undefined : { ...place, path }
}
