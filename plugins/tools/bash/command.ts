// Starts a command under what it was allowed, and follows it through a question about the package registries.
import { dirname } from 'node:path'
import { BridleError, type Context, isSecretVariable, type ToolExecution } from '#sdk'
import { isAmongRegistries, type PortConnector } from '#sdk/node'
import { foldersVisited, isKnownWord, pathFrom } from '#sdk/shared'
import { resolveFor } from '#sdk/shared/call-target'
import type { Access } from '#sdk/shared/access'
import { BlockLog } from './blocks.ts'
import { Job } from './job.ts'
import { RefusedWrites } from './refused-writes.ts'
import { RegistryQuestion } from './registry-question.ts'

/** As in `npm install | tail`, where only the last program's status is given. */
const HIDES_STATUS = /[|;\n]/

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
  blocks?: BlockLog | RefusedWrites
  /** Absent unless it has a loopback of its own. */
  connect?: PortConnector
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
  if (sandbox && args.access?.write) await makeGrantedTargets(args.command, cwd, exec)
  const given = await permissions.confinementOf(exec)
  if (!given) return { args, question, job: new Job(await shell.start(args.command, place)) }

  const site = { agent, cwd, command: args.command, parsed: await shell.parse(args.command) }
  const withheld = Object.entries(given.level === 'denials' || agent.workspace.origin ? {} : env)
    .filter(([name, value = '']) => isSecretVariable(name, value) && !given.variables?.includes(name))
    .map(([name]) => name)
  if (given.level === 'writes') {
    const onMarking = (): void =>
      exec.progress('[Marking the files that commands may write. A large folder takes a while, once.]\n')
    const started = await shell.start(args.command, { ...place, confinement: { ...given, onMarking } })
    return { args, question, blocks: new RefusedWrites(given, site, withheld), job: new Job(started) }
  }

  async function isRegistry(host: string, port: number): Promise<boolean> {
    if (given?.level !== 'strict' || policy.deniesHost(host, agent.workspace)) return false
    return isAmongRegistries(await sandbox!.registries(), host, port)
  }

  async function allowsHost(host: string, port: number): Promise<boolean> {
    if (await given?.allowsHost?.(host, port)) return true
    if (!(await isRegistry(host, port))) return false
    const allowed = registriesAllowed || (await question.ask(host))
    if (!allowed) blocks.registryBlocked(host)
    return allowed
  }

  let connect: PortConnector | undefined
  const confinement = {
    ...given,
    onOwnLoopback: (own: PortConnector) => void (connect = own),
    background,
    onCopying: (count: number) =>
      exec.progress(`[Copying ${count} installed files once, so that a command cannot change your package cache.]\n`),
    allowsHost: given.level === 'strict' || given.allowsHost ? allowsHost : undefined,
  }
  const blocks = new BlockLog(confinement, site, (host) => policy.deniesHost(host, agent.workspace), question, withheld)
  const job = new Job(await shell.start(args.command, { ...place, confinement: blocks.confinement }))
  void blocks.flooded.then(() => {
    if (!place.signal?.aborted) blocks.note('It was stopped, as it kept trying to connect.')
    return job.stop()
  })
  return { args, question, blocks, job, connect }
}

/** Only what exists can be opened to a command, and a granted path that is missing is otherwise made as a folder. */
async function makeGrantedTargets(
  command: string,
  cwd: string,
  { agent, effects }: ToolExecution<BashArgs>,
): Promise<void> {
  const { commands, writes } = await agent.workspace.shell.parse(command)
  const targets = foldersVisited(commands).flatMap((folder) =>
    writes.map((path) => pathFrom(pathFrom(cwd, folder), path)),
  )
  for (const target of targets.filter(isKnownWord)) {
    const file = await resolveFor(agent, target)
    const { fs, root } = agent.workspace
    if (file.inside || !effects.some((effect) => effect.kind === 'write' && effect.path === file.targetKey)) continue
    if (await fs.stat(await fs.resolve(dirname(file.targetKey), { cwd: root })))
      await fs.writeBytes(file, new Uint8Array(), { intent: { kind: 'create' } }).catch(() => undefined)
  }
}

/**
 * Shows its output until it ends or its wait is over. The time that the user takes does not count. It `gave-up`
 * if it may have failed while the user thought about it, and they then allowed the registries.
 */
export async function watchCommand(
  { args, job, question }: Command,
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
    const mayHaveFailed = job.exit && (job.exit.code !== 0 || HIDES_STATUS.test(args.command))
    if (question.isOpen && mayHaveFailed && !exec.signal.aborted) return (await answer) ? 'gave-up' : undefined
    if (typeof limit === 'number') await watch(Math.max(started + limit + question.waitedMs - Date.now(), 0))
    else if (isOpen) await watch(wait())
    return undefined
  } finally {
    await question.close()
  }
}
