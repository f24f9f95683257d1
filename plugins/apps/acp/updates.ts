import type { SessionUpdate, ToolCall, ToolCallContent, ToolCallStatus, ToolKind } from '@agentclientprotocol/sdk'
import { type Message, textOf } from '#sdk'
import {
  describeEnding,
  hunksOf,
  type Link,
  noticeOf,
  outputOf,
  patchOfCall,
  pathOf,
  subjectOf,
  translateNotes,
} from '#sdk/front-end'
import { resolve } from '#sdk/node/paths'
import type { AnswerRow, CallView, Row } from '#sdk/shared/rows'

const MAX_OUTPUT_CHARS = 20_000

const KINDS: Record<string, ToolKind> = {
  read: 'read',
  write: 'edit',
  edit: 'edit',
  str_replace_editor: 'edit',
  view_document: 'read',
  write_document: 'edit',
  edit_document: 'edit',
  glob: 'search',
  grep: 'search',
  recall: 'search',
  web_search: 'search',
  web_fetch: 'fetch',
  bash: 'execute',
  run_code: 'execute',
  todo_write: 'think',
  submit_plan: 'switch_mode',
}

const STATUSES: Record<CallView['state'], ToolCallStatus> = {
  pending: 'pending',
  asking: 'pending',
  running: 'in_progress',
  done: 'completed',
  failed: 'failed',
  denied: 'failed',
  interrupted: 'failed',
}

export function markdown(text: string): ToolCallContent {
  return { type: 'content', content: { type: 'text', text } }
}

/** In a fence that the text cannot close, so that an editor draws none of it as Markdown. */
export function verbatim(text: string): ToolCallContent {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2)
  const fence = '`'.repeat(longest + 1)
  return markdown(`${fence}\n${text}\n${fence}`)
}

/** One diff for each hunk: the log has the patch, not the whole file. */
export function diffsOf(path: string, patch: string): ToolCallContent[] {
  return hunksOf(patch).flatMap((lines): ToolCallContent[] => {
    const side = (sign: string): string =>
      lines.flatMap((line) => (line[0] === ' ' || line[0] === sign ? `${line.slice(1)}\n` : [])).join('')
    const remarks = lines.filter((line) => line.startsWith('\\') && !line.includes('No newline'))
    return [
      { type: 'diff', path, oldText: side('-') || null, newText: side('+') },
      ...remarks.map(translateNotes).map(verbatim),
    ]
  })
}

export function headingOf(call: Pick<CallView, 'callId' | 'name' | 'args'>, cwd: string): ToolCall {
  const path = pathOf(call)
  return {
    toolCallId: call.callId,
    title: `${call.name} ${subjectOf(call)}`.trim(),
    kind: Object.hasOwn(KINDS, call.name) ? KINDS[call.name] : 'other',
    locations: path === undefined ? [] : [{ path: resolve(cwd, path) }],
    rawInput: call.args,
  }
}

function contentOf(call: CallView, cwd: string): ToolCallContent[] | undefined {
  const [patch, path] = [patchOfCall(call), pathOf(call)]
  if (patch && path) return diffsOf(resolve(cwd, path), patch)
  const output = outputOf(call)
  if (!output) return undefined
  return [verbatim(output.length > MAX_OUTPUT_CHARS ? `…${output.slice(-MAX_OUTPUT_CHARS).toWellFormed()}` : output)]
}

export function said(text: string): SessionUpdate {
  return { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: `\n\n${text}\n\n` } }
}

function answerUpdates(row: AnswerRow, before: AnswerRow | undefined): SessionUpdate[] {
  const parts = [
    ['agent_thought_chunk', row.reasoning, before?.reasoning ?? ''],
    ['agent_message_chunk', row.text, before?.text ?? ''],
  ] as const
  return parts.flatMap(([sessionUpdate, whole, sent]) => {
    const text = unsent(whole, sent)
    return text ? { sessionUpdate, content: { type: 'text', text } } : []
  })
}

/** Sent text cannot be taken back, so an answer that starts anew follows it. A finished one differs from its stream in spacing alone. */
function unsent(whole: string, sent: string): string {
  if (whole.startsWith(sent)) return whole.slice(sent.length)
  const squeezed = (text: string): string => text.replaceAll(/\s/g, '')
  return whole && squeezed(whole) !== squeezed(sent) ? `\n\n${whole}` : ''
}

function userUpdates({ content }: Message): SessionUpdate[] {
  return content.flatMap((block) => {
    if (block.type !== 'text' && block.type !== 'image') return []
    const attached = block.type === 'image' ? (block.attachment.name ?? 'image') : block.fileName
    const text = attached === undefined ? textOf([block]) : ` [${attached}]`
    return { sessionUpdate: 'user_message_chunk', content: { type: 'text', text } }
  })
}

/** What an editor must be told to get from one state of a row to the next. */
export function updatesOf(row: Row, before: Row | undefined, cwd: string, { events }: Link): SessionUpdate[] {
  switch (row.kind) {
    case 'user':
      return userUpdates(row.message)
    case 'answer':
      return answerUpdates(row, before as AnswerRow | undefined)
    case 'call': {
      const state = { status: STATUSES[row.call.state], content: contentOf(row.call, cwd) }
      return before
        ? [{ sessionUpdate: 'tool_call_update', toolCallId: row.call.callId, ...state }]
        : [{ sessionUpdate: 'tool_call', ...headingOf(row.call, cwd), ...state }]
    }
    case 'ending':
      return row.reason.kind === 'aborted' ? [] : [said(describeEnding(row.reason))]
    case 'event': {
      const notice = noticeOf(events, row.event)
      return notice ? [said(notice)] : []
    }
  }
}
