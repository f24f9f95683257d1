// A kernel whose user has a throwaway home folder, and servers of the test's own for commands to try.
import { once } from 'node:events'
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { onTestFinished } from 'vitest'
import { type JsonObject, type PermissionMode, textOf } from '#sdk'
import { startKernel } from './kernel.ts'
import { type SceneOptions, writeFiles } from './scene.ts'

export { hasBubblewrap } from '../launch/machine.ts'

/** Not under /tmp, which a sandboxed command could not see in any case. */
export function folderInSight(files: Record<string, string> = {}): string {
  const folder = realpathSync(mkdtempSync('/var/tmp/bridle-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  writeFiles(folder, files)
  return folder
}

/** Answers every request with its URL. It listens on a Unix socket, or on a loopback address. */
export async function serve(where: string): Promise<{ server: Server; host: string }> {
  const server = createServer((request, response) => response.end(`served ${request.url}`))
  await once(where.startsWith('/') ? server.listen(where) : server.listen(0, where), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return { server, host: `${where}:${(server.address() as AddressInfo).port}` }
}

// oxlint-disable-next-line typescript/explicit-function-return-type, typescript/explicit-module-boundary-types
export async function sandboxed(mode: PermissionMode, options: SceneOptions = {}) {
  const userHome = folderInSight({ '.gitconfig': '[user]\nname = a\nemail = a@b.test\n', 'notes.txt': 'plain' })
  const k = await startKernel({ ...options, env: { HOME: userHome, LC_ALL: 'C', ...options.env } })
  const agent = await k.agent({ mode })
  const run = async (command: string, more: JsonObject = {}, who = agent): Promise<string> =>
    textOf((await k.call(who, 'bash', { command, ...more })).content)

  /** Those of the commands that end well. Each is a script, so the sandbox stops it and not the reading of its words. */
  async function succeeding(commands: string[], who = agent): Promise<string[]> {
    const passed: string[] = []
    for (const command of commands) {
      writeFiles(who.workspace.root, { 'attempt.sh': command })
      const { meta, error } = await k.call(who, 'bash', { command: 'bash attempt.sh' })
      if (error) throw new Error(error.message)
      if (meta?.exitCode === 0) passed.push(command)
    }
    return passed
  }

  return { k, agent, userHome, run, succeeding }
}
