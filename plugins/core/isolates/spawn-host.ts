import { dirname } from 'node:path'
import {
  type GuestOptions,
  messageOf,
  type PluginHostEvents,
  type PluginHostLine,
  type RunningProcess,
  type Subprocess,
} from '#sdk'
import { join } from '#sdk/node/paths'
import { splitLines } from '#sdk/shared/plugin-host'

const KEPT_STDERR_CHARS = 1000

/** A plugin host as a child process, spoken to through its standard input and output. */
export function spawnHost(
  subprocess: Subprocess | undefined,
  entry: string,
  node: GuestOptions['node'],
  events: PluginHostEvents,
): PluginHostLine {
  const killing = new AbortController()
  const early: string[] = []
  let child: RunningProcess | undefined

  async function run(): Promise<string> {
    if (!subprocess) throw new Error('No plugin provides subprocess.')
    const ownFiles = [dirname(entry), dirname(process.execPath), join(process.execPath, '../../lib')]
    child = await subprocess.spawn([process.execPath, entry], {
      cwd: node?.cwd ?? dirname(entry),
      env: { ...node?.env, ELECTRON_RUN_AS_NODE: process.versions.electron && '1' },
      ownEnvOnly: true,
      input: true,
      confinement: node && { ...node.confinement, readable: [...node.confinement.readable, ...ownFiles] },
      signal: killing.signal,
    })
    child.write(early.splice(0).join(''))
    const complaint = tailOf(child.stderr)
    try {
      const receive = splitLines(events.receive)
      for await (const piece of child.stdout) receive(piece)
    } finally {
      child.kill()
      await child.exited
    }
    return `Its process ended. ${await complaint}`.trim()
  }

  void run().catch(messageOf).then(events.ended)
  return {
    send: (line) => (child ? child.write(`${line}\n`) : void early.push(`${line}\n`)),
    kill: () => killing.abort(),
  }
}

async function tailOf(stream: AsyncIterable<string>): Promise<string> {
  let tail = ''
  for await (const piece of stream) tail = (tail + piece).slice(-KEPT_STDERR_CHARS)
  return tail
}
