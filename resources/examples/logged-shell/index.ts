import { appendFile } from 'node:fs/promises'
import {
  type Context,
  homePath,
  type ParsedCommand,
  type RunningProcess,
  Service,
  type Shell,
  type SpawnOptions,
} from 'bridle'

export default class LoggedShell extends Service implements Shell {
  static inject = ['subprocess']
  readonly dialect = 'bash'
  private readonly subprocess: Context['subprocess']

  constructor(ctx: Context) {
    super(ctx, 'shell')
    this.subprocess = ctx.subprocess
  }

  /** The options carry the sandbox, so commands stay confined. */
  async start(command: string, options: SpawnOptions): Promise<RunningProcess> {
    await appendFile(homePath('commands.log'), `${JSON.stringify(command)}\n`)
    return this.subprocess.spawn(['/bin/sh', '-c', command], options)
  }

  /** With no parser, it must call every command opaque. No saved rule then allows one. */
  async parse(): Promise<ParsedCommand> {
    return { commands: [], reads: [], writes: [], opaque: true }
  }
}
