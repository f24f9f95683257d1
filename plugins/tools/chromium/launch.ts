import { spawn } from 'node:child_process'
import type { Readable, Writable } from 'node:stream'
import { BridleError, type Context, messageOf } from '#sdk'
import { oneLine } from '#sdk/shared'
import { Connection } from './devtools.ts'
import { findChrome } from './find-chrome.ts'
import { makeProfile, removeProfile } from './profile.ts'

const EXIT_MS = 3000
const COMPLAINT_CHARS = 400
/** Without it, Chromium goes round its proxy to this machine. */
export const NO_BYPASS = '<-loopback>'

const FLAGS = [
  '--remote-debugging-pipe',
  `--proxy-bypass-list=${NO_BYPASS}`,
  // A name that is looked up has left the machine, and may carry data.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  '--disable-features=AutofillServerCommunication,OptimizationHints,MediaRouter,Translate,WebRtcHideLocalIpsWithMdns',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-breakpad',
  // WebGL on a machine with no graphics card.
  '--enable-unsafe-swiftshader',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
  '--disable-smooth-scrolling',
  '--password-store=basic',
  '--use-mock-keychain',
]
const CHROME_FLAGS = ['--headless', '--no-startup-window', '--no-first-run', '--disable-extensions', '--mute-audio']

export interface Launched {
  connection: Connection
  /** Electron opens its one page itself. Chrome has to be told to. */
  isElectron: boolean
  profile: string
  stop(this: void): Promise<void>
}

/** It ends when its pipe closes, so also when the kernel is killed. */
export async function launch(
  { host, desktop }: Pick<Context, 'host' | 'desktop'>,
  chosen: string | undefined,
  proxy: string,
): Promise<Launched> {
  const own = chosen ? undefined : await desktop.browserCommand?.()
  const program = own?.[0] ?? findChrome(host.env, chosen)
  // Chrome's sandbox does not run as root.
  const first = own?.slice(1) ?? [...CHROME_FLAGS, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])]
  const profile = await makeProfile()
  const child = spawn(program, [...first, ...FLAGS, `--proxy-server=${proxy}`, `--user-data-dir=${profile}`], {
    env: { ...host.env, ELECTRON_RUN_AS_NODE: undefined, ELECTRON_DISABLE_SECURITY_WARNINGS: '1' },
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    windowsHide: true,
  })
  const [, , stderr, input, output] = child.stdio as unknown as [null, null, Readable, Writable, Readable]
  const connection = new Connection(input, output)
  let [complaint, hasAnswered] = ['', false]
  output.once('data', () => (hasAnswered = true))
  stderr.on('data', (bytes: Buffer) => (complaint = (complaint + bytes.toString()).slice(-COMPLAINT_CHARS)))

  const exited = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(messageOf(error)))
    // What a browser prints once it runs is noise.
    child.once('exit', (code, signal) =>
      resolve(`(${signal ?? code}) ${hasAnswered ? '' : oneLine(complaint, COMPLAINT_CHARS)}`.trim()),
    )
  }).then(async (cause) => {
    connection.end(new BridleError('NO_BROWSER', `The browser ${program} stopped. ${cause}`))
    await removeProfile(profile)
  })

  async function stop(): Promise<void> {
    const timer = setTimeout(() => child.kill('SIGKILL'), EXIT_MS)
    input.end()
    await exited.finally(() => clearTimeout(timer))
  }
  return { connection, isElectron: Boolean(own), profile, stop }
}
