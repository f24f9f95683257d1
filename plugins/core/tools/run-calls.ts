import { createResultMessage, type StepCall, type StepContext, type ToolCallInput, type Tools } from '#sdk'

const MAX_PARALLEL_CALLS = 8

export async function runCalls(
  tools: Tools,
  { agent, signal, turn, step }: StepContext,
  blocks: StepCall[],
): Promise<void> {
  const { session } = agent

  async function run(call: ToolCallInput, logged?: boolean): Promise<void> {
    const { callId } = call
    if (!logged) session.append('tool/call', { turn, step, callId, name: call.name, arguments: call.arguments })
    const { content, isError, meta } = await tools.execute(call)
    session.append('tool/result', { turn, step, callId, message: createResultMessage(callId, content, isError), meta })
  }

  const overlapping: Promise<void>[] = []
  for (const block of blocks) {
    const call = { agent, signal, callId: block.id, name: block.name, arguments: block.arguments }
    const safe = blocks.length > 1 && (await tools.isConcurrencySafe(call))
    if (!safe || overlapping.length === MAX_PARALLEL_CALLS) await Promise.all(overlapping.splice(0))
    if (safe) overlapping.push(run(call, block.logged))
    else await run(call, block.logged)
  }
  await Promise.all(overlapping)
}
