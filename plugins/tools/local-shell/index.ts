import { BridleError, type Context, type Shell, type Subprocess } from '#sdk'
import type { BashParser } from './bash-parser.ts'

export const name = 'local-shell'
export const inject = ['host', 'subprocess']

/** A command is one argument of the shell, and the system limits the size of that. */
const MAX_COMMAND_BYTES = process.platform === 'win32' ? 10_000 : 100_000

export function apply(ctx: Context): void {
  const { host, subprocess } = ctx
  ctx.provide('shell', process.platform === 'win32' ? powershell(subprocess) : bash(subprocess, host.env))
}

function checked(command: string): string {
  if (command.includes('\0')) throw new BridleError('BAD_COMMAND', 'A command cannot contain a NUL character.')
  if (Buffer.byteLength(command) <= MAX_COMMAND_BYTES) return command
  throw new BridleError(
    'BAD_COMMAND',
    `The command is over the limit of ${MAX_COMMAND_BYTES} bytes. Write it to a file and run that.`,
  )
}

function bash(subprocess: Subprocess, env: Record<string, string | undefined>): Shell {
  const variables = new Map(['HOME', 'BRIDLE_HOME'].map((variable) => [variable, env[variable]]))
  let parser: Promise<BashParser> | undefined
  return {
    dialect: 'bash',
    // One real pipe keeps both streams in order, on stdout. Node's own are sockets, on which `>/dev/stderr` fails.
    start: async (command, options) =>
      subprocess.spawn(['bash', '-c', 'exec bash -c "$1" > >(cat) 2>&1', 'bash', checked(command)], options),
    async parse(command) {
      parser ??= import('./bash-parser.ts').then(({ loadBashParser }) => loadBashParser(variables))
      return (await parser)(checked(command))
    },
  }
}

function powershell(subprocess: Subprocess): Shell {
  return {
    dialect: 'powershell',
    async start(command, options) {
      const script = `[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); $ProgressPreference = 'SilentlyContinue'\n${checked(command)}`
      return subprocess.spawn(
        ['powershell.exe', '-NoLogo', '-NoProfile', '-NonInteractive', '-Command', script],
        options,
      )
    },
    // The words are a rough cut: enough for a rule to deny, never enough to allow.
    async parse(command) {
      const commands = checked(command)
        .split(/[;|&\n(){}]/)
        .map((part) => part.match(/[^\s'"]+/g) ?? [])
      return { commands: commands.filter((words) => words.length > 0), reads: [], writes: [], opaque: true }
    },
  }
}
