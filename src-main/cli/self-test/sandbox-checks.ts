// Each forbidden act is first done with full access, so that a command that could never work does not pass for a refusal.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { Absent, type Check, type Trial } from './check.ts'

async function requireSandbox({ ctx }: Trial, forWrites?: boolean): Promise<void> {
  const status = await ctx.sandbox.status()
  if (status.available || (forWrites && status.holdsWrites)) return
  if (!forWrites && process.platform === 'win32') throw new Absent('On Windows, only writes can be confined.')
  const isAbsent = ['platform', 'missing', 'blocked'].includes(status.fault)
  throw isAbsent ? new Absent(status.reason) : new Error(status.reason)
}

/** The act is in a file, since one that the command line names would be asked about, and then granted. */
async function expectRefused(
  { ctx, cwd, turn }: Trial,
  act: string,
  hasWorked: (output: string) => boolean,
): Promise<void> {
  const isBash = ctx.shell.dialect === 'bash'
  const [file, command] = isBash ? ['act.sh', 'bash act.sh'] : ['act.ps1', './act.ps1']
  writeFileSync(join(cwd, file), `${isBash ? act : `try { ${act} } catch {}`}\necho tried > tried.txt\ncat tried.txt\n`)

  const [free = ''] = await turn([['bash', { command }]], { mode: 'full' })
  if (!hasWorked(free)) throw new Error(`It fails outside the sandbox too, so nothing is shown: ${free}`)
  rmSync(join(cwd, 'tried.txt'))
  const [confined = ''] = await turn([['bash', { command }]])
  if (hasWorked(confined)) throw new Error('The sandbox did NOT refuse it.')
  if (!existsSync(join(cwd, 'tried.txt'))) throw new Error(`The command could not write in its workspace: ${confined}`)
}

export const write: Check = {
  topic: 'Sandbox, writing',
  async run(trial) {
    await requireSandbox(trial, true)
    const file = join(trial.outside, 'written.txt')
    await expectRefused(trial, 'echo written > ../outside/written.txt', () => {
      const isThere = existsSync(file)
      rmSync(file, { force: true })
      return isThere
    })
    return 'A write outside the workspace was refused.'
  },
}

export const read: Check = {
  topic: 'Sandbox, reading',
  async run(trial) {
    await requireSandbox(trial)
    const text = randomUUID()
    writeFileSync(join(trial.outside, 'private.txt'), text)
    await expectRefused(trial, 'cat ../outside/private.txt', (output) => output.includes(text))
    return 'A read outside the workspace was refused.'
  },
}

export const connect: Check = {
  topic: 'Sandbox, connecting',
  async run(trial) {
    await requireSandbox(trial)
    const text = randomUUID()
    const listener = createServer((socket) => socket.on('error', () => {}).end(text))
    const { signal, outside } = trial
    const sharesLoopback = process.platform === 'darwin'
    listener.listen(sharesLoopback ? { path: join(outside, 's'), signal } : { host: '127.0.0.1', port: 0, signal })
    await once(listener, 'listening')
    const act = sharesLoopback
      ? 'sleep 1 | /usr/bin/nc -U ../outside/s'
      : `cat < /dev/tcp/127.0.0.1/${(listener.address() as AddressInfo).port}`
    await expectRefused(trial, act, (output) => output.includes(text))
    return sharesLoopback
      ? 'A connection to a Unix socket was refused. On macOS, local ports are open to commands.'
      : 'A connection to a local port was refused.'
  },
}
