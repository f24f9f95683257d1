import { createResultMessage, type StepContext, type ToolCallBlock, type ToolCallInput } from '#sdk'
import type { LoopServices } from './services.ts'

const MAX_PARALLEL_CALLS = 8

/** Runs a step's calls in order. Neighbours that are safe to overlap run together. */
export async function runCalls(
  { tools }: LoopServices,
  { agent, signal, turn, step }: StepContext,
  blocks: ToolCallBlock[],
): Promise<void> {
  const { session } = agent

  async function run(call: ToolCallInput): Promise<void> {
    const { callId } = call
    session.append('tool/call', { turn, step, callId, name: call.name, arguments: call.arguments })
    const { content, isError, meta } = await tools.execute(call)
    session.append('tool/result', { turn, step, callId, message: createResultMessage(callId, content, isError), meta })
  }

  const overlapping: Promise<void>[] = []
  for (const block of blocks) {
    const call = { agent, signal, callId: block.id, name: block.name, arguments: block.arguments }
    const safe = blocks.length > 1 && (await tools.isConcurrencySafe(call))
    if (!safe || overlapping.length === MAX_PARALLEL_CALLS) await Promise.all(overlapping.splice(0))
    if (safe) overlapping.push(run(call))
    else await run(call)
  }
  await Promise.all(overlapping)
}
