import {
  type Context,
  createPluginMessage,
  type Reconciliation,
  textOf,
  type ToolExecution,
  type ToolResult,
} from '#sdk'
import type { Link } from './link.ts'

const FINDINGS: Record<Reconciliation, string> = {
  done: 'It was checked afterwards: done. Do not repeat it.',
  'not-done': 'It was checked afterwards: not done, and nothing changed.',
  unknown: 'It was not run again: outcome unknown. Check its effects before you repeat it.',
}

/** Checks a call that lost its link against the file that it meant to change: at once, or when the link is back. */
export function reconcileCutOffCalls(
  ctx: Context,
  source: string,
  linkAt: (origin: string) => Link | undefined,
  onUnknown?: (exec: ToolExecution) => void,
): void {
  const waiting = new Map<string, (() => Promise<void>)[]>()

  async function settle(exec: ToolExecution, link: Link, failure: ToolResult): Promise<ToolResult> {
    const { agent, name, callId } = exec
    const evidence = agent.session.findLast('tool/start', ({ data }) => data.callId === callId)?.data.evidence
    if (evidence === undefined)
      return exec.effects.every(({ kind }) => kind === 'read') ? failure : inDoubt(exec, failure)
    const check = (): Promise<Reconciliation> =>
      ctx.tools.reconcile(agent, { name, arguments: JSON.stringify(exec.arguments), evidence })

    const outcome = await check()
    if (link.status.state !== 'connected') {
      const paths = exec.effects.flatMap((effect) => (effect.kind === 'write' ? effect.path : []))
      const tell = async (): Promise<void> => {
        const text = `The link is back. About the ${name} of ${paths.join(', ')}: ${FINDINGS[await check()]}`
        agent.inject(createPluginMessage(source, text))
      }
      waiting.set(link.origin, [...(waiting.get(link.origin) ?? []), tell])
    }
    const content = [
      { type: 'text', text: `The link to ${link.origin} dropped during this call. ${FINDINGS[outcome]}` } as const,
    ]
    if (outcome === 'done') return { isError: false, content }
    const result = { isError: true, content, error: { message: textOf(content) } }
    return outcome === 'unknown' ? inDoubt(exec, result) : result
  }

  function inDoubt(exec: ToolExecution, result: ToolResult): ToolResult {
    onUnknown?.(exec)
    return { ...result, meta: { interrupted: true } }
  }

  ctx.on('tools/execute', async (exec, next) => {
    const link = linkAt(exec.agent.workspace.origin)
    const drops = link?.drops
    const result = await next()
    return link && result.isError && link.drops !== drops ? settle(exec, link, result) : result
  })

  ctx.on('link/changed', (origin, { state }) => {
    if (state !== 'connected') return
    for (const tell of waiting.get(origin)?.splice(0) ?? []) tell().catch((error: unknown) => ctx.logger.warn(error))
  })
}
