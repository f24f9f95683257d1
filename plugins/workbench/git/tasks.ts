import { randomUUID } from 'node:crypto'
import { BridleError, type Context, type GitJob, type GitStatus, type GitTask } from '#sdk'
import { runGitForUser, withoutCredentials } from '#sdk/node'
import { createBatch, createNotifier, oneLine, unlessAborted } from '#sdk/shared'
import type { Askpass, Prompt } from './askpass.ts'
import { readRepository, statusOf } from './status.ts'

export interface TaskState {
  id: string
  task: GitTask
  /** Git's latest line. */
  progress?: string
}

export interface Question extends Prompt {
  id: string
  cwd: string
}

interface Running extends TaskState {
  cwd: string
  stop: AbortController
  done?: Promise<unknown>
  question?: Question & { reply(answer: string): void }
}

const PROGRESS_MS = 150
const ANSWER_MS = 5 * 60_000
/** These leave the index alone, so staging and committing go on beside them. */
const ONLINE = new Set<GitTask>(['fetch', 'push', 'pullRequest'])

/** What the user has git do. In a folder they take turns, because git refuses a second command while it holds a lock. */
export class Tasks {
  readonly changes = createNotifier()
  private readonly running = new Set<Running>()
  private readonly progressed = createBatch<void>(PROGRESS_MS, () => this.changes.notify())

  constructor(
    private readonly ctx: Context,
    private readonly afterEach: (cwd: string) => unknown,
  ) {}

  async perform<Result>(cwd: string, task: GitTask, work: (job: GitJob) => Promise<Result>): Promise<Result> {
    const entry: Running = { id: randomUUID(), cwd, task, stop: new AbortController() }
    const done = unlessAborted(this.settled(cwd, ONLINE.has(task)), entry.stop.signal).then(async () => {
      let result: Result
      await this.ctx.waterfall(
        'workspace/user-change',
        { cwd },
        async () => void (result = await this.start(entry, work)),
      )
      return result!
    })
    entry.done = done
    this.running.add(entry)
    this.changes.notify()
    return done.finally(async () => {
      this.running.delete(entry)
      this.changes.notify()
      await this.afterEach(cwd)
    })
  }

  /** Resolves once the tasks that are there now have ended. */
  settled(cwd: string, online = false): Promise<unknown> {
    const ahead = [...this.running].filter((each) => each.cwd === cwd && ONLINE.has(each.task) === online)
    return Promise.allSettled(ahead.map(({ done }) => done))
  }

  async status(cwd: string): Promise<GitStatus> {
    const repository = await readRepository(this.ctx.workspaces.of(cwd))
    if (!repository) throw new BridleError('NO_REPOSITORY', `${cwd} is not in a Git repository.`)
    return statusOf(repository)
  }

  in(cwd: string): TaskState[] {
    return [...this.running]
      .filter((each) => each.cwd === cwd)
      .map(({ id, task, progress }) => ({ id, task, progress }))
  }

  stop(cwd: string, task?: GitTask): void {
    for (const each of this.running) if (each.cwd === cwd && each.task === (task ?? each.task)) stop(each)
  }

  questions(): Question[] {
    return [...this.running].flatMap(({ question }) =>
      question ? { id: question.id, cwd: question.cwd, kind: question.kind, text: question.text } : [],
    )
  }

  answer(id: string, answer: string | undefined): void {
    const asking = [...this.running].find(({ question }) => question?.id === id)
    if (!asking) return
    if (answer === undefined) stop(asking)
    else asking.question!.reply(answer)
  }

  private async start<Result>(entry: Running, work: (job: GitJob) => Promise<Result>): Promise<Result> {
    const { cwd, task } = entry
    const { signal } = entry.stop
    const workspace = this.ctx.workspaces.of(cwd)
    const online = task === 'fetch' || task === 'push'
    let askpass: Askpass | undefined
    if (online && !workspace.origin && workspace.platform !== 'win32') {
      const { openAskpass } = await import('./askpass.ts')
      askpass = await openAskpass(this.ctx.host.home, (prompt) => this.ask(entry, prompt))
    }
    const batchSsh =
      online && workspace.platform === 'win32' && (await (await import('./batch-ssh.ts')).batchSshCommand(workspace))
    const env = {
      GIT_EDITOR: 'true',
      // Its complaints are told apart by their English. Those of staging and committing are only shown.
      ...(task !== 'stage' && task !== 'commit' && { LANGUAGE: 'en' }),
      // Git Credential Manager has a window of its own, which on another machine nobody would see.
      ...(online && !workspace.origin && { GCM_INTERACTIVE: undefined }),
      ...(batchSsh && { GIT_SSH_COMMAND: batchSsh }),
      ...askpass?.env,
    }
    const onProgress = (line: string): void => {
      entry.progress = oneLine(line)
      this.progressed.push()
    }
    const run = (args: string[]): Promise<string> =>
      runGitForUser(workspace, args, signal, { env, onProgress }).catch(async (error: unknown) => {
        throw (await import('./failures.ts')).explained(error, { online, origin: workspace.origin })
      })
    return work({ workspace, signal, run, status: () => this.status(cwd) }).finally(askpass?.close)
  }

  private async ask(entry: Running, { kind, text }: Prompt): Promise<string> {
    const late = new BridleError('GIT_UNANSWERED', 'Git asked a question and got no answer in five minutes. Try again.')
    const timer = setTimeout(() => entry.stop.abort(late), ANSWER_MS).unref()
    const answered = new Promise<string>((reply) => {
      entry.question = { id: randomUUID(), cwd: entry.cwd, kind, text: withoutCredentials(text), reply }
    })
    this.changes.notify()
    return unlessAborted(answered, entry.stop.signal).finally(() => {
      clearTimeout(timer)
      entry.question = undefined
      this.changes.notify()
    })
  }
}

function stop(entry: Running): void {
  entry.stop.abort(new BridleError('GIT_STOPPED', 'Git was stopped.'))
}
