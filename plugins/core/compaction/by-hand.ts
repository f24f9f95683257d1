// `/compact` runs outside any turn, so it has its own way to be stopped.
import type { Agent, Compaction, Context } from '#sdk'

export function offerCommand(ctx: Context, compaction: Compaction): void {
  const running = new WeakMap<Agent, AbortController>()
  ctx.on('agent/cancelled', ({ agent }) => running.get(agent)?.abort())

  ctx.commands.register({
    name: 'compact',
    description: 'Summarise the conversation to free room. Add what the summary should keep.',
    async handler({ agent, rawInput, signal }) {
      if (agent.status === 'running') return { kind: 'error', text: 'Pause or stop the turn before compacting.' }
      if (running.has(agent)) return { kind: 'error', text: 'A summary is already being written.' }
      const stop = new AbortController()
      running.set(agent, stop)
      try {
        const shrank = await compaction.compact(agent, AbortSignal.any([signal, stop.signal]), rawInput)
        return shrank
          ? { kind: 'success', text: '' }
          : { kind: 'error', text: 'A summary would be no shorter, so nothing was changed.' }
      } catch (error) {
        if (!stop.signal.aborted) throw error
        return { kind: 'error', text: 'Stopped. Nothing was changed.' }
      } finally {
        running.delete(agent)
      }
    },
  })
}
