import type { ToolDefinition, ToolExecution, ToolResult } from '#sdk'
import { errorResult, valueResult } from './results.ts'

/** How long a tool has to wind down after its signal aborts, before the turn goes on without it. */
const GRACE_MS = 2000

/** Runs the tool itself. A throw, a timeout or a tool that ignores its signal all become error results. */
export async function runBody(definition: ToolDefinition, exec: ToolExecution): Promise<ToolResult> {
  const abort = new AbortController()
  const timers: NodeJS.Timeout[] = []
  const abandoned = Promise.withResolvers<never>()
  let cause: string | undefined

  function stop(reason: string): void {
    cause ??= reason
    abort.abort(new Error(cause, { cause: exec.signal.reason }))
    const gaveUp = new Error(`${cause} The tool did not stop, so its outcome is unknown.`)
    timers.push(setTimeout(() => abandoned.reject(gaveUp), GRACE_MS))
  }

  const cancel = (): void => stop('The call was cancelled.')
  const { timeoutMs } = definition
  if (timeoutMs) timers.push(setTimeout(() => stop(`The call timed out after ${timeoutMs} ms.`), timeoutMs))
  exec.signal.addEventListener('abort', cancel)
  try {
    if (exec.signal.aborted) throw new Error('The call was cancelled before it started.')
    const running = definition.execute(exec.arguments, { ...exec, signal: abort.signal })
    return await valueResult(definition, exec, await Promise.race([running, abandoned.promise]))
  } catch (error) {
    return errorResult(cause && error instanceof Error && error.name === 'AbortError' ? cause : error)
  } finally {
    exec.signal.removeEventListener('abort', cancel)
    timers.forEach(clearTimeout)
  }
}
