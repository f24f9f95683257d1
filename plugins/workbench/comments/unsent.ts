import { createStore } from 'zustand'
import type { Context, Disposer, SessionChoices } from '#sdk'
import { createUiState, type UiState } from '#sdk/ui'
import { type Comment, MAX_COMMENTS } from './comment.ts'
import { t } from './messages.ts'

const keyOf = (cwd: string): string => `comments:${cwd}`

/** The open folder's comments. They are stored as they are typed, and all windows share them. */
export class Unsent {
  readonly comments = createStore<readonly Comment[]>(() => [])
  private readonly memory: UiState
  private cwd?: string
  private sending?: Promise<void>

  constructor(private readonly ctx: Pick<Context, 'kernel' | 'workbench' | 'actions'>) {
    this.memory = createUiState(ctx.kernel, ctx.workbench.report)
  }

  followFolder(): Disposer {
    const { state } = this.ctx.workbench
    let stop: Disposer | undefined
    const follow = (): void => {
      const { cwd } = state.getState()
      if (cwd === this.cwd) return
      stop?.()
      this.cwd = cwd
      this.comments.setState([], true)
      if (cwd) stop = this.memory.follow<Comment[]>(keyOf(cwd), (stored = []) => this.comments.setState(stored, true))
    }
    follow()
    const unsubscribe = state.subscribe(follow)
    return () => (unsubscribe(), stop?.())
  }

  /** One without text is removed. */
  put(comment: Comment): void {
    const others = this.comments.getState().filter(({ id }) => id !== comment.id)
    if (others.length >= MAX_COMMENTS) this.ctx.workbench.notify(t('full', { count: MAX_COMMENTS }), 'error')
    else this.store(this.cwd!, comment.text.trim() ? [...others, comment] : others)
  }

  /** Without a session, it starts one. */
  send(sessionId: string | undefined, choices?: SessionChoices): Promise<void> {
    return (this.sending ??= this.deliver(sessionId, choices).finally(() => (this.sending = undefined)))
  }

  private async deliver(wanted: string | undefined, choices?: SessionChoices): Promise<void> {
    const { kernel, actions, workbench } = this.ctx
    const { cwd } = this
    const comments = [...this.comments.getState()]
    if (!cwd || comments.length === 0) return workbench.notify(t('none'))
    const sessionId = wanted ?? (await kernel.call('sessions.create', { cwd, choices })).id
    const words = { heading: t('heading'), before: t('before'), gone: t('gone') }
    await kernel.call('comments.send', { sessionId, comments, words })
    // What was typed meanwhile stays.
    const stored = (await this.memory.get<Comment[]>(keyOf(cwd))) ?? []
    this.store(
      cwd,
      stored.filter((each) => !comments.some((sent) => sent.id === each.id && sent.text === each.text)),
    )
    actions.run('chat.open', { sessionId, cwd })
  }

  private store(cwd: string, comments: Comment[]): void {
    if (cwd === this.cwd) this.comments.setState(comments, true)
    this.memory.set(keyOf(cwd), comments.length > 0 ? comments : null)
  }
}
