// Bridle on Windows' Node: natively on Windows, and elsewhere under Wine, where the tests and the model stay outside.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { onTestFinished } from 'vitest'
import { WebSocket } from 'ws'
import { channelOf } from '#sdk/node/sockets'
import { createRpcClient } from '#sdk/shared/rpc-client'
import { WINE_KIT } from '../launch/machine.ts'
import { BIN, runCli, startCli } from './cli.ts'
import { createScene, ROOT, type SceneOptions, writeFiles } from './scene.ts'

const NATIVE = process.platform === 'win32'

export const onWindows = (path: string) => (NATIVE ? path : `Z:${path.replaceAll('/', '\\')}`)

let tools: string | undefined

/** The folder of Windows' programs under Wine. npm installed koffi's binary for this system, so Windows' is added. */
function wineTools(): string {
  tools ??= join(execFileSync(join(WINE_KIT, 'prepare'), { encoding: 'utf8' }).trim(), 'drive_c/tools')
  const { version } = JSON.parse(readFileSync(join(ROOT, 'node_modules/koffi/package.json'), 'utf8'))
  const folder = join(tools, 'modules/@koromix/koffi-win32-x64')
  if (!existsSync(join(folder, `koromix-koffi-win32-x64-${version}.tgz`))) {
    rmSync(folder, { recursive: true, force: true })
    mkdirSync(folder, { recursive: true })
    const packed = execFileSync('npm', ['pack', '--silent', `@koromix/koffi-win32-x64@${version}`], { cwd: folder })
    execFileSync('tar', ['xzf', String(packed).trim(), '--strip-components=1'], { cwd: folder })
  }
  return tools
}

export const windowsNodeFile = () => (NATIVE ? process.execPath : join(wineTools(), 'nodejs/node.exe'))

export function windowsNode(): string {
  if (!NATIVE) wineTools()
  return NATIVE ? process.execPath : join(WINE_KIT, 'node')
}

/** A scene whose workspace has a space and Chinese in its name. */
export async function windowsScene(options: SceneOptions = {}) {
  const made = await createScene(options)
  const cwd = join(made.cwd, '..', '我的 项目')
  renameSync(made.cwd, cwd)
  const { BRIDLE_HOME, BRIDLE_SETUP_HOME } = made.env
  const env = { ...made.env, BRIDLE_HOME: onWindows(BRIDLE_HOME!), BRIDLE_SETUP_HOME: onWindows(BRIDLE_SETUP_HOME!) }
  const scene = { ...made, cwd, env, command: [windowsNode(), onWindows(BIN)] }
  onTestFinished(made.close)

  /** `bridle serve`, and a client of it. */
  async function serve() {
    const server = startCli(scene, ['serve'])
    onTestFinished(async () => void (server.child.kill(), await server.finished))
    const url = new URL((await server.printed(/^http\S+\r?\n/)).trim())
    const socket = new WebSocket(`ws://${url.host}/rpc`, ['bridle', url.hash.replace('#token=', '')], {
      origin: url.origin,
    })
    await once(socket, 'open')
    socket.on('error', () => {})
    const client = createRpcClient()
    client.attach(channelOf(socket))
    return client
  }

  /** What each tool call of the last request gave the model. */
  const results = (): string[] =>
    made.model.requests
      .at(-1)!
      .body.messages.filter(({ role }: { role: string }) => role === 'tool')
      .map(({ content }: { content: string }) => content)

  return { ...scene, serve, results, bridle: (...args: string[]) => runCli(scene, args) }
}

/** Wine has no OpenSSH and no WSL. This puts a `NAME.cmd` into a folder, which hands its arguments and streams to a program of this system. */
export async function relayProgram(folder: string, name: string, program = name): Promise<void> {
  const relay = createServer({ allowHalfOpen: true }, (socket) => {
    let child: ReturnType<typeof spawn> | undefined
    const send = (message: object) => socket.write(`${JSON.stringify(message)}\n`)
    socket.on('error', () => child?.kill()).on('close', () => child?.kill())
    createInterface(socket)
      .on('error', () => {})
      .on('close', () => child?.stdin!.end())
      .on('line', (line) => {
        if (child) return void child.stdin!.write(Buffer.from(line, 'base64'))
        child = spawn(program, JSON.parse(line)).on('close', (code) => (send({ code }), socket.end()))
        child.stdin!.on('error', () => {})
        for (const to of ['stdout', 'stderr'] as const)
          child[to]!.on('data', (bytes) => send({ to, text: bytes.toString('base64') }))
      })
  })
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void relay.close())
  writeFiles(folder, {
    [`${name}.cmd`]: '@node "%~dp0relay.cjs" %*\r\n',
    'relay.cjs': `const socket = require('net').connect(${(relay.address() as AddressInfo).port}, '127.0.0.1').setNoDelay()
socket.write(JSON.stringify(process.argv.slice(2)) + '\\n')
process.stdin.on('data', (bytes) => socket.write(bytes.toString('base64') + '\\n')).on('end', () => socket.end())
require('readline').createInterface(socket).on('line', (line) => {
  const { to, text, code } = JSON.parse(line)
  if (to) process[to].write(Buffer.from(text, 'base64'))
  else process.exit(code)
})`,
  })
}
