import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { virtualDisplay } from '../launch/machine.ts'

/** Windows on one display take the focus and the clipboard from each other, so each worker has its own where it can. */
export async function withOwnDisplay(work: () => Promise<void>): Promise<void> {
  if (virtualDisplay().length === 0) return work()
  const server = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1440x900x24', '-nolisten', 'tcp', '-noreset'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  try {
    const [number] = await once(server.stdout, 'data', { signal: AbortSignal.timeout(20_000) })
    process.env.DISPLAY = `:${String(number).trim()}`
    await work()
  } finally {
    server.kill()
  }
}
