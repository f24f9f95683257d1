import { truncateToWidth, visibleWidth } from '@earendil-works/pi-tui'
import { type Message, textOf, type TurnEndReason } from '#sdk'
import { hunksOf, type Link, noticeOf, outputOf, patchOfCall, subjectOf } from '#sdk/front-end'
import type { AnswerRow, CallView, Row } from '#sdk/shared/rows'
import { translate } from '#sdk/shared/labels'
import { t } from './messages.ts'
import { accent, bold, diffLines, dim, green, hanging, inert, markdownLines, inertLine, red, yellow } from './style.ts'

/** A line that only this terminal shows. */
export interface Remark {
  kind: 'remark'
  /** Painted already. */
  text: string
}

type Entry = Row | Remark

const DETAIL_LINES = 40
const LIVE_LINES = 3

const MARKS: Record<CallView['state'], string> = {
  pending: dim('○'),
  asking: yellow('?'),
  running: accent('●'),
  done: green('✓'),
  failed: red('✗'),
  denied: yellow('⊘'),
  interrupted: yellow('⊘'),
}

/** Draws the conversation. An entry that has not changed is not drawn again. */
export function createTranscript(width: number, detailed: boolean, link: Link): (entries: Entry[]) => string[] {
  const drawn = new WeakMap<Entry, string[]>()
  return (entries) =>
    entries.flatMap((entry, index) => {
      const lines = drawn.get(entry) ?? linesOf(entry, width, detailed, link)
      drawn.set(entry, lines)
      const joinsCalls = entry.kind === 'call' && entries[index - 1]?.kind === 'call'
      return joinsCalls || lines.length === 0 ? lines : ['', ...lines]
    })
}

function linesOf(entry: Entry, width: number, detailed: boolean, { events }: Link): string[] {
  switch (entry.kind) {
    case 'remark':
      return hanging('', entry.text, width)
    case 'user':
      return typed(wordsOf(entry.message), width)
    case 'answer':
      return answerLines(entry, width, detailed)
    case 'call': {
      const indent = entry.nested ? '  ' : ''
      return callLines(entry.call, width - indent.length, detailed).map((line) => indent + line)
    }
    case 'ending':
      return hanging('', (entry.reason.kind === 'error' ? red : yellow)(inert(endingOf(entry.reason))), width)
    case 'event': {
      const { event } = entry
      if (event.type === 'command/start') return typed(`/${event.data.name} ${event.data.input}`, width)
      const notice = noticeOf(events, event)
      const paint = event.type === 'command/end' && event.data.kind === 'error' ? red : dim
      return notice ? hanging('', paint(inert(notice)), width) : []
    }
  }
}

export function wordsOf({ content }: Message): string {
  const parts = content.map((block) => {
    if (block.type === 'image') return `[${block.attachment.name ?? block.attachment.mediaType}]`
    return block.type === 'text' && block.fileName ? `[${block.fileName}]` : textOf([block])
  })
  return parts.join('\n')
}

function typed(text: string, width: number): string[] {
  return hanging(accent('› '), bold(inert(text)), width)
}

function answerLines({ reasoning, text, state }: AnswerRow, width: number, detailed: boolean): string[] {
  const answer = text.trim() ? markdownLines(text, width) : []
  if (!reasoning.trim()) return answer
  const summary = t(state === 'streaming' && !text ? 'isThinking' : 'thought')
  return [...hanging(dim('∴ '), dim(detailed ? inert(reasoning.trim()) : summary), width), ...answer]
}

function callLines(call: CallView, width: number, detailed: boolean): string[] {
  const facts = factsOf(call)
  const heading = `${MARKS[call.state]} ${inertLine(call.name)} ${dim(inertLine(subjectOf(call)))}`
  const line = truncateToWidth(heading, Math.max(8, width - visibleWidth(facts)), '…') + facts
  return [line, ...detailsOf(call, width - 2, detailed).map((detail) => `  ${detail}`)]
}

function factsOf(call: CallView): string {
  const { state, durationMs = 0 } = call
  const changed = hunksOf(patchOfCall(call) ?? '').flat()
  const count = (sign: string): string => sign + changed.filter((line) => line.startsWith(sign)).length
  const facts = [
    changed.length > 0 && `${green(count('+'))} ${red(count('-'))}`,
    (state === 'denied' || state === 'interrupted') && yellow(t(state)),
    durationMs >= 1000 && dim(`${(durationMs / 1000).toFixed(1)}s`),
  ]
  return facts.flatMap((fact) => (fact ? ` ${fact}` : [])).join('')
}

function detailsOf(call: CallView, width: number, detailed: boolean): string[] {
  const patch = patchOfCall(call)
  if (detailed && patch) return diffLines(patch, width)
  const output = outputOf(call).trim()
  if (!output) return []
  const lines = output.split(/\r\n?|\n/)
  const fitted = (line: string): string => dim(truncateToWidth(inert(line.slice(0, width * 4)), width, '…'))
  if (call.state === 'running') return lines.slice(-LIVE_LINES).map(fitted)
  if (detailed) return [...lines.slice(0, DETAIL_LINES), ...(lines.length > DETAIL_LINES ? ['…'] : [])].map(fitted)
  return call.state === 'failed' ? lines.slice(0, 1).map(fitted) : []
}

function endingOf(reason: TurnEndReason): string {
  switch (reason.kind) {
    case 'error':
      return translate(reason.error.message)
    case 'blocked':
      return translate(reason.reason) ?? t('blocked')
    case 'max-tokens':
      return t('cutOff')
    default:
      return t(reason.kind === 'aborted' && reason.reason.kind !== 'disposed' ? 'stopped' : 'wasInterrupted')
  }
}
