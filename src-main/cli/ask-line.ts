import { translate } from '#sdk/shared/labels'

export function atTerminal(): boolean {
  return process.stderr.isTTY && process.stdin.isTTY
}

/** The line that the user types, or nothing if the question is withdrawn. Ctrl+C withdraws it, or calls `onInterrupt`. */
export async function askLine(
  question: string,
  signal: AbortSignal,
  onInterrupt?: () => void,
): Promise<string | undefined> {
  const { createInterface } = await import('node:readline/promises')
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  if (onInterrupt) terminal.on('SIGINT', onInterrupt)
  try {
    return (await terminal.question(translate(question), { signal })).trim()
  } catch {
    return undefined
  } finally {
    terminal.close()
  }
}
