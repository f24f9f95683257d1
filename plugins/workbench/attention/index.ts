import { basename } from 'node:path'
import { z } from 'zod'
import type { Attention, Context, NoInput, Session, SessionNotice } from '#sdk'
import { WORDS, type Words } from './words.ts'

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

declare module '@deepseek-ai/cordis' {
  interface Events {
    'attention/notice'(notice: SessionNotice): void
  }
}

/** Tells the desktop when there is work, and the user when work out of sight needs them. */
export function apply(ctx: Context): void {
  const { agents, desktop, rpc, sessionPersistence, settings } = ctx
  const watched = new Set<{ sessionId: string }>()

  const attention: Attention = {
    async language() {
      const { language } = settings.appearance()
      return (language === 'system' ? await desktop.locale() : language).startsWith('zh') ? 'zh' : 'en'
    },
    isWatched: (id) => [...watched].some(({ sessionId }) => sessionId === id),
    notify(notice) {
      if (attention.isWatched(notice.sessionId)) return
      desktop.notify(notice)
      ctx.emit('attention/notice', notice)
    },
  }
  ctx.provide('attention', attention)
  const words = async (): Promise<Words> => WORDS[await attention.language()]

  /** The session in whose chat the user meets this one. */
  function topOf(id: string): string {
    const parentId = ctx.bail('session/owner', id)?.parentId
    return parentId === undefined ? id : topOf(parentId)
  }

  async function tell({ id, header: { cwd } }: Session, what: Exclude<keyof Words, 'work'>): Promise<void> {
    const title = ctx.bail('session/owner', id)?.name || sessionPersistence.get(id)?.title || basename(cwd)
    attention.notify({ title, body: (await words())[what], cwd, sessionId: topOf(id) })
  }

  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'approval/asked') return tell(session, 'approval')
    // Whoever stopped a turn, or reopened an interrupted one, knows of it already.
    if (type !== 'turn/end' || data.reason.kind === 'aborted' || data.reason.kind === 'interrupted') return
    // An owner reports its own results.
    if (!ctx.bail('session/owner', session.id))
      return tell(session, data.reason.kind === 'completed' ? 'finished' : 'stopped')
  })

  ctx.on('agent/status', async () => {
    const { work } = await words()
    const running = agents.list().filter(({ status }) => status === 'running').length
    desktop.setWork(running > 0 ? work(running) : null)
  })

  rpc.feed('attention.watching', z.object({ sessionId: z.string() }), (input) => {
    watched.add(input)
    ctx.emit('attention/watched', input.sessionId)
    return () => void watched.delete(input)
  })
  rpc.feed('attention.notices', z.strictObject({}), (_input, sink) =>
    ctx.on('attention/notice', (notice) => sink.push(notice)),
  )
}
