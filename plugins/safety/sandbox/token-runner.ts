// A program for Windows. It marks folders as writable for an identity, and starts a command under a token that may
// write only where its two identities may. Both block, so neither is done in the kernel.
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { AclSandbox, AclWriteGrant, tempWriteSid, workspaceWriteSid } from '@deepseek-ai/dsh-sandbox-windows-acl'
import koffi from 'koffi'
import { startProgram } from '#sdk/node/programs'

/** An identity is any text. Its SID is derived from it. */
export interface Mark {
  kind: 'workspace' | 'session'
  identity: string
  path: string
}

export type RunnerTask =
  | { kind: 'mark' | 'unmark'; marks: Mark[] }
  /** `nodeOptions` are the command's, and were kept from this program, which is not confined. */
  | { kind: 'run'; workspace: string; session: string; temp: string; nodeOptions?: string }
  | { kind: 'batch'; nodeOptions?: string }

const SID_OF = { workspace: workspaceWriteSid, session: tempWriteSid }
const STANDARD_HANDLES = [-10, -11, -12]

function change({ kind, identity, path }: Mark, stays: boolean): void {
  if (!stays && !existsSync(path)) return
  const grant = AclWriteGrant.create(SID_OF[kind](identity))
  grant.add(path, stays)
  grant.dispose()
}

/** A restricted program dies if it has to make a console, and the app's binary has none to share. This one starts hidden, as we did. */
function ensureConsole(): void {
  const kernel32 = koffi.load('kernel32.dll')
  const handleOf = kernel32.func('intptr_t GetStdHandle(int)')
  const setHandle = kernel32.func('int SetStdHandle(int, intptr_t)')
  const handles: number[] = STANDARD_HANDLES.map((each) => handleOf(each))
  if (kernel32.func('int AllocConsole()')()) STANDARD_HANDLES.forEach((each, index) => setHandle(each, handles[index]))
}

function restoreEnvironment(nodeOptions: string | undefined): void {
  const { env } = process
  delete env.ELECTRON_RUN_AS_NODE
  if (nodeOptions) env.NODE_OPTIONS = nodeOptions
  else delete env.NODE_OPTIONS
}

async function runRestricted(task: Extract<RunnerTask, { kind: 'run' }>, argv: string[]): Promise<number> {
  const sandbox = new AclSandbox({
    mode: 'workspace-write',
    manageDacls: false,
    writableDirs: [],
    tempDir: task.temp,
    writeSid: SID_OF.workspace(task.workspace),
    tempWriteSid: SID_OF.session(task.session),
  })
  await sandbox.init()
  ensureConsole()
  delete process.env.ELECTRON_NO_ATTACH_CONSOLE
  // The package cannot quote for cmd.exe, so this program is started again, restricted, to do that.
  const isBatch = /\.(cmd|bat)$/i.test(argv[0] ?? '')
  const batch: RunnerTask = { kind: 'batch', nodeOptions: task.nodeOptions }
  if (!isBatch) restoreEnvironment(task.nodeOptions)
  const [command = '', ...args] = isBatch ? [...process.argv.slice(0, 2), JSON.stringify(batch), ...argv] : argv
  return (await sandbox.spawn({ command, args, stdio: 'inherit' }).wait()).exitCode
}

async function perform(task: RunnerTask, argv: string[]): Promise<number> {
  if (task.kind === 'run') return runRestricted(task, argv)
  if (task.kind === 'batch') {
    restoreEnvironment(task.nodeOptions)
    const [code] = await once(startProgram(argv, { env: process.env, stdio: 'inherit', windowsHide: false }), 'exit')
    return code
  }
  for (const mark of task.marks) change(mark, task.kind === 'mark')
  return 0
}

const [task = '', ...argv] = process.argv.slice(2)
perform(JSON.parse(task), argv).then(
  (code) => (process.exitCode = code | 0),
  (error: Error) => {
    process.stderr.write(`The write guard failed: ${error.message}\n`)
    process.exitCode = 127
  },
)
