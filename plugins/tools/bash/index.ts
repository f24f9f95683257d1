import { randomUUID } from 'node:crypto'
import {
  type Agent,
  BridleError,
  type Context,
  createPluginMessage,
  LINK_LOST,
  maskDeep,
  maskFor,
  type ToolDefinition,
  type ToolExecution,
} from '#sdk'
import { tempFolderOf } from '#sdk/node'
import { effectsOfAccess } from '#sdk/shared/access'
import { ACCESS_SCHEMA, widen } from './access.ts'
import { type BashArgs, type Command, startCommand, watchCommand } from './command.ts'
import type { Job } from './job.ts'
import { createShortener } from './long-output.ts'
import * as rerun from './rerun.ts'
import { worktreeEffectsOf } from './worktree-effects.ts'

export const name = 'bash'
export const inject = ['host', 'tools', 'fs', 'shell', 'permissions', 'policy', 'sessionOptions']

const DEFAULT_TIMEOUT_MS = 120_000
const MAX_TIMEOUT_MS = 600_000
const MAX_RUNNING_JOBS = 16
const UNREADABLE = '\uFFFD marks bytes that are not UTF-8 text. Open such a file with read, or pipe it through iconv.'

type Call = Pick<ToolExecution, 'agent' | 'callId' | 'parentCallId'>

/** `status` is empty for a command that simply succeeded. `raw` is the output for a program. */
type Report = { output: string; status: string; exitCode?: number; raw?: string }

/** The whole output of a report that has only its two ends. */
const uncut = new WeakMap<Report, string>()

const output: ToolDefinition<unknown, Report>['output'] = {
  schema: {
    type: 'object',
    properties: { output: { type: 'string' }, status: { type: 'string' }, exitCode: { type: 'integer' } },
    required: ['output', 'status'],
  },
  render: (_, report) => [{ type: 'text', text: textOfReport(report) }],
  whole: ({ raw, ...report }) => ({ ...report, output: raw ?? report.output }),
  uncut: (report) => uncut.get(report) && textOfReport({ ...report, output: uncut.get(report)! }),
  meta: (_, { exitCode, status }) => ({ exitCode, ...(status.includes('The sandbox ') && { blocked: true }) }),
}

function textOfReport(report: Report): string {
  return [report.output, report.status && `[${report.status}]`].filter(Boolean).join('\n') || '[No output.]'
}

function endOf({ exit }: Job): string {
  if (exit?.lost) return 'It was not run again. Check its effects before you repeat it.'
  return exit?.signal ? `Ended by ${exit.signal}.` : `Exit code ${exit?.code}.`
}

function asSecondRun(report: Report): Report {
  const status = `It gave up while it waited for approval, and was run again. ${report.status}`.trim()
  return Object.assign(report, { status })
}

