// A kernel whose user has a throwaway home folder, and servers of the test's own for commands to try.
import { once } from 'node:events'
import { chmodSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { type JsonObject, type PermissionMode, textOf } from '#sdk'
import { onPath } from '../launch/machine.ts'
import { startKernel } from './kernel.ts'
import { type SceneOptions, writeFiles } from './scene.ts'

export { hasBubblewrap } from '../launch/machine.ts'

/** Not under /tmp, where a sandboxed command has a folder of its own. */
export function folderOutsideTmp(files: Record<string, string> = {}): string {
  const folder = realpathSync(mkdtempSync('/var/tmp/bridle-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  writeFiles(folder, files)
  return folder
}

/** A PATH with the few programs that these tests run, but for one. */
export function pathWithout(program: string): string {
  const folder = folderOutsideTmp()
  for (const name of 'bash cat sleep touch curl git node bwrap nsenter setsid perl'.split(' '))
    if (name !== program) symlinkSync(onPath(name)!, join(folder, name))
  return folder
}

/** A PATH whose bubblewrap runs under a filter that answers for Landlock as a kernel without it does. */
export function pathWithoutLandlock(): string {
  const [prctl, seccomp] = process.arch === 'x64' ? [157, 317] : [167, 277]
  const folder = folderOutsideTmp({
    bwrap: `#!${onPath('perl')}
      my $filter = pack('(SCCL)*', 0x20,0,0,0, 0x15,0,1,444, 6,0,0,0x50026, 6,0,0,0x7fff0000);
      my $program = pack('Sx6P', 4, $filter);
      syscall(${prctl}, 38, 1, 0, 0, 0) == 0 && syscall(${seccomp}, 1, 0, $program) == 0 or die $!;
      exec '${onPath('bwrap')}', @ARGV`,
  })
  chmodSync(join(folder, 'bwrap'), 0o755)
  return `${folder}:${process.env.PATH}`
}

/** The access that a command's result says to ask for. */
export function offerIn(result: string): JsonObject | string {
  const offer = /access: (.*)\]$/.exec(result)?.[1]
  return offer ? JSON.parse(offer) : result
}

/** Answers every request with its URL. It listens on a Unix socket, or on a loopback address. */
export async function serve(where: string): Promise<{ server: Server; host: string }> {
  const server = createServer((request, response) => response.end(`served ${request.url}`))
  await once(where.startsWith('/') ? server.listen(where) : server.listen(0, where), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return { server, host: `${where}:${(server.address() as AddressInfo).port}` }
}

/** Unset, so that the developer's own settings are not found. */
const PLACES_IN_HOME = Object.fromEntries(
  Object.keys(process.env).flatMap((name) =>
    /^(npm_config_|XDG_|CARGO_HOME$|PNPM_HOME$)/i.test(name) ? [[name, undefined]] : [],
  ),
)

// oxlint-disable-next-line typescript/explicit-function-return-type, typescript/explicit-module-boundary-types
export async function sandboxed(mode: PermissionMode, options: SceneOptions = {}) {
  const userHome = folderOutsideTmp({ '.gitconfig': '[user]\nname = a\nemail = a@b.test\n', 'notes.txt': 'plain' })
  const k = await startKernel({ ...options, env: { HOME: userHome, LC_ALL: 'C', ...PLACES_IN_HOME, ...options.env } })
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
