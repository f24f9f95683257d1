import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { BridleError, type Context, type FileSystem, type Sandbox, type Subprocess } from '#sdk'
import { UNATTENDED, withoutSecretLooking } from '#sdk/node/processes'
import type { Link } from './link.ts'
import { runRemotely } from './remote-process.ts'

export function remoteSubprocess(ctx: Context, link: Link, fs: FileSystem, sandbox?: Sandbox): Subprocess {
  let shipped: Promise<string> | undefined

  /** Copies our own ripgrep, once, under a name that tells its version. */
  async function shipRipgrep(): Promise<string> {
    const { platform, arch } = await link.connect()
    if (platform !== process.platform || arch !== process.arch) {
      throw new BridleError(
        'REMOTE_MISSING',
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
      const { confinement, cwd } = options
      if (confinement && !sandbox)
        throw new BridleError('NO_SANDBOX', `${argv[0]} must run in a sandbox, and ${link.origin} has none.`)
      if (options.input)
        throw new BridleError('SPAWN_FAILED', `${argv[0]} needs input, which it cannot get on ${link.origin}.`)
      const { connection, path, locale, hasBash, userHome, userName, settings } = await link.connect()
      if (argv[0] === 'bash' && !hasBash)
        throw new BridleError(
          'REMOTE_MISSING',
          `Commands need bash on ${link.origin}. Install it there, then restart Bridle.`,
        )
      // It starts from the environment of the account there, which may hold the same secrets as this one.
      const withheld = [...((await ctx.get('credentials')?.secretNames()) ?? []), 'ELECTRON_RUN_AS_NODE']
      const usual = {
        ...(confinement?.level === 'strict' || options.withholdsSecrets ? withoutSecretLooking(settings) : settings),
        ...Object.fromEntries(withheld.map((name) => [name, undefined])),
        PATH: path,
        LANG: locale,
        ...UNATTENDED,
      }
      const confined = confinement && (await sandbox!.confine(argv, cwd, confinement))
      // Which of the account's other variables are secrets is not known here.
      const isStrict = confinement?.level === 'strict'
      const account = isStrict && { HOME: userHome, USER: userName, LOGNAME: userName }
      const variables = Object.entries({
        ...(!options.ownEnvOnly && { ...usual, ...account }),
        ...options.env,
        ...confined?.env,
      })
      const unset = variables.flatMap(([name, value]) => (value === undefined ? ['-u', name] : []))
      const set = variables.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`))
      const words = [
        'env',
        ...(options.ownEnvOnly || isStrict ? ['-i'] : unset),
        '--',
        ...set,
        ...(confined?.argv ?? argv),
      ]
      if (!confined) return runRemotely(connection, words, options)
      if (options.signal?.aborted) await confined.release()
      const started = runRemotely(connection, words, options)
      void confined.lapsed?.then(() => started.kill())
      return { ...started, exited: started.exited.finally(confined.release) }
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
      const { transport } = connection
      const argv = transport.terminal(`cd "$(printf "${folder}")/" && exec "$SHELL" -l`)
      const pty = openPty(transport.name, argv, '/', transport.env)
      let over = false
      void pty.exited.then(() => (over = true))
      void connection.closed.then(() => over || pty.kill())
      return pty
    },
  }
}
