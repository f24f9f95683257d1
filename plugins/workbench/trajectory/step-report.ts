import { type ModelRequest, requestAt, type Session, type SessionEvent } from '#sdk'
import { callsIn, estimateMessage, estimateText } from '#sdk/shared'
import { changesBetween } from './changes.ts'
import type { RequestParts, StepReport } from './contract.ts'
import type { Entry, Outline } from './outline.ts'
import { totalsOf } from './timeline.ts'

type RequestFigures = Pick<StepReport, 'model' | 'estimates' | 'changes'>

/** A report is made again whenever its session grows, and its request, which is costly to rebuild, never changes. */
const known = new WeakMap<Entry, RequestFigures>()

export function reportOn({ session, steps, turns }: Outline, step: number, now: number): StepReport {
  const entry = steps[step - 1]
  const figures = (entry && known.get(entry)) ?? weighRequest(session, step)
  known.set(entry!, figures)
  const { seq, events } = entry!
  const spans = turns.flatMap((turn) => turn.spans.filter((span) => span.step === step))
  return {
    ...figures,
    startedAt: events[0]!.time,
    timing: totalsOf(spans, now),
    failure: events.find((event) => event.type === 'request/error')?.data.failure,
    usage: events.find((event) => event.type === 'assistant/message')?.data.usage,
    decisions: decisionsAround(session.events, seq),
  }
}

export function partsOf({ session, steps }: Outline, step: number, latestMessages: number): RequestParts {
  const { system, tools, messages, ...route } = requestAt(session, step)
  const earlier = session.events.slice(0, steps[step - 1]!.seq)
  const sinceHeader = earlier.slice(earlier.findLastIndex(({ type }) => type === 'request/header'))
  const owners = new Map(Object.entries(sinceHeader.find((event) => event.type === 'request/tools')?.data.owners ?? {}))
  let offset = 0
  const sections = sinceHeader
    .find((event) => event.type === 'request/sections')
    ?.data.sections.map(({ name, plugin, length }) => {
      const text = system.slice(offset, offset + length)
      offset += length + '\n\n'.length
      return { name, plugin, text }
    })
  // Parts that do not add up to the prompt would hide some of what the model read.
  const exact = sections?.map(({ text }) => text).join('\n\n') === system
  return {
    route,
    sections: exact ? sections : [{ text: system }],
    tools: tools.map((tool) => ({ ...tool, plugin: owners.get(tool.name) })),
    messageCount: messages.length,
    messages: messages.slice(-latestMessages),
  }
}

function weighRequest(session: Session, step: number): RequestFigures {
  const request = requestAt(session, step)
  return {
    model: `${request.provider}/${request.model}`,
    estimates: estimatesOf(request),
    changes: step > 1 ? changesBetween(requestAt(session, step - 1), request) : undefined,
  }
}

function estimatesOf({ system, tools, messages }: ModelRequest): StepReport['estimates'] {
  const sizes = {
    system: estimateText(system),
    tools: estimateText(JSON.stringify(tools)),
    user: 0,
    plugin: 0,
    model: 0,
    tool: 0,
  }
  for (const message of messages) sizes[message.source.kind] += estimateMessage(message)
  return sizes
}

/** What plugins decided on the way to a request, and about its answer and calls. */
function decisionsAround(log: readonly SessionEvent[], seq: number): StepReport['decisions'] {
  const [earlier, later] = [log.slice(0, seq - 1), log.slice(seq)]
  const begin = earlier.findLastIndex(({ type }) => ['turn/start', 'step/end', 'request/error'].includes(type))
  const end = later.findIndex(({ type }) => ['request/start', 'step/end', 'turn/end'].includes(type))
  const decisions = (events: SessionEvent[], otherThan: string): StepReport['decisions'] => {
    const calls = events.flatMap(callsIn)
    return events.flatMap(({ type, data }) => {
      if (type !== 'plugin/decision' || data.event === otherThan) return []
      return [{ ...data, tool: calls.find(({ callId }) => callId === data.callId)?.name }]
    })
  }
  // Between two attempts lie the verdict on the first, and the route of the second.
  const all = [
    ...decisions(earlier.slice(begin + 1), 'agent/request-error'),
    ...decisions(end < 0 ? later : later.slice(0, end), 'agent/request'),
  ]
  return [...new Map(all.map((decision) => [JSON.stringify(decision), decision])).values()]
}
