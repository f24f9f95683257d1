import { basename } from 'node:path'
import { z } from 'zod'
import type { Attention, Context, NoInput, RunningWork, Session, SessionNotice, WaitingCall } from '#sdk'
import { createNotifier, lineageOf } from '#sdk/shared'
import { languageOf, translatorFor } from '#sdk/shared/labels'

export const name = 'attention'
export const inject = ['agents', 'desktop', 'rpc', 'sessionPersistence', 'settings']

declare module '#sdk/rpc' {
  interface RpcFeeds {
    /** A window holds this open while the user is looking at the session. It sends nothing. */
    'attention.watching'(input: { sessionId: string }): never
    /** For a browser, which shows notifications itself. */
    'attention.notices'(input: NoInput): SessionNotice
  }
}

function describeWork(running: number): RunningWork {
  return {
    summary: running === 1 ? 'Bridle is working on a task' : `Bridle is working on ${running} tasks`,
    consequence: 'Quitting stops the work. You can continue it later.',
    show: 'Show Bridle',
    quit: 'Quit',
    cancel: 'Keep working',
  }
}

/** Tells the desktop when there is work, and the user when work out of sight needs them. */
export function apply(ctx: Context): void {
  const { agents, desktop, rpc, sessionPersistence, settings } = ctx
  const watched = new Set<{ sessionId: string }>()
  const notices = createNotifier<SessionNotice>()
  const waiting = new Map<object, string[]>()

  const attention: Attention = {
    tell,
    isWatched: (id) => [...watched].some(({ sessionId }) => sessionId === id),
    notify(notice, quote) {
      if (!attention.isWatched(notice.sessionId)) show(notice, quote).catch((error: unknown) => ctx.logger.error(error))
    },
  }
  ctx.provide('attention', attention)

  async function show(given: SessionNotice, quote?: string): Promise<void> {
    const { translate } = await translatorFor(languageOf(settings.appearance().language, await desktop.locale()))
    const notice = { ...given, body: quote || translate(given.body) }
    desktop.notify(notice)
    notices.notify(notice)
  }

  function tell({ id, header: { cwd } }: Session, body: string): void {
    const title = ctx.bail('session/owner', id)?.name || sessionPersistence.get(id)?.title || basename(cwd)
    // The user meets it in the chat of the top session.
    attention.notify({ title, body, cwd, sessionId: lineageOf(ctx, id).at(-1)! })
  }

  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'approval/asked') return tell(session, 'Needs your approval')
    // Whoever stopped a turn, or reopened an interrupted one, knows of it already.
    if (type !== 'turn/end' || data.reason.kind === 'aborted' || data.reason.kind === 'interrupted') return
    // An owner reports its own results.
    if (!ctx.bail('session/owner', session.id))
      return tell(session, data.reason.kind === 'completed' ? 'Finished' : 'Stopped before it was finished')
  })

  ctx.on('agent/status', () => {
    const running = agents.list().filter(({ status }) => status === 'running').length
    desktop.setWork(running > 0 ? describeWork(running) : null)
  })

  ctx.on('waiting-room/changed', (room, sessionIds) => {
    if (sessionIds.length > 0) waiting.set(room, sessionIds)
    else waiting.delete(room)
  })

  function waitingCalls(): WaitingCall[] {
    return [...waiting.values()].flat().flatMap((id) => {
      const shownIn = lineageOf(ctx, id)
      const top = sessionPersistence.get(shownIn.at(-1)!)
      return top ? [{ sessionId: top.id, cwd: top.cwd, shownIn }] : []
    })
  }

  rpc.state('attention.waiting', z.strictObject({}), waitingCalls, 'waiting-room/changed')
  rpc.feed('attention.watching', z.object({ sessionId: z.string() }), (input) => {
    watched.add(input)
    ctx.emit('attention/watched', input.sessionId)
    return () => void watched.delete(input)
  })
  rpc.feed('attention.notices', z.strictObject({}), (_input, sink) => notices.subscribe(sink.push))
}
