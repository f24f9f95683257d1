// Starts a command under what it was allowed, and follows it through a question about the package registries.
import { BridleError, type Context, isSecretVariable, type ToolExecution } from '#sdk'
import { isAmongRegistries } from '#sdk/node'
import type { Access } from './access.ts'
import { BlockLog } from './blocks.ts'
import { Job } from './job.ts'
import { RegistryQuestion } from './registry-question.ts'

export type BashArgs = {
  command: string
  description?: string
  timeoutMs?: number
  workdir?: string
  run_in_background?: boolean
  access?: Access
}

export interface Command {
  args: BashArgs
  job: Job
  question: RegistryQuestion
  /** Absent outside the sandbox. */
  blocks?: BlockLog
}

/** Runs in the folder that was judged, whatever a link has been pointed at since. */
export async function startCommand(
  { host: { env }, permissions, policy, tools }: Pick<Context, 'host' | 'permissions' | 'policy' | 'tools'>,
  args: BashArgs,
  exec: ToolExecution<BashArgs>,
  registriesAllowed = false,
): Promise<Command> {
  const { agent, effects } = exec
  const { fs, root, shell, sandbox } = agent.workspace
  const cwd = effects.find((effect) => effect.kind === 'run')?.cwd ?? root
  if ((await fs.stat(await fs.resolve(cwd, { cwd: root })))?.type !== 'directory') {
    throw new BridleError('FS_NOT_FOUND', `There is no folder ${cwd} to run the command in.`)
  }
  const background = args.run_in_background
  const place = { cwd, signal: background ? undefined : exec.signal }
  const question = new RegistryQuestion(tools, exec)
  const given = await permissions.confinementOf(exec)
  if (!given) return { args, question, job: new Job(await shell.start(args.command, place)) }

  async function isRegistry(host: string, port: number): Promise<boolean> {
    if (given?.level !== 'strict' || policy.deniesHost(host)) return false
    return isAmongRegistries(await sandbox!.registries(), host, port)
  }

  async function allowsHost(host: string, port: number): Promise<boolean> {
    if (await given?.allowsHost?.(host, port)) return true
    if (!(await isRegistry(host, port))) return false
    const allowed = registriesAllowed || (await question.ask(host))
    if (!allowed) blocks.registryBlocked(host)
    return allowed
  }

  const confinement = {
    ...given,
    background,
    onCopying: (count: number) =>
      void import('./messages.ts').then(({ t }) => exec.progress(`${t('copying', { count })}\n`)),
    allowsHost: given.level === 'strict' || given.allowsHost ? allowsHost : undefined,
  }
  const withheld = Object.entries(given.level === 'strict' ? env : {})
    .filter(([name, value = '']) => isSecretVariable(name, value) && !given.variables?.includes(name))
    .map(([name]) => name)
  const blocks = new BlockLog(
    confinement,
    { agent, cwd, command: args.command, parsed: await shell.parse(args.command) },
    policy.deniesHost,
    question,
    withheld,
  )
  const job = new Job(await shell.start(args.command, { ...place, confinement: blocks.confinement }))
  void blocks.flooded.then(() => {
    if (!place.signal?.aborted) blocks.note('It was stopped, as it kept trying to connect.')
    return job.stop()
  })
  return { args, question, blocks, job }
}

/**
 * Shows its output until it ends or its wait is over. The time that the user takes does not count. It `gave-up`
 * if it failed while the user thought about it, and they then allowed the registries.
 */
export async function watchCommand(
  { job, question }: Command,
  wait: () => number | Promise<void>,
  exec: ToolExecution<BashArgs>,
): Promise<'gave-up' | undefined> {
  const watch = (until: number | Promise<unknown>): Promise<void> =>
    job.watch(until, exec.signal, (text) => exec.progress(text))
  try {
    const started = Date.now()
    const limit = wait()
    await watch(limit)
    const { answer, isOpen } = question
    if (!answer) return undefined
    await watch(answer)
    if (question.isOpen && job.exit?.code) return (await answer) ? 'gave-up' : undefined
    if (typeof limit === 'number') await watch(Math.max(started + limit + question.waitedMs - Date.now(), 0))
    else if (isOpen) await watch(wait())
    return undefined
  } finally {
    await question.close()
  }
}
