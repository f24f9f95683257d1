import { Command, CommanderError, InvalidArgumentError, Option } from 'commander'
import { messageOf, PERMISSION_MODES, UsageError } from '#sdk'
import { forStdout, type FrontEnd, note } from '#sdk/front-end'
import manifest from '../../package.json'
import { followLanguageSetting, systemLocale } from '../kernel/language.ts'
import { forgetLaunch } from '../kernel/user-environment.ts'
import { EXIT, type ExitCode } from './exit-codes.ts'

const FRONT_ENDS = import.meta.glob<FrontEnd>('../../plugins/*/*/cli.ts', { eager: true, import: 'default' })

type Action<Args extends unknown[]> = (...args: Args) => Promise<ExitCode | void> | ExitCode | void

/** Loads a command's code only when it is the one that runs. */
function lazy<Args extends unknown[]>(load: () => Promise<Action<Args>>): (...args: Args) => Promise<void> {
  return async (...args) => {
    const action = await load()
    process.exitCode = (await action(...args)) ?? EXIT.done
  }
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number from 0 to 65535.')
  return Number(text)
}

function parseLimit(text: string): number {
  const limit = Number(text)
  if (!(limit > 0 && Number.isFinite(limit))) throw new InvalidArgumentError('Give a number above 0.')
  return limit
}

function parseCount(text: string): number {
  const count = parseLimit(text)
  if (!Number.isInteger(count)) throw new InvalidArgumentError('Give a whole number.')
  return count
}

function modeOption(): Option {
  return new Option('--mode <mode>', 'what runs without asking').choices(PERMISSION_MODES)
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}

function patchOption(): Option {
  return new Option('--patch <file>', 'rows to lay over the profile (repeatable)').argParser(collect)
}

forgetLaunch(process.env)
// Ctrl+Z then waits for the present write to end, and so never leaves the database locked for other processes.
if (process.platform !== 'win32') process.on('SIGTSTP', () => process.kill(process.pid, 'SIGSTOP'))

const program = new Command('bridle')
  .description(manifest.description)
  .version(manifest.version)
  .exitOverride()
  .helpCommand(true)
  .argument('[folder]', 'open the desktop app, in this folder')
  .option('--safe-mode', 'load no installed plugin; works with every command')
  // The environment carries it to this process's kernel and to the desktop app's alike.
  .on('option:safe-mode', () => (process.env.BRIDLE_SAFE_MODE = '1'))
  .configureHelp({ showGlobalOptions: true, styleTitle: forStdout, styleDescriptionText: forStdout })
  .configureOutput({ outputError: (text) => note(text.trimEnd()) })
  .action(lazy(async () => (await import('./open.ts')).open))

program
  .command('run')
  .description('run one turn without a window: the answer on stdout, progress on stderr')
  .argument('[prompt]', 'the task (default: standard input)')
  .option('--cwd <dir>', 'the workspace (default: the current folder)')
  .option('--model <provider/model>', 'the model')
  .option('--preset <name>', 'the tools and prompt')
  .addOption(modeOption())
  .addOption(patchOption())
  .option('--resume <id>', 'go on in this session')
  .addOption(
    new Option('--replay <file>', 'rerun an exported session, with its answers in place of a model').conflicts([
      'resume',
      'model',
      'preset',
    ]),
  )
  .addOption(
    new Option('--until <command>', 'make the task a goal, and go on until this command passes').conflicts('replay'),
  )
  .option('--max-steps <n>', 'stop after this many steps', parseCount)
  .option('--max-tool-calls <n>', 'stop after this many tool calls', parseCount)
  .option('--max-tokens <n>', 'stop after this many tokens, read and written', parseCount)
  .option('--max-cost <n>', 'stop after this many US dollars', parseLimit)
  .option('--max-seconds <n>', 'stop after this long', parseLimit)
  .option('--json', 'print session events instead, one per line')
  .action(lazy(async () => (await import('./run.ts')).run))

program
  .command('serve')
  .description('serve the workbench to a browser, and to paired devices')
  .option('--port <n>', 'the port (default: a free one)', parsePort)
  .option('--host <address>', 'where to listen (default: 127.0.0.1); beyond loopback it needs TLS or a tunnel')
  .option('--tls', 'use a certificate that Bridle signs itself')
  .option('--tls-cert <file>', 'use this PEM certificate')
  .option('--tls-key <file>', 'and this PEM key')
  .option('--tunnel <url>', 'the address at which an encrypting tunnel or proxy leads here')
  .option('--pair', 'show a code that pairs one device')
  .addOption(patchOption())
  .action(lazy(async () => (await import('./serve.ts')).serve))

for (const [path, frontEnd] of Object.entries(FRONT_ENDS)) {
  const command = program.command(frontEnd.command).description(frontEnd.description)
  for (const [flags, description] of Object.entries(frontEnd.options)) command.option(flags, description)
  const row = path.split('/').slice(-3, -1).join('/')
  command.addOption(modeOption()).action(async (options: unknown) => {
    const { requireRow, withLink } = await import('./link.ts')
    requireRow(row)
    await frontEnd.run(options as never, withLink)
  })
}

const sessions = program.command('sessions').description('list, inspect, export, import and delete sessions')
sessions
  .command('list')
  .description('list sessions, latest first')
  .option('--json', 'as a JSON array')
  .action(lazy(async () => (await import('./sessions.ts')).list))
