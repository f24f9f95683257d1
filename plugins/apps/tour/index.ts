import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { type Context, type NoInput, type StreamChunk, unlessDamaged } from '#sdk'
import type { Beat } from './beats.ts'
import { voiceFor } from './lines.ts'
import { copySample, isSampleCopy, SAMPLES } from './sample.ts'
import { nextBeat } from './script.ts'

export const name = 'tour'
export const inject = ['host', 'llm', 'rpc', 'sessions', 'sessionOptions', 'shell']
export const Config = z
  .strictObject({
    pieceDelayMs: z.number().nonnegative().default(20).meta({ title: 'Milliseconds between pieces of text' }),
  })
  .meta({ title: 'The tour' })

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** The path of a fresh copy of the sample project. */
    'tour.copySample'(input: NoInput): string
  }
}

export function apply(ctx: Context, { pieceDelayMs }: z.infer<typeof Config>): void {
  const { host, llm, rpc, sessions, sessionOptions, shell } = ctx
  const sample = SAMPLES[shell.dialect]

  rpc.method('tour.copySample', z.strictObject({}), () => copySample(host.resources, sample))
  llm.registerAdapter(['tour'], {
    async *stream(request) {
      yield* perform(nextBeat(request, await voiceFor(request.model), sample), pieceDelayMs, request.signal)
    },
    describe: async (_, id) => ({
      id,
      name: (await voiceFor(id)).lines.name,
      contextWindow: 1_000_000,
      input: ['text'],
    }),
  })

  // A canvas has a session of its own. In the tour's folder the script answers there too, until a model is set up.
  ctx.on('agent/created', ({ agent: { session } }) => {
    const { cwd } = session.header
    if (!isSampleCopy(cwd) || sessionOptions.of(session).model) return
    const neighbours = sessions.list().filter((each) => each.cwd === cwd)
    const model = neighbours
      .map(({ id }) => unlessDamaged(() => sessionOptions.of(sessions.open(id)).model))
      .find((id) => id?.startsWith('tour/'))
    if (model) session.append('session/choices', { model })
  })
}

async function* perform({ text, calls }: Beat, delayMs: number, signal: AbortSignal): AsyncGenerator<StreamChunk> {
  if (text) yield { type: 'block-start', index: 0, blockType: 'text' }
  for (const piece of text.match(/\p{Script=Han}{1,2}|\P{Script=Han}{1,5}/gu) ?? []) {
    if (delayMs > 0) await sleep(delayMs)
    if (signal.aborted) return yield { type: 'finish', reason: { kind: 'aborted' } }
    yield { type: 'text-delta', index: 0, text: piece }
  }
  if (text) yield { type: 'block-end', index: 0, block: { type: 'text', text } }

  for (const [position, call] of calls.entries()) {
    const id = `tour_${crypto.randomUUID().slice(-12)}`
    const block = { type: 'tool-call', id, name: call.name, arguments: JSON.stringify(call.args) } as const
    yield { type: 'block-end', index: position + 1, block }
  }
  yield { type: 'finish', reason: { kind: calls.length > 0 ? 'tool-calls' : 'stop' } }
}
