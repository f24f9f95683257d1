import { once } from 'node:events'
import { buffer } from 'node:stream/consumers'
import { BridleError, type Host } from '#sdk'
import { findProgram, startProgram } from '#sdk/node/programs'
import type { Transport } from '#sdk/node/remote/index'
import { DISTRIBUTION, distributionOf } from './address.ts'

const LIST_TIMEOUT_MS = 15_000

/**
 * WSL may put several sessions in one process group. `setsid` forks and leaves if it leads one, so it gets a subshell.
 * The outer shell would report how that ended.
 */
const SHELL = 'exec 3>&2 2>/dev/null; (exec setsid /bin/sh 2>&3 3>&-); exit'

export function findWsl(env: Host['env']): string | undefined {
  return findProgram(process.platform === 'win32' ? 'wsl' : 'wsl.exe', env)
}

/** Only the variables that `WSLENV` names cross into a distribution, so without it none does. */
function environmentFor(env: Host['env']): Host['env'] {
  const kept = Object.entries(env).filter(([name]) => !/^WSL(ENV|_UTF8)$/i.test(name))
  return { ...Object.fromEntries(kept), WSL_UTF8: '1' }
}

/** What wsl.exe says itself. The version that comes with Windows 10 ignores `WSL_UTF8`, and writes UTF-16. */
function wordsIn(bytes: Buffer): string {
  return bytes.toString(bytes.includes(0) ? 'utf16le' : 'utf8').trim()
}

function missing(detail: string): BridleError {
  return new BridleError('WSL_MISSING', `Could not start wsl.exe. Install WSL with \`wsl --install\`. (${detail})`)
}

export function wslTransport(origin: string, env: Host['env']): Transport {
  const program = findWsl(env)
  if (!program) throw missing('It is not on the PATH.')
  const name = distributionOf(origin)
  const sh = (script: string): string[] => [
    program,
    '--distribution',
    name,
    '--cd',
    '/',
    '--exec',
    '/bin/sh',
    '-c',
    script,
  ]
  return {
    name,
    env: environmentFor(env),
    readsProfile: true,
    shell: () => sh(SHELL),
    terminal: sh,
    missing,
    // wsl.exe writes its own errors to its output.
    failure(complaint, output = Buffer.alloc(0)) {
      const said = (wordsIn(output) || complaint.replaceAll('\0', '').trim()).replaceAll(/\s+/g, ' ') || 'no answer'
      return new BridleError(
        'WSL_UNREACHABLE',
        `Could not start ${origin} (${said}). Check that \`wsl -d ${name}\` works in a terminal.`,
      )
    },
  }
}

/** The default one comes first. None if WSL is not set up. Those of Docker and the like hold no projects. */
export async function installedDistributions(env: Host['env']): Promise<string[]> {
  const program = findWsl(env)
  if (!program) return []
  const child = startProgram([program, '--list', '--quiet'], {
    env: environmentFor(env),
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: LIST_TIMEOUT_MS,
  })
  const [output, [code]] = await Promise.all([buffer(child.stdout!), once(child, 'close')])
  const names = code === 0 ? wordsIn(output).split(/[\r\n]+/) : []
  return names.filter((name) => DISTRIBUTION.test(name) && !/^(docker|rancher)-desktop/.test(name))
}
