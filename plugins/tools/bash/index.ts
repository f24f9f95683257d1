import { randomUUID } from 'node:crypto'
import { type Agent, BridleError, type Context, type ToolDefinition, type ToolExecution } from '#sdk'
import { Job } from './job.ts'
import { createShortener } from './long-output.ts'

export const name = 'bash'
export const inject = ['host', 'tools', 'fs', 'shell']

const DEFAULT_TIMEOUT_MS = 120_000
const MAX_TIMEOUT_MS = 600_000
const MAX_RUNNING_JOBS = 16
/** Long enough for a job that cannot start to say why. */
const JOB_START_MS = 300

interface BashArgs {
  command: string
  description?: string
  timeoutMs?: number
  workdir?: string
  run_in_background?: boolean
}

/** `status` is empty for a command that simply succeeded. */
type Report = { output: string; status: string; exitCode?: number }

const output: ToolDefinition<unknown, Report>['output'] = {
  render: (_, report) => [{ type: 'text', text: textOfReport(report) }],
  meta: (_, { exitCode }) => ({ exitCode }),
}

function textOfReport(report: Report): string {
  return [report.output, report.status && `[${report.status}]`].filter(Boolean).join('\n') || '[No output.]'
}

function endOf({ exit }: Job): string {
  return exit?.signal ? `Ended by ${exit.signal}.` : `Exit code ${exit?.code}.`
}

export function apply(ctx: Context): void {
  const { tools, shell } = ctx
  const shorten = createShortener(ctx)
  const jobs = new Map<string, { sessionId: string; job: Job }>()

  const jobsOf = (sessionId: string): [string, Job][] =>
    [...jobs].flatMap(([id, entry]): [string, Job][] => (entry.sessionId === sessionId ? [[id, entry.job]] : []))

  function jobNamed(id: string, agent: Agent): Job {
    const own = new Map(jobsOf(agent.id))
    const job = own.get(id)
    if (job) return job
    const known = own.size > 0 ? `The jobs are ${[...own.keys()].join(', ')}.` : 'Jobs end when Bridle quits.'
    throw new BridleError('NO_SUCH_JOB', `This session has no job ${id}. ${known}`)
  }

  async function reportOn(job: Job, agent: Agent, status: string): Promise<Report> {
    const exitCode = job.exit?.code ?? undefined
    return { output: await shorten(job.takeOutput().trimEnd(), agent), status, exitCode }
  }

  function reportOnJob(id: string, job: Job, agent: Agent): Promise<Report> {
    if (job.exit) jobs.delete(id)
    return reportOn(job, agent, job.exit ? `${id} is over. ${endOf(job)}` : `${id} is running.`)
  }

  async function runInForeground(args: BashArgs, exec: ToolExecution<BashArgs>): Promise<Report> {
    const timeoutMs = Math.min(args.timeoutMs ?? DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS)
    const job = await start(args, exec, exec.signal)
    await job.watch(timeoutMs, exec.signal, (text) => exec.progress(text))
    if (job.exit) return reportOn(job, exec.agent, job.exit.code === 0 ? '' : endOf(job))

    await job.stop()
    const status = exec.signal.aborted
      ? 'Cancelled.'
      : `Stopped after ${timeoutMs / 1000} s. Raise timeoutMs, or use run_in_background.`
    throw new BridleError('COMMAND_STOPPED', textOfReport(await reportOn(job, exec.agent, status)))
  }

  async function runInBackground(args: BashArgs, exec: ToolExecution<BashArgs>): Promise<Report> {
    if (jobsOf(exec.agent.id).filter(([, job]) => !job.exit).length >= MAX_RUNNING_JOBS) {
      throw new BridleError(
        'TOO_MANY_JOBS',
        `${MAX_RUNNING_JOBS} jobs are running, which is the limit. End one with job_kill.`,
      )
    }
    // Not a counter: after a restart, an id in the log must not name another job.
    const id = `job-${randomUUID().slice(0, 6)}`
    const job = await start(args, exec)
    jobs.set(id, { sessionId: exec.agent.id, job })
    await job.watch(JOB_START_MS, exec.signal, (text) => exec.progress(text))
    if (exec.signal.aborted) await job.stop()
    return reportOnJob(id, job, exec.agent)
  }

  tools.register<BashArgs, Report>({
    name: 'bash',
    description: `Run a ${shell.dialect === 'bash' ? 'bash' : 'PowerShell'} command in a fresh shell with no input. What it starts ends with it, so use run_in_background for servers and watchers.`,
    parameters: {
      type: 'object',
      properties: {
        command: { type: 'string', minLength: 1 },
        description: { type: 'string', description: 'What it does, in a few words' },
        timeoutMs: {
          type: 'integer',
          minimum: 1,
          description: `Default ${DEFAULT_TIMEOUT_MS}, at most ${MAX_TIMEOUT_MS}`,
        },
        workdir: { type: 'string', description: 'The workspace by default' },
        run_in_background: { type: 'boolean' },
      },
      required: ['command'],
    },
    effects: ({ command, workdir }) => [{ kind: 'run', command, cwd: workdir || undefined }],
    execute: (args, exec) => (args.run_in_background ? runInBackground(args, exec) : runInForeground(args, exec)),
    output,
  })

  tools.register<{ job_id: string; waitMs?: number }, Report>({
    name: 'job_output',
    description: 'Get the new output and the state of a background job.',
    parameters: {
      type: 'object',
      properties: {
        job_id: { type: 'string' },
        waitMs: { type: 'integer', minimum: 0, description: 'Wait up to this long for it to end' },
      },
      required: ['job_id'],
    },
    effects: () => [],
    async execute({ job_id, waitMs = 0 }, exec) {
      const job = jobNamed(job_id, exec.agent)
      await job.watch(Math.min(waitMs, MAX_TIMEOUT_MS), exec.signal, (text) => exec.progress(text))
      exec.signal.throwIfAborted()
      return reportOnJob(job_id, job, exec.agent)
    },
    output,
  })

  tools.register<{ job_id: string }, Report>({
    name: 'job_kill',
    description: 'End a background job and all that it started.',
    parameters: { type: 'object', properties: { job_id: { type: 'string' } }, required: ['job_id'] },
    effects: () => [],
    async execute({ job_id }, { agent }) {
      const job = jobNamed(job_id, agent)
      await job.stop()
      return reportOnJob(job_id, job, agent)
    },
    output,
  })

  ctx.on('session/deleting', async (sessionId) => {
    const own = jobsOf(sessionId)
    for (const [id] of own) jobs.delete(id)
    await Promise.all(own.map(([, job]) => job.stop()))
  })
  ctx.effect(() => async () => void (await Promise.all([...jobs.values()].map(({ job }) => job.stop()))))
}

/** Runs in the folder that was judged, whatever a link has been pointed at since. */
async function start(
  { command }: BashArgs,
  { agent, effects }: ToolExecution<BashArgs>,
  signal?: AbortSignal,
): Promise<Job> {
  const { fs, shell, root } = agent.workspace
  const cwd = effects.find((effect) => effect.kind === 'run')?.cwd ?? root
  if ((await fs.stat(await fs.resolve(cwd, { cwd: root })))?.type !== 'directory') {
    throw new BridleError('FS_NOT_FOUND', `There is no folder ${cwd} to run the command in.`)
  }
  return new Job(await shell.start(command, { cwd, signal }))
}
