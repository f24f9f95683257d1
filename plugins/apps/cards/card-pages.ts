// A card's files for the window, and its page for where there is no window: an exported file, and the agent's browser.
import { isUtf8 } from 'node:buffer'
import { z } from 'zod'
import {
  BridleError,
  type Context,
  maskFor,
  MCP_APP_KIND,
  type PageFile,
  type Session,
  type StandalonePage,
} from '#sdk'
import { pagePolicy } from '#sdk/shared/window-policy'
import type { CardFiles } from './card-files.ts'
import type { CardService } from './card-service.ts'

const MAX_PATH_CHARS = 4096

const filesByNames = new WeakMap<string[], CardFiles>()

export async function filesOf(ctx: Context, session: Session, names: string[] = []): Promise<CardFiles> {
  const { CardFiles } = await import('./card-files.ts')
  const workspace = ctx.workspaces.of(session.header.cwd)
  if (filesByNames.get(names)?.workspace.address !== workspace.address)
    filesByNames.set(names, new CardFiles(workspace, ctx.policy, names))
  return filesByNames.get(names)!
}

export function servePages(ctx: Context, cards: CardService): void {
  const { rpc, sessions, settings } = ctx
  const Ref = z.object({ sessionId: z.string(), id: z.string() })
  const Path = z.string().max(MAX_PATH_CHARS)

  async function pageOf(
    session: Session,
    id: string,
    more: Pick<StandalonePage, 'theme' | 'language' | 'files'>,
  ): Promise<string> {
    const card = cards.get(session, id)
    const { title, data, state } = card
    if (card.kind === MCP_APP_KIND)
      throw new BridleError('NO_PAGE', `“${title}” is an MCP App, which runs only in the chat.`)
    const html = card.html ?? (await cards.kindOf(card).html(card))
    return ctx.framePages.standalone({ title, html, data, state, ...more })
  }

  rpc.method('cards.file', Ref.extend({ path: Path }), async ({ sessionId, id, path }) => {
    const session = sessions.open(sessionId)
    return (await filesOf(ctx, session, cards.get(session, id).files)).encoded(path)
  })
  rpc.method(
    'cards.export',
    Ref.extend({ theme: z.enum(['light', 'dark']), language: z.enum(['en', 'zh']), only: z.array(Path).optional() }),
    async ({ sessionId, id, only, ...look }) => {
      const session = sessions.open(sessionId)
      const { files: names = [] } = cards.get(session, id)
      const files = await (await filesOf(ctx, session, names)).gather(only ?? names)
      return pageOf(session, id, { ...look, files })
    },
  )

  ctx.on('browser/card-file', async (agent, id, path): Promise<PageFile> => {
    const { session } = agent
    const headers = { 'Content-Security-Policy': pagePolicy(true).join('; '), 'Cache-Control': 'no-store' }
    if (path === '') {
      const { theme, language } = settings.appearance()
      const look = { theme: theme === 'dark' ? theme : 'light', language: language === 'zh' ? language : 'en' } as const
      const page = await pageOf(session, id, { ...look, files: 'served' })
      return { bytes: Buffer.from(page), mediaType: 'text/html; charset=utf-8', headers }
    }
    const { bytes, mediaType } = await (await filesOf(ctx, session, cards.get(session, id).files)).read(path)
    // A screenshot would show the model what is kept out of its results.
    const mask = isUtf8(bytes) && maskFor(agent)?.[/(^|\/)node_modules\//.test(path) ? 'applyToLong' : 'apply']
    return { bytes: mask ? Buffer.from(mask(Buffer.from(bytes).toString())) : bytes, mediaType, headers }
  })
}
