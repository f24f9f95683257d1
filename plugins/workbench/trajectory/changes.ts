import { isDeepStrictEqual } from 'node:util'
import { createPatch } from 'diff'
import type { Message, ModelRequest, ToolSchema } from '#sdk'
import type { RequestChanges } from './contract.ts'

const ROUTE_FIELDS = ['provider', 'model', 'reasoningEffort', 'temperature', 'maxTokens'] as const
const SHOWN_MESSAGES = 20
const MAX_EDITED_LINES = 2000

export function changesBetween(before: ModelRequest, after: ModelRequest): RequestChanges {
  const fields = ROUTE_FIELDS.filter((name) => before[name] !== after[name]).map((name) => ({
    name,
    before: String(before[name] ?? '—'),
    after: String(after[name] ?? '—'),
  }))
  const tools = compare(before.tools, after.tools, ({ name }) => name)
  const messages = compare(before.messages, after.messages, ({ id }) => id)
  // A summary has a new id, and stands before messages that were already there.
  const added = new Set(messages.added)
  const lastKept = after.messages.findLastIndex((message) => !added.has(message))
  const summaries =
    messages.removed.length > 0
      ? after.messages.slice(0, Math.max(lastKept, 1)).filter((each) => added.delete(each))
      : []

  return {
    fields,
    systemPatch: before.system === after.system ? undefined : patchOf(before.system, after.system),
    tools: { added: names(tools.added), removed: names(tools.removed), changed: names(tools.changed) },
    messages: {
      appended: sample([...added]),
      replaced: sample([...summaries, ...messages.changed]),
      removed: sample(messages.removed),
    },
  }
}

function compare<Item>(
  before: readonly Item[],
  after: readonly Item[],
  keyOf: (item: Item) => string,
): Record<'added' | 'removed' | 'changed', Item[]> {
  const old = new Map(before.map((item) => [keyOf(item), item]))
  const kept = new Set(after.map(keyOf))
  return {
    added: after.filter((item) => !old.has(keyOf(item))),
    removed: before.filter((item) => !kept.has(keyOf(item))),
    changed: after.filter((item) => old.has(keyOf(item)) && !isDeepStrictEqual(old.get(keyOf(item)), item)),
  }
}

function patchOf(before: string, after: string): string {
  const options = { context: 2, maxEditLength: MAX_EDITED_LINES }
  return (
    createPatch('system', `${before}\n`, `${after}\n`, '', '', options) ?? `\\ Over ${MAX_EDITED_LINES} lines changed.`
  )
}

function names(tools: ToolSchema[]): string[] {
  return tools.map(({ name }) => name)
}

function sample(messages: Message[]): { count: number; shown: Message[] } {
  return { count: messages.length, shown: messages.slice(-SHOWN_MESSAGES) }
}
