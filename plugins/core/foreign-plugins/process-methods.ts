// The programs that a guest runs for a session. Each has a sandbox of its own, which shows that session's workspace.
import { dirname } from 'node:path'
import { z } from 'zod'
import { type BridgeMethods, BridleError, type ExitStatus, type RunningProcess } from '#sdk'
import { join } from '#sdk/node/paths'
import { type Access, checked } from './access.ts'
import { confinementOf } from './confined-node.ts'
import { denied } from './file-access.ts'
import { Path } from './file-methods.ts'
import { grantedFolders } from './granted.ts'
import { Claim } from './invocations.ts'

const MAX_RUNNING = 16
const MAX_COLLECTED_BYTES = 8 * 1024 * 1024
const SHELL = /(^|\/)(ba|z|da)?sh$/

const Request = z.object({
  argv: z.array(z.string()).min(1),
  cwd: Path,
  env: z.record(z.string(), z.string()),
})
type Request = z.infer<typeof Request>

function commandLineOf(argv: string[]): string {
  if (SHELL.test(argv[0]!) && /^-\w*c$/.test(argv[1] ?? '')) return argv[2] ?? ''
  return argv.map((word) => (/^[\w./=:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ')
}

/** The plugin's variables are set only inside the sandbox, where they cannot affect the programs that set it up. */
function launcherFor(env: Request['env']): { script: string; carriers: Request['env'] } {
  const pairs = Object.entries(env).filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
  const carriers = Object.fromEntries(pairs.map((pair, index) => [`BRIDLE_CARRIED_${index}`, pair.join('=')]))
  const exports = Object.keys(carriers).map((name) => `export "$${name}"; unset ${name}; `)
  return { script: `cd "$0" || exit 126; ${exports.join('')}exec "$@"`, carriers }
}

export function processMethods(access: Access): BridgeMethods {
  const { ctx, plugin } = access
  const unloaded = new AbortController()
  const children = new Map<number, RunningProcess & { outputs: AsyncIterator<string>[] }>()
  let running = 0
  let lastId = 0
  ctx.effect(() => () => unloaded.abort())

  async function start(claim: NonNullable<Claim>, { argv, cwd, env }: Request): Promise<RunningProcess> {
    access.need('Running a program', 'subprocess')
    const agent = await ctx.agents.resume(access.session(claim.sessionId).id)
    const { workspace } = agent
    const roots = workspace.origin ? [] : [workspace.root]
    const command = commandLineOf(argv)
    const effects = [{ kind: 'run', command, cwd: workspace.root, inside: true } as const]
    const reason = await ctx.policy.check({ name: `plugin ${access.id}`, effects, agent })
    if (reason) throw denied(reason)
    await ctx.get('secrets')?.learnFile(agent, '.')

    // Only while a tool or a command runs can a change be told from the user's own, and so be undone.
    const invocation = access.invocations.find(claim)
    const { mode, readOnly } = ctx.permissions.rightsOf(agent)
    const granted = grantedFolders(access, 'write', roots).length > grantedFolders(access, 'write', []).length
    const writer = granted && mode !== 'read-only' && invocation?.asked ? invocation : undefined
    const started = Promise.withResolvers<RunningProcess>()

    async function run(writes: boolean): Promise<void> {
      const own = await confinementOf(access, roots, writes ? roots : [])
      const nodeFiles = [dirname(process.execPath), join(process.execPath, '../../lib')]
      const subprocess = ctx.get('subprocess')!
      const { PATH, LANG } = { ...ctx.host.env, ...(await subprocess.environment?.()) }
      const { home } = plugin.setup
      const { script, carriers } = launcherFor(env)
      const child = await subprocess.spawn(['/bin/sh', '-c', script, cwd, ...argv], {
        cwd: home,
        env: {
          PATH,
          LANG,
          HOME: home,
          DSH_HOME: home,
          ELECTRON_RUN_AS_NODE: process.versions.electron && '1',
          ...carriers,
        },
        ownEnvOnly: true,
        input: true,
        encoding: 'latin1',
        confinement: { ...own, readable: [...own.readable, ...nodeFiles], readOnly: [...own.readOnly, ...readOnly] },
        signal: AbortSignal.any([unloaded.signal, ...(writes ? [writer!.over] : [])]),
      })
      started.resolve(child)
      await child.exited
    }

    if (Math.max(running, children.size) >= MAX_RUNNING)
      throw new BridleError('TOO_MANY', `A plugin may run ${MAX_RUNNING} programs at once.`)
    running++
    const checkpoints = writer && !writer.exec ? ctx.get('checkpoints') : undefined
    const ended = (checkpoints ? checkpoints.cover(agent, command, run) : run(Boolean(writer)))
      .catch(started.reject)
      .finally(() => running--)
    writer?.leftovers.push(ended)
    return started.promise
  }

  async function collect(child: RunningProcess, stream: AsyncIterable<string>): Promise<string> {
    let text = ''
    for await (const piece of stream) {
      if ((text += piece).length <= MAX_COLLECTED_BYTES) continue
      child.kill()
      throw new BridleError('ENOBUFS', `The program printed more than ${MAX_COLLECTED_BYTES / 2 ** 20} MiB.`)
    }
    return text
  }

  return {
    'process.start': checked([Claim.unwrap(), Request], async (claim, request) => {
      const child = await start(claim, request)
      children.set(++lastId, {
        ...child,
        outputs: [child.stdout, child.stderr].map((each) => each[Symbol.asyncIterator]()),
      })
      return lastId
    }),
    'process.read': checked(
      [z.int(), z.int()],
      async (id, index) => (await children.get(id)?.outputs[index]?.next())?.value as unknown,
    ),
    'process.write': checked([z.int(), z.string().nullable()], (id, content) => {
      const stdin = children.get(id)?.stdin
      if (content === null) stdin?.end()
      else stdin?.write(Buffer.from(content, 'base64'))
    }),
    'process.exited': checked([z.int()], (id): Promise<ExitStatus> | undefined => children.get(id)?.exited),
    'process.end': checked([z.int()], (id) => children.get(id)?.kill()),
    'process.forget': checked([z.int()], (id) => void children.delete(id)),

    'process.run': checked(
      [Claim.unwrap(), Request, z.string(), z.number().nullable()],
      async (claim, request, input, timeoutMs) => {
        const child = await start(claim, request)
        child.stdin?.write(Buffer.from(input, 'base64'))
        child.stdin?.end()
        let timedOut = false
        const timer = timeoutMs ? setTimeout(() => ((timedOut = true), child.kill()), timeoutMs) : undefined
        const [stdout, stderr, exit] = await Promise.all([
          collect(child, child.stdout),
          collect(child, child.stderr),
          child.exited,
        ]).finally(() => clearTimeout(timer))
        return { ...exit, stdout, stderr, timedOut }
      },
    ),
  }
}
