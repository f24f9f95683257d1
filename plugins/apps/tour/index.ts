import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import type { Context, NoInput, StreamChunk } from '#sdk'
import { linesFor } from './lines.ts'
import { copySample, SAMPLES } from './sample.ts'
import { type Beat, nextBeat } from './script.ts'

export const name = 'tour'
export const inject = ['host', 'llm', 'rpc', 'shell']
export const Config = z
  .strictObject({
    pieceDelayMs: z
      .number()
      .nonnegative()
      .default(20)
      .meta({ title: 'Milliseconds between pieces of text', zh: '文字片段之间的间隔（毫秒）' }),
  })
  .meta({ title: 'The tour', zh: '导览' })

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** The path of a fresh copy of the sample project. */
    'tour.copySample'(input: NoInput): string
  }
}

export function apply(ctx: Context, { pieceDelayMs }: z.infer<typeof Config>): void {
  const { host, llm, rpc, shell } = ctx
  const sample = SAMPLES[shell.dialect]

  rpc.method('tour.copySample', z.strictObject({}), () => copySample(host.resources, sample))
  llm.registerAdapter(['tour'], {
    stream: ({ messages, model, signal }) => perform(nextBeat(messages, linesFor(model), sample), pieceDelayMs, signal),
    describe: async (_, id) => ({ id, name: linesFor(id).name, contextWindow: 1_000_000, input: ['text'] }),
  })
}

async function* perform({ text, calls }: Beat, delayMs: number, signal: AbortSignal): AsyncGenerator<StreamChunk> {
  yield { type: 'block-start', index: 0, blockType: 'text' }
  for (const piece of text.match(/\p{Script=Han}{1,2}|\P{Script=Han}{1,5}/gu) ?? []) {
    if (delayMs > 0) await sleep(delayMs)
    if (signal.aborted) return yield { type: 'finish', reason: { kind: 'aborted' } }
    yield { type: 'text-delta', index: 0, text: piece }
  }
  yield { type: 'block-end', index: 0, block: { type: 'text', text } }

  for (const [position, call] of calls.entries()) {
    const id = `tour_${crypto.randomUUID().slice(-12)}`
    const block = { type: 'tool-call', id, name: call.name, arguments: JSON.stringify(call.args) } as const
    yield { type: 'block-end', index: position + 1, block }
  }
  yield { type: 'finish', reason: { kind: calls.length > 0 ? 'tool-calls' : 'stop' } }
}
