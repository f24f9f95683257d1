import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { Duplex } from 'node:stream'
import { BridleError, type Host } from '#sdk'
import { join } from '#sdk/node/paths'
import { findProgram, variableIn } from '#sdk/node/programs'
import { type Connection, quote, type Transport } from '#sdk/node/remote/index'
import { argumentsFor, destinationOf } from './address.ts'
import { connectionFailure } from './failures.ts'

/** OpenSSH for Windows cannot share a connection, so there each session makes its own. */
const WINDOWS = process.platform === 'win32'

/** Host keys are left to the user's configuration. Under BatchMode, whatever would ask fails. */
const OPTIONS = Object.entries({
  BatchMode: 'yes',
  ConnectTimeout: 15,
  ServerAliveInterval: 10,
  ServerAliveCountMax: 3,
  ControlPersist: 'no',
  ForwardAgent: 'no',
  ForwardX11: 'no',
  ClearAllForwardings: 'yes',
  PermitLocalCommand: 'no',
  RemoteCommand: 'none',
  EscapeChar: 'none',
  LogLevel: 'ERROR',
}).map(([option, value]) => `-o${option}=${value}`)

/** All that `ssh` gets of the environment, so that no `SendEnv` can pass a secret on. */
const NEEDED_BY_SSH = [
  'PATH',
  'HOME',
  'USER',
  'LOGNAME',
  'SHELL',
  'TMPDIR',
  'XDG_RUNTIME_DIR',
  'SSH_AUTH_SOCK',
  'KRB5CCNAME',
  ...(WINDOWS
    ? ['SystemRoot', 'ProgramData', 'USERPROFILE', 'USERNAME', 'USERDOMAIN', 'ComSpec', 'PATHEXT', 'TEMP']
    : []),
]

/** Every login shell reads this alike. What is to run follows on standard input, where only `sh` reads it. */
const SHELL = 'exec /bin/sh'

function missing(detail: string): BridleError {
  return new BridleError('SSH_MISSING', `Could not start ssh. Install OpenSSH's client. (${detail})`)
}

/** One `ssh`, whose connection the other sessions share. */
export function sshTransport(origin: string, userEnv: Host['env']): Transport {
  const program = findProgram('ssh', userEnv)
  if (!program) throw missing('It is not on the PATH.')
  const folder = mkdtempSync(join(tmpdir(), 'bridle-ssh-'))
  const config = userEnv.BRIDLE_SSH_CONFIG ? ['-F', userEnv.BRIDLE_SSH_CONFIG] : []
  const socket = WINDOWS ? 'none' : join(folder, 's').replaceAll('%', '%%')
  const destination = argumentsFor(destinationOf(origin))
  const ssh = (flags: string[], command: string): string[] => [
    program,
    ...config,
    ...OPTIONS,
    ...flags,
    '-S',
    socket,
    ...destination,
    command,
  ]
  return {
    name: 'ssh',
    env: {
      ...Object.fromEntries(NEEDED_BY_SSH.map((name) => [name, variableIn(userEnv, name)])),
      SSH_ASKPASS_REQUIRE: 'never',
    },
    shell: (first, flags = []) => ssh(['-T', `-oControlMaster=${first && !WINDOWS ? 'yes' : 'no'}`, ...flags], SHELL),
    terminal: (script) => ssh(['-tt', '-oControlMaster=no'], `${SHELL} -c ${quote(script)}`),
    missing,
    failure: (complaint) => connectionFailure(origin, complaint),
    close: () => rmSync(folder, { recursive: true, force: true }),
  }
}

/** A connection to a port of that machine's loopback. No port opens on this one. */
export function openTunnel(connection: Connection, port: number): Duplex {
  const tunnel = connection.openSession(['-W', `localhost:${port}`])
  tunnel.stderr.resume()
  return Duplex.from({ readable: tunnel.stdout, writable: tunnel.stdin })
    .on('error', () => undefined)
    .on('close', () => tunnel.kill())
}
