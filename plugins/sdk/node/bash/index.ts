// What a provider of the `shell` seam builds on.
import { BridleError } from '../../errors.ts'
import type { ParsedCommand, Shell, Subprocess } from '../../workspace.ts'
import type { BashParser } from './bash-parser.ts'

/** A command is one argument of the shell, and the system limits the size of that. */
const MAX_COMMAND_BYTES = process.platform === 'win32' ? 10_000 : 100_000

export function checked(command: string): string {
  if (command.includes('\0')) throw new BridleError('BAD_COMMAND', 'A command cannot contain a NUL character.')
  if (Buffer.byteLength(command) <= MAX_COMMAND_BYTES) return command
  throw new BridleError(
    'BAD_COMMAND',
    `The command is over the limit of ${MAX_COMMAND_BYTES} bytes. Write it to a file and run that.`,
  )
}

/** Bash on the machine of `subprocess`. Its `environment` says what `$HOME` stands for in a command. */
export function bash(subprocess: Subprocess, environment: () => Promise<Record<string, string | undefined>>): Shell {
  let parser: Promise<BashParser> | undefined
  /** Permissions, guards, checkpoints and the tool each ask about the same command. */
  let last: { command: string; parsed: ParsedCommand } | undefined
  return {
    dialect: 'bash',
    // One real pipe keeps both streams in order, on stdout. Node's own are sockets, on which `>/dev/stderr` fails.
    // Under sshd, bash reads .bashrc unless told not to.
    start: async (command, options) =>
      subprocess.spawn(
        [
          'bash',
          '--norc',
          '-c',
          `exec bash --norc -c "$1" > >(cat) ${options.keepsErrorsApart ? '2> >(cat >&2)' : '2>&1'}`,
          'bash',
          checked(command),
        ],
        options,
      ),
    async parse(command) {
      if (last?.command === command) return structuredClone(last.parsed)
      const env = await environment()
      const variables = new Map(['HOME', 'BRIDLE_HOME'].map((variable) => [variable, env[variable]]))
      parser ??= import('./bash-parser.ts').then(({ loadBashParser }) => loadBashParser(variables))
      last = { command, parsed: (await parser)(checked(command)) }
      return structuredClone(last.parsed)
    },
  }
}
