import {
  type Agent,
  type ContentBlock,
  type Context,
  type Disposer,
  type Divergence,
  type FinishReason,
  type PreStepDecision,
  type Rerun,
  type SessionEventMap,
  type StreamChunk,
  textOf,
  type TurnEndReason,
  withScope,
} from '#sdk'
import { describeEnding } from '#sdk/front-end'
import { clip } from '#sdk/shared'
import { Likeness } from './likeness.ts'
import { comparableOf, type RecordedStep, type RecordedTurn, type Script } from './script.ts'
import { shortDiff } from './short-diff.ts'

const MAX_ARGUMENT_CHARS = 120
const NOT_RUN = 'This call was stopped in the recording, so the replay does not run it.'

/** Plays the parts of the user and the model in one session, and checks the tools' part against the recording. */
export class Player {
  private readonly likeness: Likeness
  /** The id of each recorded answer in this session. */
  private readonly answerIds = new Map<string, string>()
  private turn?: RecordedTurn
  /** How many of the turn's steps have begun. */
  private begun = 0
  private steps = 0
  private lastAnswer = ''
  private divergence?: Divergence
  private divergedPlace = Infinity

  constructor(
    private readonly ctx: Context,
    private readonly agent: Agent,
    private readonly script: Script,
  ) {
    this.likeness = new Likeness(script.root, agent.workspace.root)
  }

  async play(): ReturnType<Rerun['play']> {
    const { session } = this.agent
    const disposers = [session.hold(), ...this.listen()]
    try {
      for (const [index, turn] of this.script.turns.entries()) {
        if (turn.preset !== this.script.turns[index - 1]?.preset)
          session.append('session/choices', { preset: turn.preset })
        session.append('replay/turn', { turn: index + 1, turns: this.script.turns.length })
        await this.playTurn(turn)
        if (this.divergence) break
      }
      const { steps, divergence } = this
      session.append('replay/end', { steps, divergence })
      return { steps, divergence, answer: this.lastAnswer }
    } finally {
      for (const dispose of disposers) dispose()
    }
  }

  /** The model's part in the step that has begun. */
  *answer(): Iterable<StreamChunk> {
    const { answer, cutOff, failure } = this.step() ?? {}
    const next = this.turn?.steps[this.begun]
    for (const message of next?.inputs ?? []) this.agent.steer(message)
    if (!answer) {
      // Not the recorded code, which could set off retries or a fallback to a real model.
      const message = `The recording has no answer here. ${failure?.message ?? 'Its turn was stopped.'}`
      return yield { type: 'finish', reason: { kind: 'error', failure: { code: 'UNKNOWN', message } } }
    }

    this.steps++
    this.lastAnswer = textOf(answer.content)
    const blocks = answer.content.map((block): ContentBlock =>
      block.type === 'tool-call' ? { ...block, arguments: this.likeness.translate(block.arguments) } : block,
    )
    for (const [index, block] of blocks.entries()) yield { type: 'block-end', index, block }
    const whole: FinishReason = { kind: blocks.some(({ type }) => type === 'tool-call') ? 'tool-calls' : 'stop' }
    if (cutOff?.call)
      yield { type: 'tool-call-delta', index: blocks.length, id: '', name: cutOff.call, argumentsDelta: '' }
    const isCutOff = cutOff || (!next && this.turn?.ending?.kind === 'max-tokens')
    yield { type: 'finish', reason: isCutOff ? { kind: 'max-tokens' } : whole }
  }

  private step(): RecordedStep | undefined {
    return this.turn?.steps[this.begun - 1]
  }

  private async playTurn(turn: RecordedTurn): Promise<void> {
    const { agent } = this
    this.turn = turn
    this.begun = 0
    const inputs = turn.steps[0]?.inputs ?? []
    const opening = inputs.at(-1) ?? turn.steps[0]?.wakingNote
    for (const message of inputs.slice(0, -1)) agent.inject(message)
    if (opening) agent.followup(opening)
    else agent.resume()
    await agent.whenIdle()

    const ending = agent.session.findLast('turn/end')?.data.reason
    if (!this.divergence && ending) this.checkEnding(turn, ending)
  }