sessions
  .command('export <id>')
  .description('write a session to stdout as JSON Lines')
  .action(lazy(async () => (await import('./sessions.ts')).exportSession))
for (const [direction, description] of [
  ['undo', 'revert the files and Git state of the last turn that is not undone yet'],
  ['redo', 'take back the last undo'],
] as const) {
  sessions
    .command(`${direction} <id>`)
    .description(description)
    .option('--dry-run', 'list what would change, and change nothing')
    .option('--turn <number>', 'this turn')
    .option('--keep <paths...>', 'leave these files as they are')
    .option('--yes', 'do not ask about files that a short command probably wrote')
    .option('--overwrite', 'also where someone else may have changed a file')
    .action(lazy(async () => (await import('./undo.ts'))[direction]))
}
sessions
  .command('versions <id>')
  .description('list the versions of files that were replaced while a command ran')
  .option('--restore <number>', 'put this one back')
  .action(lazy(async () => (await import('./versions.ts')).versions))
sessions
  .command('import <file>')
  .description('make a session from an exported one, and print its id')
  .option('--cwd <dir>', 'its workspace (default: the recorded one)')
  .action(lazy(async () => (await import('./sessions.ts')).importSession))
sessions
  .command('request <id> <step>')
  .description("print the request of a session's STEPth model call, from 1, as JSON")
  .action(lazy(async () => (await import('./sessions.ts')).request))
sessions
  .command('move <id> <folder>')
  .description('point a session at the new place of its folder')
  .action(lazy(async () => (await import('./sessions.ts')).move))
sessions
  .command('delete <id>')
  .description('delete a session for good')
  .action(lazy(async () => (await import('./sessions.ts')).deleteSession))

const plugin = program
  .command('plugin')
  .description('install and manage plugins, collections of skills and marketplaces')
plugin
  .command('add <source>')
  .description('install or update a plugin from a folder, a file, an archive, a git URL, npm or NAME@MARKETPLACE')
  .option('--yes', 'agree to what it asks for')
  .option('--trust', 'run it outside the sandbox, with all your rights')
  .option('--set <key=value>', 'give it an option (repeatable)', collect)
  .action(lazy(async () => (await import('./plugin.ts')).add))
plugin
  .command('update [name]')
  .description('fetch a plugin or a marketplace again, or all that are enabled')
  .option('--yes', 'agree to what it asks for')
  .option('--trust', 'run it outside the sandbox, with all your rights')
  .action(lazy(async () => (await import('./plugin.ts')).update))
plugin
  .command('search [words...]')
  .description('list or search the plugins of your marketplaces')
  .option('--json', 'as a JSON array')
  .action(lazy(async () => (await import('./plugin.ts')).search))
plugin
  .command('set <name> [key=value...]')
  .description("set a plugin's options, and print them")
  .option('--unset <key>', 'take an option away (repeatable)', collect)
  .action(lazy(async () => (await import('./plugin.ts')).set))
plugin
  .command('enable <name>')
  .description('switch a plugin on')
  .action(lazy(async () => (await import('./plugin.ts')).enable))
plugin
  .command('disable <name>')
  .description('switch a plugin off, and keep its data')
  .action(lazy(async () => (await import('./plugin.ts')).disable))
plugin
  .command('list')
  .description('list the installed plugins, with their state and permissions')
  .option('--json', 'as a JSON array')
  .action(lazy(async () => (await import('./plugin.ts')).list))
plugin
  .command('remove <name>')
  .description('remove a plugin and its data')
  .action(lazy(async () => (await import('./plugin.ts')).remove))

const auth = program.command('auth').description('keep keys in the OS keychain')
auth
  .command('set <name>')
  .description('store a key, read from a prompt or standard input')
  .action(lazy(async () => (await import('./auth.ts')).set))
auth
  .command('remove <name>')
  .description('remove a key')
  .action(lazy(async () => (await import('./auth.ts')).remove))

program
  .command('config')
  .description('inspect the profile')
  .command('dump')
  .description('print the rows that the kernel would load, as YAML')
  .addOption(new Option('--profile <name>', 'which profile').choices(['app', 'headless']).default('app'))
  .addOption(patchOption())
  .action(lazy(async () => (await import('./config.ts')).dump))

program
  .command('backup <file>')
  .description('write sessions, settings, bots, memory and plugins into one file, with no secrets')
  .action(lazy(async () => (await import('./backup.ts')).backup))

program
  .command('restore <file>')
  .description('verify a backup, set the present data aside, and put the backup in its place')
  .action(lazy(async () => (await import('./backup.ts')).restore))

program
  .command('doctor')
  .description('check this installation, and say how to mend it')
  .option('--self-test', 'try the main job with a built-in script and no key, and print a report for a bug')
  .action(lazy(async () => (await import('./doctor.ts')).doctor))

program
  .command('trust')
  .description('review the hooks, MCP servers and imports that wait for your trust')
  .option('--yes', 'trust them without asking')
  .action(lazy(async () => (await import('./trust.ts')).trust))

function report(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage
    return
  }
  note(`bridle: ${messageOf(error)}`)
  process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed
}

// A reader that has seen enough, such as `head`, is no failure of ours.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

// Exits as soon as the output is written, without waiting for idle connections to time out.
void followLanguageSetting(systemLocale())
  // Left to itself, commander would take the packaged app's script for an argument.
  .then(() => program.parseAsync(process.argv))
  .catch(report)
  .then(() => process.stderr.write('', () => process.stdout.write('', () => process.exit())))
