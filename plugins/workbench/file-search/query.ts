// What the user looks for, and how ripgrep is asked for it.
import { z } from 'zod'

export const MAX_HITS = 2000
const MAX_LINE_BYTES = 1_000_000
/** Put around each match, before its replacement, and for a line break in that. Unicode keeps them out of texts. */
export const [OPEN, CLOSE, THEN, BREAK] = ['\uFDD0', '\uFDD1', '\uFDD2', '\uFDD3']

export const Query = z.object({
  cwd: z.string(),
  text: z.string().min(1).max(1000),
  include: z.string(),
  matchCase: z.boolean(),
  wholeWord: z.boolean(),
  regex: z.boolean(),
  replacement: z.string().max(1000).optional(),
})
export type Query = z.infer<typeof Query>

const ESCAPES: Record<string, string> = { '\\n': BREAK, '\\t': '\t', '\\\\': '\\', '$&': '${0}' }

/** Ripgrep reads `$1st` as one name, and puts nothing for a group that the pattern lacks. Here those stay text. */
function templateOf({ text, regex, replacement = '' }: Query): string {
  if (!regex) return replacement.replaceAll('$', '$$$$')
  const groups = text.replaceAll(/\\.|\[(\\.|[^\]])*\]/g, '').match(/\((?!\?)|\(\?P?</g)?.length ?? 0
  return replacement.replaceAll(/\\[nt\\]|\$(?:[&$]|(\d)|[{<](\w+)[}>])?/g, (whole, digit?: string, named?: string) => {
    const group = digit ?? named
    if (group === undefined) return ESCAPES[whole] ?? '$$'
    return Number(group) <= groups || text.includes(`<${group}>`) ? `\${${group}}` : `$${whole}`
  })
}

export function flagsOf(query: Query): string[] {
  return [
    '--column',
    '--crlf',
    `--replace=${OPEN}\${0}${THEN}${templateOf(query)}${CLOSE}`,
    `--max-columns=${MAX_LINE_BYTES}`,
    '--max-columns-preview',
    ...(query.wholeWord ? ['--word-regexp'] : []),
  ]
}
