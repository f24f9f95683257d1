import { isUtf8 } from 'node:buffer'
import {
  type Agent,
  BridleError,
  type Context,
  createUserMessage,
  describeProblem,
  MAX_MESSAGE_CHARS,
  type PermissionMode,
  type SessionEvent,
  type Spend,
  textOf,
  type TurnEndReason,
  UsageError,
} from '#sdk'
import { describeEnding, note, onStopSignal, print } from '#sdk/front-end'
import { readAtMost } from '#sdk/node'
import { askAtTerminal } from './approval-prompt.ts'
import { askConsent } from './consent-prompt.ts'
import { warnOfPlugins } from './plugin.ts'
import { followProgress } from './progress.ts'
import { replay } from './replay.ts'
import { EXIT, type ExitCode } from './exit-codes.ts'
import { withKernel } from './with-kernel.ts'
import { atTerminal } from './ask-line.ts'

interface RunOptions {
  cwd?: string
  model?: string
  preset?: string
  mode?: PermissionMode
  patch?: string[]
  resume?: string
  replay?: string
  until?: string
  json?: boolean
  maxSteps?: number
  maxToolCalls?: number
  maxTokens?: number
  maxCost?: number
  maxSeconds?: number
}

export async function run(argument: string | undefined, options: RunOptions): Promise<ExitCode> {
  const prompt = await readPrompt(argument, options)
  const { model, preset, mode } = options
  const flags = { model, preset, mode, limits: limitsOf(options), unattended: true }

  return withKernel({ patches: options.patch, flags }, async (ctx) => {
    const address = await workspaceOf(ctx, options)
    checkSetUp(ctx, address, options)

    if (options.json)
      ctx.on('session/event', (session, event) => print(JSON.stringify({ session: session.id, ...event })))
    // The text of a command is this run's result, unless it is replayed.
    const isProgress = (type: string): boolean => type !== 'command/end' || options.replay !== undefined
    const told = followProgress(ctx, ({ type }) => (options.json ? type === 'plugin/stopped' : isProgress(type)))
    // The log cannot say why a turn ended when it is the log that failed.
    ctx.once('database/fault', ({ message }) => note(`bridle: ${message}`))
    if (atTerminal()) {
      askAtTerminal(ctx)
      ctx.on('installed-plugins/consent', async ({ offer, signal }) =>
        (await askConsent(offer, false, signal)) ? { trusted: false, reloadOnSave: false } : undefined,
      )
    }
    if (options.replay !== undefined) return replay(ctx, options.replay, address, options.json)

    // The mode is a flag alone, so that it never outlasts this run.
    const agent = options.resume
      ? await ctx.agents.resume(options.resume)
      : await ctx.agents.create({ cwd: address, choices: { model, preset } })
    await ctx
      .get('commands')
      ?.refuseUnknown(agent, prompt ?? '')
      .catch(async (error: unknown) => {
        if (!options.resume) await ctx.sessions.delete(agent.id)
        throw error
      })
    if (options.until !== undefined) ctx.get('goals')!.set(agent, { text: prompt ?? '', check: options.until })
    const earlier = agent.session.length
    const stopped = new AbortController()
    onStopSignal(() => {
      stopped.abort()
      agent.cancel()
    })
    const result =
      prompt === undefined ? undefined : await ctx.get('commands')?.run(agent, prompt, { signal: stopped.signal })
    if (result?.kind === 'error') throw new BridleError('COMMAND_FAILED', result.text)
    if (result?.text && !options.json) print(result.text)
    if (result && agent.status === 'idle') return EXIT.done
    if (prompt === undefined) agent.resume()
    else if (!result) agent.followup(createUserMessage({ content: prompt }))
    if (!options.json) note(`Session ${agent.id}`)
    await agent.whenIdle()
    await told()
    return conclude(agent, earlier, options)
  })
}

async function workspaceOf(ctx: Context, { cwd, resume }: RunOptions): Promise<string> {
  const own = resume ? ctx.sessions.open(resume).header.cwd : undefined
  const remedy = `If its folder has moved: bridle sessions move ${resume} FOLDER`
  const { address } = await ctx.workspaces.open(cwd ?? own ?? process.cwd()).catch((error: unknown) => {
    throw own && cwd === undefined && error instanceof UsageError ? new UsageError(`${error.message} ${remedy}`) : error
  })
  if (own && cwd !== undefined && address !== own)
    throw new UsageError(`Session ${resume} works in ${own}, not in ${address}. Leave out --cwd. ${remedy}`)
  return address
}

