// Debian's sshd on loopback, with throwaway keys, configuration, known hosts and home. It never reads ~/.ssh.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer, type Socket } from 'node:net'
import { tmpdir, userInfo } from 'node:os'
import { dirname, join } from 'node:path'
import { rgPath } from '@vscode/ripgrep'
import { SSHD } from '../launch/machine.ts'

export interface SshOptions {
  /** The environment of the account on the server. */
  env?: Record<string, string | undefined>
  /** Leaves ripgrep off the account's PATH. */
  bare?: boolean
  /** The server sees the folder `real` at `at`, in a mount namespace of its own. */
  mount?: { real: string; at: string }
}

export interface SshServer {
  /** Its aliases are `box` and `twin`. `stranger` has no known host key, `impostor` another, and `locked` a wrong user key. */
  config: string
  port: number
  userHome: string
  /** How many connections it has accepted. */
  connections: number
  /** While true, it hangs up on every new connection. */
  down: boolean
  /** Breaks every connection, with no goodbye from either end. */
  cut(): void
  /** Breaks only the connection that was made last. */
  cutLatest(): void
  /** Cuts once, in place of the first answer that the server gives after this has become true. */
  cutWhen?(): boolean
  /** How many connections are open. */
  open(): number
  close(this: void): Promise<void>
}

export async function startSshServer({ env = {}, bare, mount }: SshOptions = {}): Promise<SshServer> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'bridle-sshd-')))
  const at = (name: string): string => join(folder, name)
  const write = (name: string, lines: string[]): void => writeFileSync(at(name), `${lines.join('\n')}\n`)
  for (const key of ['host', 'user']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at(key)])
  mkdirSync(at('home'))
  write('home/.profile', bare ? [] : [`PATH="${dirname(rgPath)}:$PATH"`])
  const variables = Object.entries({ HOME: at('home'), ...env }).map(([name, value]) => `"${name}=${value ?? ''}"`)
  write('sshd_config', [
    `HostKey ${at('host')}`,
    `AuthorizedKeysFile ${at('user.pub')}`,
    'AuthenticationMethods publickey',
    'StrictModes no',
    'PermitUserRC no',
    'PrintLastLog no',
    'PrintMotd no',
    'AcceptEnv *',
    `SetEnv ${variables.join(' ')}`,
  ])
  // As root, sshd wants the empty folder that its service would make.
  if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true })

  const sockets = new Set<Socket>()
  const listener = createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => {})
    if (server.down) return void socket.destroy()
    server.connections++
    const sshd = [SSHD, '-i', '-e', '-f', at('sshd_config')]
    const apart = mount ? ['bwrap', '--dev-bind', '/', '/', '--bind', mount.real, mount.at] : []
    const [program = '', ...args] = [...apart, ...sshd]
    const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'ignore'] })
    child.stdin.on('error', () => {})
    child.stdout.on('data', () => {
      if (!server.cutWhen?.()) return
      server.cutWhen = undefined
      server.cut()
    })
    child.stdout.pipe(socket).pipe(child.stdin)
    sockets.add(socket)
    socket.on('close', () => {
      sockets.delete(socket)
      child.stdin.destroy()
      child.stdout.destroy()
    })
  })
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  const { port } = listener.address() as AddressInfo

  const publicKey = (name: string): string => readFileSync(at(`${name}.pub`), 'utf8').trim()
  write('known_hosts', [`[127.0.0.1]:${port} ${publicKey('host')}`, `impostor ${publicKey('user')}`])
  write('config', [
    'Host box twin',
    'Host stranger\n HostKeyAlias stranger',
    'Host impostor\n HostKeyAlias impostor',
    `Host locked\n IdentityFile ${at('host')}`,
    `Host * !locked\n IdentityFile ${at('user')}`,
    'Host *',
    'HostName 127.0.0.1',
    `Port ${port}`,
    `User ${userInfo().username}`,
    `UserKnownHostsFile ${at('known_hosts')}`,
    'GlobalKnownHostsFile /dev/null',
    'IdentityAgent none',
    'IdentitiesOnly yes',
    'KexAlgorithms curve25519-sha256',
    'SendEnv *_KEY LOCAL_*',
  ])

  const server: SshServer = {
    config: at('config'),
    port,
    userHome: at('home'),
    connections: 0,
    down: false,
    cut: () => sockets.forEach((socket) => socket.destroy()),
    cutLatest: () => [...sockets].at(-1)?.destroy(),
    open: () => sockets.size,
    async close() {
      server.cut()
      await new Promise((resolve) => listener.close(resolve))
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
    },
  }
  return server
}
