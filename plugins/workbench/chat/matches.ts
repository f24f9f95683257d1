// Where some words occur in a conversation's rows, whether those are drawn or not.
import { typedTextOf } from '#sdk'
import { literalPattern } from '#sdk/shared'
import type { Row } from '#sdk/shared/rows'
import { outputOf } from '#sdk/ui'
import { objectOf, type ToolView, toolViewOf, verbOf } from './tool-views.ts'

export interface Match {
  rowKey: string
  /** Which of the row's matches it is, from 0. */
  nth: number
  /** It is in the part that shows only while the row is open. */
  folded: boolean
}

interface Part {
  text: string
  folded: boolean
}

const CODE = /(^ *(?:```|~~~)[^]*?^ *(?:```|~~~)|`[^`\n]+`)/m
const MARKS = /\*\*|~~|(?<![\w*])\*(?=[^\s*])|(?<=[^\s*])\*(?![\w*])|^#{1,6} /gm
const LINK = /!?\[([^\]\n]{0,500})\]\([^)\s]{0,2000}\)/g

/** Without case, and with any white space for a space. */
export function patternOf(query: string): RegExp | undefined {
  const words = query.split(/\s+/).filter(Boolean)
  return words.length > 0 ? new RegExp(words.map(literalPattern).join(String.raw`\s+`), 'gi') : undefined
}

/** As it reads once drawn, so that a phrase is found across emphasis, code and links. */
function asRead(markdown: string): string {
  return markdown
    .split(CODE)
    .map((part, index) =>
      index % 2 === 0 ? part.replaceAll(LINK, '$1').replaceAll(MARKS, '') : part.replace(/^`([^`]+)`$/, '$1'),
    )
    .join('')
}

/** In the order in which they are drawn. */
function partsOf(row: Row, views: readonly ToolView[]): Part[] {
  switch (row.kind) {
    case 'user': {
      const names = row.message.content.flatMap((block) => (block.type === 'text' && block.fileName) || [])
      return [{ text: [...names, typedTextOf(row.message)].join('\n'), folded: true }]
    }
    case 'answer':
      return [
        { text: asRead(row.reasoning), folded: true },
        { text: asRead(row.text), folded: false },
      ]
    case 'call': {
      const { call } = row
      const tool = toolViewOf(views, call)
      const { patch } = call.result?.meta ?? {}
      const output = typeof patch === 'string' ? patch.slice(patch.indexOf('@@')) : outputOf(call)
      const object = objectOf(tool, call)
      const written = Object.values(call.args).filter((value) => typeof value === 'string')
      const shown = `${verbOf(tool, call)} ${object}`
      const others = patch ? [] : written.filter((value) => !shown.includes(value) && !value.endsWith(object || '\0'))
      return [
        { text: shown, folded: false },
        { text: [...others, output].join('\n'), folded: true },
      ]
    }
    case 'ending':
      return row.reason.kind === 'error' ? [{ text: row.reason.error.message, folded: false }] : []
    case 'event':
      return []
  }
}

/** Gives the matches of any rows. A row that has not changed is searched once. */
export function createMatcher(pattern: RegExp, views: readonly ToolView[]): (rows: readonly Row[]) => Match[] {
  const known = new WeakMap<Row, Match[]>()
  function matchesIn(row: Row): Match[] {
    const found = partsOf(row, views).flatMap(({ text, folded }) => (text.match(pattern) ?? []).map(() => folded))
    return found.map((folded, nth) => ({ rowKey: row.key, nth, folded }))
  }
  return (rows) =>
    rows.flatMap((row) => {
      if (!known.has(row)) known.set(row, matchesIn(row))
      return known.get(row)!
    })
}