export function apply(ctx: Context): void {
  const { tools, shell, sessionOptions } = ctx
  const shorten = createShortener(ctx)
  const jobs = new Map<string, { sessionId: string; job: Job }>()
  const commands = new WeakMap<Job, Command>()
  const sessionsWithJobs = new Set<string>()
  ctx.plugin(rerun)

  const jobsOf = (sessionId: string): [string, Job][] =>
    [...jobs].flatMap(([id, entry]): [string, Job][] => (entry.sessionId === sessionId ? [[id, entry.job]] : []))

  function jobNamed(id: string, agent: Agent): Job {
    const own = new Map(jobsOf(agent.id))
    const job = own.get(id)
    if (job) return job
    const known = own.size > 0 ? `The jobs are ${[...own.keys()].join(', ')}.` : 'Jobs end when Bridle quits.'
    throw new BridleError('NO_SUCH_JOB', `This session has no job ${id}. ${known}`)
  }

  async function start(args: BashArgs, exec: ToolExecution<BashArgs>, registries?: true): Promise<Command> {
    const command = await startCommand(ctx, args, exec, registries)
    commands.set(command.job, command)
    return command
  }

  /** Tells the model what the sandbox blocked, and offers it and the user a way through. */
  async function explainBlocks(job: Job, text: string, { agent: { session }, callId }: Call): Promise<string[]> {
    const { args, blocks } = commands.get(job)!
    if (!blocks) return []
    const { lapse, renamed } = blocks.takeInterventions()
    if (lapse) session.append('sandbox/stopped', { callId, command: args.command, path: lapse })
    if (renamed.length > 0) session.append('sandbox/renamed', { callId, paths: renamed })
    const { notes, offer, command, settings } = await blocks.take(text, !lapse && Boolean(job.exit?.code))
    if (!offer) return notes
    if (sessionOptions.of(session).mode === 'read-only' && (offer.write || offer.unconfined))
      return [...notes, 'The session is read-only.']
    const access = widen(command ? {} : args.access, offer)
    session.append('sandbox/blocked', {
      callId,
      blocked: offer,
      settings,
      rerun: command ? { command, access } : { ...args, access },
    })
    return [
      ...notes,
      `To ask the user, run ${command ? `\`${command}\`` : 'it again'} with access: ${JSON.stringify(access)}`,
    ]
  }

  function noteOnTemp(job: Job, { agent: { id, workspace } }: Call): string | undefined {
    const { command, access } = commands.get(job)!.args
    if (!access?.unconfined || !workspace.sandbox || workspace.platform === 'win32' || !/\/tmp\b|TMPDIR/.test(command))
      return undefined
    return `Outside the sandbox, /tmp is the machine's own. Your files are in ${tempFolderOf(workspace, id)}.`
  }

  async function reportOn(job: Job, call: Call, ending: string): Promise<Report> {
    const taken = job.takeOutput()
    const text = taken.text().trimEnd()
    const raw = call.parentCallId === undefined ? undefined : taken.raw()
    if (call.parentCallId !== undefined && raw === undefined)
      throw new BridleError(
        'OUTPUT_TOO_LONG',
        `The command ran, but printed more than the 4 million characters that a program can be given. Filter it, or send it to a file. ${ending}`,
      )
    const status = [
      ending,
      text.includes('\uFFFD') && UNREADABLE,
      noteOnTemp(job, call),
      ...(await explainBlocks(job, text, call)),
    ]
      .filter(Boolean)
      .join(' ')
    const masked = maskDeep(text, maskFor(call.agent))
    const report = {
      output: await shorten(masked, call.agent),
      status,
      exitCode: job.exit?.code ?? undefined,
      ...(raw !== undefined && { raw }),
    }
    if (report.output !== masked) uncut.set(report, masked)
    return report
  }

  function reportOnJob(id: string, job: Job, call: Call): Promise<Report> {
    if (job.exit) jobs.delete(id)
    return reportOn(job, call, job.exit ? `${id} is over. ${endOf(job)}` : `${id} is running.`)
  }

  async function runInForeground(args: BashArgs, exec: ToolExecution<BashArgs>, again?: true): Promise<Report> {
    const timeoutMs = Math.min(args.timeoutMs ?? DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS)
    const command = await start(args, exec, again)
    const { job } = command
    if ((await watchCommand(command, () => timeoutMs, exec)) === 'gave-up')
      return asSecondRun(await runInForeground(args, exec, true))
    if (job.exit?.lost) throw new BridleError(LINK_LOST, textOfReport(await reportOn(job, exec, endOf(job))))
    if (job.exit) return reportOn(job, exec, job.exit.code === 0 ? '' : endOf(job))

    await job.stop()
    const status = exec.signal.aborted
      ? 'Cancelled.'
      : `Stopped after ${timeoutMs / 1000} s. Raise timeoutMs, or use run_in_background.`
    throw new BridleError('COMMAND_STOPPED', textOfReport(await reportOn(job, exec, status)))
  }

  async function runInBackground(args: BashArgs, exec: ToolExecution<BashArgs>, again?: true): Promise<Report> {
    if (jobsOf(exec.agent.id).filter(([, job]) => !job.exit).length >= MAX_RUNNING_JOBS) {
      throw new BridleError(
        'TOO_MANY_JOBS',
        `${MAX_RUNNING_JOBS} jobs are running, which is the limit. End one with job_kill.`,
      )
    }
    // Not a counter: after a restart, an id in the log must not name another job.
    const id = `job-${randomUUID().slice(0, 6)}`
    const command = await start(args, exec, again)
    const { job } = command
    sessionsWithJobs.add(exec.agent.id)
    jobs.set(id, { sessionId: exec.agent.id, job })
    ctx.emit('job/started', {
      id,
      sessionId: exec.agent.id,
      cwd: exec.agent.workspace.address,
      command: args.command,
      exited: job.finished.then(() => job.exit!),
      follow: (listener) => job.follow(listener),
      stop: () => job.stop(),
      connect: command.connect,
    })
    if ((await watchCommand(command, () => job.firstOutput(), exec)) === 'gave-up') {
      jobs.delete(id)
      return asSecondRun(await runInBackground(args, exec, true))
    }
    if (exec.signal.aborted) await job.stop()
    job.finished.then(() => tellOfEnd(id, job, exec)).catch((error: unknown) => ctx.logger.warn(error))
    return reportOnJob(id, job, exec)
  }

  /** The model may never ask after a job, so what was not the job's own doing is told at once. */
  async function tellOfEnd(id: string, job: Job, call: Call): Promise<void> {
    const { agent } = call
    const tell = (text: string): void => ctx.get('agents')?.get(agent.id)?.inject(createPluginMessage(name, text))
    if (!jobs.has(id)) return
    if (job.exit?.lost)
      tell(`The link to ${agent.workspace.origin} dropped, which ended ${id}. It was not started again.`)
    else if (commands.get(job)?.blocks?.hasIntervened)
      tell([`${id} is over.`, ...(await explainBlocks(job, '', call))].join(' '))
  }

  const isNeeded = ({ id }: Agent): boolean => sessionsWithJobs.has(id)

  tools.register<BashArgs, Report>({
    name: 'bash',
    description: `Run a ${shell.name ?? shell.dialect} command${shell.dialect === 'bash' ? '' : ' (bash in WSL or over SSH)'} in a fresh shell with no input. What it starts ends with it, so use run_in_background for servers and watchers.`,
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
        workdir: { type: 'string' },
        run_in_background: { type: 'boolean' },
        access: ACCESS_SCHEMA,
      },
      required: ['command'],
    },
    argumentAliases: {
      cmd: 'command',
      cwd: 'workdir',
      background: 'run_in_background',
      // Models learn it in seconds and in milliseconds, and none means less than a second.
      timeout: (time) =>
        Number(time) > 0 ? { timeoutMs: Number(time) * (Number(time) < 1000 ? 1000 : 1) } : undefined,
    },
    effects: ({ command, workdir, access }) => [
      { kind: 'run', command, cwd: workdir || undefined, ...(access?.unconfined && { unconfined: true as const }) },
      ...effectsOfAccess(access),
      ...worktreeEffectsOf(command, workdir || undefined),
    ],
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
    isNeeded,
    effects: () => [],
    async execute({ job_id, waitMs = 0 }, exec) {
      const job = jobNamed(job_id, exec.agent)
      await job.watch(Math.min(waitMs, MAX_TIMEOUT_MS), exec.signal, (text) => exec.progress(text))
      exec.signal.throwIfAborted()
      return reportOnJob(job_id, job, exec)
    },
    output,
  })

  tools.register<{ job_id: string }, Report>({
    name: 'job_kill',
    description: 'End a background job and all that it started.',
    parameters: { type: 'object', properties: { job_id: { type: 'string' } }, required: ['job_id'] },
    isNeeded,
    effects: () => [],
    async execute({ job_id }, exec) {
      const job = jobNamed(job_id, exec.agent)
      await job.stop()
      return reportOnJob(job_id, job, exec)
    },
    output,
  })

  ctx.on('session/deleting', async (sessionId) => {
    sessionsWithJobs.delete(sessionId)
    const own = jobsOf(sessionId)
    for (const [id] of own) jobs.delete(id)
    await Promise.all(own.map(([, job]) => job.stop()))
  })
  ctx.effect(() => async () => void (await Promise.all([...jobs.values()].map(({ job }) => job.stop()))))
}