  private checkEnding({ steps, ending: recorded }: RecordedTurn, ending: TurnEndReason): void {
    const missed = steps[this.begun]
    // A plugin may now ask for more after an answer without text, where the recording has no more to give.
    const wasAskedForMore = ending.kind === 'blocked' && ending.code === 'REPLAY_STOPPED' && !this.lastAnswer.trim()
    const finished = !wasAskedForMore && (recorded?.kind === 'completed' || recorded?.kind === 'max-tokens')
    if (!missed && ending.kind !== 'aborted' && (!finished || ending.kind === recorded.kind)) return
    const step = (missed ?? this.step())?.number ?? 0
    const summary = `model call ${step}: the turn ${missed ? 'ended before it' : 'ended differently'}`
    const patch = shortDiff(missed ? 'The turn goes on.' : endingOf(recorded), endingOf(ending))
    this.divergence = { step, summary, patch, ending }
  }

  private listen(): Disposer[] {
    const ctx = withScope(this.ctx, this.agent.id)
    return [
      ctx.on('agent/pre-step', async (_, next) => this.refuseStep() ?? this.withoutTwinNote(await next())),
      ctx.on('agent/turn-stopping', () => {
        const note = this.turn?.steps[this.begun]?.wakingNote
        if (note) this.agent.steer(note)
      }),
      ctx.on('agent/request', (_, next) => {
        for (const compaction of this.step()?.compactions ?? []) this.compact(compaction)
        return next()
      }),
      ctx.on('tools/pre-execute', ({ callId }, next) => {
        const call = this.script.calls.get(callId)
        if (call && call.place > this.divergedPlace) return { kind: 'deny', reason: 'The replay has diverged.' }
        return call?.stopped ? { kind: 'deny', reason: NOT_RUN } : next()
      }),
      // The answers to a question are the user's words, like a prompt. A subagent's model is not in the recording.
      ctx.on('tools/execute', ({ callId, name }, next) => {
        const result = ['ask_user_question', 'subagent'].includes(name)
          ? this.script.calls.get(callId)?.result
          : undefined
        return result ? { content: result.content, isError: result.isError } : next()
      }),
      ctx.on('session/event', (_, { type, data }) => {
        if (type === 'step/start') this.begun++
        else if (type === 'assistant/message') this.answerIds.set(this.step()?.answer?.id ?? '', data.message.id)
        else if (type === 'tool/result') this.compare(data)
      }),
    ]
  }

  private refuseStep(): PreStepDecision | undefined {
    if (this.divergence) return { kind: 'reject', code: 'REPLAY_DIVERGED', reason: 'The replay has diverged.' }
    if (this.turn?.steps[this.begun]) return undefined
    return { kind: 'reject', code: 'REPLAY_STOPPED', reason: 'The recorded turn goes no further.' }
  }

  /** A plugin that is still there has written its note again, so the recorded one is not needed. */
  private withoutTwinNote(decision: PreStepDecision): PreStepDecision {
    const note = this.turn?.steps[this.begun]?.wakingNote
    if (!note || decision.kind !== 'enter') return decision
    const others = decision.messages.filter(({ id }) => id !== note.id)
    const hasTwin = others.some(({ content }) => textOf(content) === textOf(note.content))
    return hasTwin ? { ...decision, messages: others } : decision
  }

  private compact({ spans, report }: SessionEventMap['context/replace']): void {
    const { session } = this.agent
    const present = session.deriveMessages().map(({ id }) => id)
    const here = (id: string): string => this.answerIds.get(id) ?? id
    // A summary begins at the first message, which is often a note from a plugin and so has a new id.
    const moved = spans.map(({ first, last, message }) => ({
      first: present.includes(here(first)) ? here(first) : (present[0] ?? first),
      last: here(last),
      message,
    }))
    session.append('context/replace', { spans: moved, report })
  }

  private compare(actual: SessionEventMap['tool/result']): void {
    const call = this.script.calls.get(actual.callId)
    // Calls that overlap finish in any order. The first is the one that the model made first.
    if (!call?.result || call.stopped || call.place > this.divergedPlace) return
    const pair = this.likeness.contrast(call.result, comparableOf(actual), call)
    if (!pair) return
    const { step, place, name, arguments: args } = call
    const summary = `model call ${step}, tool call ${place}: ${name} ${clip(args, MAX_ARGUMENT_CHARS)}`
    this.divergence = { step, summary, patch: shortDiff(...pair), call: { place, name } }
    this.divergedPlace = place
  }
}

function endingOf(reason: TurnEndReason = { kind: 'interrupted' }): string {
  return reason.kind === 'completed' ? 'The turn was finished.' : describeEnding(reason)
}
