import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { BridleError, type Context, type FileSystem, type Subprocess } from '#sdk'
import { UNATTENDED } from '#sdk/node/processes'
import type { Link } from './link.ts'
import { runRemotely } from './remote-process.ts'
import { quote } from './sections.ts'

export function remoteSubprocess(ctx: Context, link: Link, fs: FileSystem): Subprocess {
  let shipped: Promise<string> | undefined

  /** Copies our own ripgrep, once, under a name that tells its version. */
  async function shipRipgrep(): Promise<string> {
    const { platform, arch } = await link.connect()
    if (platform !== process.platform || arch !== process.arch) {
      throw new BridleError(
        'SSH_MISSING',
        `Searching needs ripgrep on ${link.origin}, and Bridle's own does not run on ${platform} ${arch}. Install ripgrep there, then restart Bridle.`,
      )
    }
    const bytes = await readFile(await ctx.subprocess.locate('rg'))
    const name = `rg-${createHash('sha256').update(bytes).digest('hex').slice(0, 12)}`
    const target = await fs.resolve(`~/.bridle/bin/${name}`, { cwd: '/' })
    if (!(await fs.stat(target))) await fs.writeBytes(target, bytes)
    await fs.setMode(target, 0o700)
    return target.targetKey
  }

  return {
    async spawn(argv, options) {
      if (options.confinement)
        throw new BridleError('NO_SANDBOX', `${argv[0]} must run in a sandbox, and ${link.origin} has none.`)
      if (options.input) throw new BridleError('SPAWN_FAILED', `${argv[0]} needs input, which it cannot get over SSH.`)
      const { connection, path, locale, hasBash } = await link.connect()
      if (argv[0] === 'bash' && !hasBash)
        throw new BridleError(
          'SSH_MISSING',
          `Commands need bash on ${link.origin}. Install it there, then restart Bridle.`,
        )
      // It starts from the environment of the account there, which may hold the same secrets as this one.
      const withheld = [...((await ctx.get('credentials')?.secretNames()) ?? []), 'ELECTRON_RUN_AS_NODE']
      const usual = {
        ...Object.fromEntries(withheld.map((name) => [name, undefined])),
        PATH: path,
        LANG: locale,
        ...UNATTENDED,
      }
      const variables = Object.entries({ ...(!options.ownEnvOnly && usual), ...options.env })
      const unset = variables.flatMap(([name, value]) => (value === undefined ? ['-u', name] : []))
      const set = variables.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`))
      return runRemotely(connection, ['env', ...(options.ownEnvOnly ? ['-i'] : unset), '--', ...set, ...argv], options)
    },

    async locate() {
      const { ripgrep } = await link.connect()
      if (ripgrep) return ripgrep
      shipped ??= shipRipgrep()
      shipped.catch(() => (shipped = undefined))
      return shipped
    },

    async openTerminal(cwd) {
      const [{ connection }, { openPty }] = await Promise.all([link.connect(), import('#sdk/node/pty')])
      // The login shell reads this, and shells differ in how they quote, so the path goes as numbers.
      const folder = [...Buffer.from(cwd)].map((byte) => `\\${byte.toString(8)}`).join('')
      const command = `exec /bin/sh -c ${quote(`cd "$(printf "${folder}")/" && exec "$SHELL" -l`)}`
      const args = connection.argumentsOf(['-tt', '-oControlMaster=no'], command)
      const pty = openPty('ssh', [connection.program, ...args], '/', connection.env)
      let over = false
      void pty.exited.then(() => (over = true))
      void connection.closed.then(() => over || pty.kill())
      return pty
    },
  }
}