function limitsOf({ maxSteps, maxToolCalls, maxTokens, maxCost, maxSeconds }: RunOptions): Partial<Spend> {
  const limits = { steps: maxSteps, toolCalls: maxToolCalls, tokens: maxTokens, cost: maxCost, seconds: maxSeconds }
  return Object.fromEntries(Object.entries(limits).filter(([, limit]) => limit !== undefined))
}

async function readPrompt(argument: string | undefined, options: RunOptions): Promise<string | undefined> {
  if (argument === undefined && (options.resume || options.replay !== undefined)) return undefined
  if (options.replay !== undefined)
    throw new UsageError('--replay takes its prompts from the recording. Give no prompt.')
  const piped = argument === '-' || (argument === undefined && !process.stdin.isTTY)
  const prompt = piped ? await readPiped() : argument
  if (!prompt?.trim()) throw new UsageError('Give a task, as in: bridle run "fix the failing test"')
  if (prompt.length > MAX_MESSAGE_CHARS) throw tooLong()
  return prompt
}

async function readPiped(): Promise<string> {
  const bytes = await readAtMost(process.stdin, MAX_MESSAGE_CHARS * 3, tooLong)
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new UsageError('Standard input is not UTF-8 text. Convert it, or name its file in the prompt.')
  return new TextDecoder().decode(bytes)
}

function tooLong(): UsageError {
  return new UsageError(`The prompt is longer than ${MAX_MESSAGE_CHARS} characters. Put it in a file and name that.`)
}

/** Refuses wrong settings before a session is made or changed. */
function checkSetUp(ctx: Context, cwd: string, options: RunOptions): void {
  const { resume, replay: recording } = options
  const problems = ctx.settings.problems(cwd)
  const errors = problems.filter(({ severity }) => severity === 'error')
  if (errors.length > 0) throw new UsageError(errors.map(describeProblem).join('\n'))
  for (const problem of problems) note(`Warning: ${describeProblem(problem)}`)
  const policyFault = ctx.policy.fault()
  if (policyFault) note(`Warning: ${policyFault}`)
  for (const { id, state, detail } of ctx.host.plugins())
    if (state !== 'active') note(`Warning: plugin ${id}: ${detail}`)
  warnOfPlugins(ctx)
  const budgeted = ctx.host.plugins().some(({ id, state }) => id === 'budgets' && state === 'active')
  if (!budgeted && Object.keys(limitsOf(options)).length > 0)
    throw new UsageError('The budgets plugin is off, so no limit can be kept. Enable its row in the profile.')
  if (options.until !== undefined && !ctx.get('goals'))
    throw new UsageError('The goals plugin is off, so --until cannot be kept. Enable its row in the profile.')

  const trust = ctx.settings.trustOf(cwd)
  if (trust.state === 'undecided') note(`Warning: ${trust.file} is ignored until you trust it in the app.`)
  if (recording !== undefined) return

  const { model, preset } = resume ? ctx.sessionOptions.of(ctx.sessions.open(resume)) : ctx.sessionOptions.defaults(cwd)
  ctx.presets.get(preset)
  if (!model)
    throw new UsageError(`No model is chosen. Pass --model PROVIDER/MODEL, or set model in ${ctx.settings.file}.`)
}

function conclude(agent: Agent, earlier: number, { json }: RunOptions): ExitCode {
  const isNew = ({ seq }: SessionEvent): boolean => seq > earlier
  const reason = agent.session.findLast('turn/end', isNew)?.data.reason ?? { kind: 'interrupted' }
  const answer = agent.session.findLast('assistant/message', isNew)?.data.message
  const answered = reason.kind === 'completed' || reason.kind === 'max-tokens'
  if (answer && answered && !json) print(textOf(answer.content))
  // The session keeps its model, so without another it would fail the same way.
  const remedy = reason.kind === 'error' && reason.error.code === 'NO_ADAPTER' ? ' --model PROVIDER/MODEL' : ''
  if (reason.kind !== 'completed')
    note(`bridle: ${describeEnding(reason)}\nGo on with: bridle run --resume ${agent.id}${remedy}`)
  return exitCodeOf(reason)
}

function exitCodeOf(reason: TurnEndReason): ExitCode {
  if (reason.kind === 'completed') return EXIT.done
  if (reason.kind === 'blocked' && reason.code === 'BUDGET') return EXIT.budget
  const misconfigured = reason.kind === 'error' && ['USAGE', 'NO_ADAPTER'].includes(reason.error.code ?? '')
  return misconfigured ? EXIT.usage : EXIT.failed
}
