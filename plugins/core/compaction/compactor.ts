import { type Agent, createPluginMessage, type Llm, type Message, type ModelRoute, type ReplacedSpan } from '#sdk'
import { estimateMessage, estimateMessages, estimateText } from '#sdk/shared'
import { tailStart, trimResults, withoutLiveContext } from './plan.ts'
import { whileSummarising } from './progress.ts'
import { quoteRequests, requestsIn } from './requests.ts'
import { summarise } from './summary.ts'

const OLD_RESULT_TOKENS = 100
/** Shares of the room. */
const TAIL = 0.25

/** The ways to shrink one conversation, mildest first. Each returns whether the model's view got smaller. */
export class Compactor {
  constructor(
    private readonly llm: Llm,
    private readonly agent: Agent,
    private readonly route: ModelRoute,
    private readonly signal: AbortSignal,
    /** The tokens that a request may hold. */
    private readonly room: number,
  ) {}

  trimOldResults(): boolean {
    const spans = trimResults(this.head(), OLD_RESULT_TOKENS)
    return this.replace('trim', spans, spans.length)
  }

  /** With fewer than `minTokens` to summarise, it is not worth a request. */
  async summariseHead(options: { minTokens: number; tailTokens?: number; focus?: string }): Promise<boolean> {
    const { llm, agent, route, signal, room } = this
    const head = this.head(options.tailTokens)
    const [first, last] = [head[0], head.at(-1)]
    if (!first || !last) return false
    const all = agent.session.deriveMessages()
    const requests = quoteRequests(requestsIn(agent.session.read()), all.slice(head.length), room)
    if (estimateMessages(withoutLiveContext(head, all)) - estimateText(requests) < options.minTokens) return false

    const job = { llm, session: agent.session, route, signal, room, focus: options.focus }
    const notes = await whileSummarising(agent.session, () => summarise(job, head))
    const text = `A summary of the conversation so far:\n\n${notes}\n\n${requests}`.trimEnd()
    const message = createPluginMessage('compaction', text)
    if (estimateMessage(message) >= estimateMessages(head)) return false
    return this.replace('summary', [{ first: first.id, last: last.id, message }], head.length)
  }

  /** The last resort, for results so large that the latest step alone does not fit. */
  trimLatestResults(tokens: number = this.room * TAIL): boolean {
    const messages = this.agent.session.deriveMessages()
    const results = messages.slice(this.head().length).filter(({ source }) => source.kind === 'tool')
    const spans = trimResults(results, tokens / results.length)
    return this.replace('trim', spans, spans.length)
  }

  private head(tailTokens: number = this.room * TAIL): readonly Message[] {
    const messages = this.agent.session.deriveMessages()
    return messages.slice(0, tailStart(messages, tailTokens))
  }

  private replace(kind: 'trim' | 'summary', spans: ReplacedSpan[], count: number): boolean {
    const { session } = this.agent
    const messages = session.deriveMessages()
    const places = new Map(messages.map(({ id }, index) => [id, index]))
    // While a summary is written by hand, a turn may begin and compact the same messages itself.
    if (spans.length === 0 || spans.some(({ first, last }) => !places.has(first) || !places.has(last))) return false

    const removed = spans.flatMap(({ first, last }) => messages.slice(places.get(first), places.get(last)! + 1))
    const before = estimateMessages(messages)
    const after = before - estimateMessages(removed) + estimateMessages(spans.map(({ message }) => message))
    session.append('context/replace', { spans, report: { kind, count, before, after } })
    return true
  }
}
