// What a tab asks of the page that it shows.
import { z } from 'zod'
import {
  BridleError,
  type BrowserPage,
  type Context,
  type Disposer,
  type InputOutcome,
  type PageNote,
  type PageState,
  type PointedElement,
  type UserInput,
  type Viewport,
} from '#sdk'
import { createBatch } from '#sdk/shared'
import { effectsOfAccess } from '#sdk/shared/access'
import { parseAddress } from './addresses.ts'
import type { OpenPages } from './open-pages.ts'
import type { SharedPage } from './shared-page.ts'

/** A session's page, or the preview of a file. */
export type PageKey = { sessionId: string } | { cwd: string; path: string }

export interface PageView {
  /** Absent while no browser runs. */
  state?: PageState
  isStarting: boolean
  isUsers: boolean
  lastUrl?: string
  problem?: string
  blocked: string[]
  notes: readonly PageNote[]
}

type On<Input = unknown> = { page: PageKey } & Input

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** An address that the user `typed` allows its host. */
    'browser.open'(input: On<{ url: string; typed?: boolean }>): void
    /** Opens a preview's file with the text that its editor has. */
    'browser.preview'(input: { page: { cwd: string; path: string }; text: string }): void
    'browser.go'(input: On<{ to: 'back' | 'reload' }>): void
    'browser.allow'(input: On<{ hosts: string[] }>): void
    /** Gives the user the page at this size or, without one, hands it back. */
    'browser.take'(input: On<{ viewport?: Viewport }>): void
    'browser.input'(input: On<{ input: UserInput }>): InputOutcome
    'browser.answer'(input: On<{ accept: boolean; text?: string }>): void
    'browser.elementAt'(input: On<{ x: number; y: number }>): PointedElement | null
    /** The viewer has drawn its last picture, and can take the next. */
    'browser.drawn'(input: { viewer: string }): void
  }
  interface RpcFeeds {
    /** The page stays open while this is watched. */
    'browser.view'(input: On): PageView
    'browser.pictures'(input: On<{ viewer: string }>): string
  }
}

const REFRESH_MS = 100
const NOTES_SHOWN = 200

export function servePages(ctx: Context, load: () => Promise<OpenPages>): void {
  const { rpc, agents } = ctx
  const viewers = new Map<string, () => void>()
  const [text, number] = [z.string(), z.number()]
  const File = z.object({ cwd: text, path: text })
  const On = z.object({ page: z.union([z.object({ sessionId: text }), File]) })
  const side = z.int().min(1).max(5000)
  const point = { x: number, y: number }
  const Input: z.ZodType<UserInput> = z.lazy(() =>
    z.union([
      z.object({
        kind: z.enum(['down', 'up', 'move']),
        ...point,
        button: number,
        buttons: number,
        clicks: number,
        modifiers: number,
      }),
      z.object({ kind: z.literal('wheel'), ...point, deltaX: number, deltaY: number, modifiers: number }),
      z.object({ kind: z.enum(['keyDown', 'keyUp']), key: text, code: text, keyCode: number, modifiers: number }),
      z.object({ kind: z.enum(['text', 'choose']), text }),
      z.object({ kind: z.literal('copy') }),
    ]),
  )

  async function sharedAt(key: PageKey): Promise<SharedPage> {
    const pages = await load()
    return 'sessionId' in key ? pages.ofAgent(await agents.resume(key.sessionId)) : pages.ofPreview(key.cwd, key.path)
  }

  async function liveAt(key: PageKey): Promise<BrowserPage> {
    const { live } = await sharedAt(key)
    if (!live) throw new BridleError('NO_PAGE', 'The page was closed.')
    return live
  }

  function allow({ rights }: SharedPage, hosts: string[]): void {
    for (const effect of effectsOfAccess({ hosts })) if (effect.kind === 'net') rights.byUser.push(effect)
  }

  /** For a feed, which has to give its disposer before the page is found. */
  function following(key: PageKey, fail: (error: unknown) => void, start: (page: SharedPage) => Disposer[]): Disposer {
    const started = Promise.all([load(), sharedAt(key)]).then(([pages, page]) => [pages.watch(page), ...start(page)])
    started.catch(fail)
    return () =>
      void started.then(
        (stops) => stops.forEach((stop) => stop()),
        () => undefined,
      )
  }

  rpc.method('browser.open', On.extend({ url: text, typed: z.boolean().optional() }), async ({ page, url, typed }) => {
    const [shared, address] = [await sharedAt(page), parseAddress(url)]
    if (typed && address.kind === 'web') allow(shared, [address.url.host])
    await shared.open(address)
  })
  rpc.method('browser.preview', z.object({ page: File, text }), async (input) => {
    const shared = await sharedAt(input.page)
    const { targetKey: path, inside } = await shared.files.locate(input.page.path)
    shared.rights.once = [{ kind: 'read', path, inside }]
    shared.files.unsaved = { path, text: input.text }
    await shared.open({ kind: 'file', path, rest: '' })
  })
  rpc.method('browser.go', On.extend({ to: z.enum(['back', 'reload']) }), async ({ page, to }) =>
    to === 'back' ? (await liveAt(page)).back() : (await sharedAt(page)).reload(),
  )
  rpc.method('browser.allow', On.extend({ hosts: z.array(text) }), async ({ page, hosts }) => {
    const shared = await sharedAt(page)
    allow(shared, hosts)
    await shared.reload()
  })
  const Size = z.object({ width: side, height: side, scale: z.number().min(0.25).max(4) })
  rpc.method('browser.take', On.extend({ viewport: Size.optional() }), async ({ page, viewport }) =>
    (await sharedAt(page)).giveToUser(viewport),
  )
  rpc.method('browser.input', On.extend({ input: Input }), async ({ page, input }) => (await liveAt(page)).input(input))
  rpc.method('browser.answer', On.extend({ accept: z.boolean(), text: text.optional() }), async (input) =>
    (await liveAt(input.page)).answerDialog(input.accept, input.text),
  )
  rpc.method(
    'browser.elementAt',
    On.extend(point),
    async ({ page, x, y }) => (await (await liveAt(page)).elementAt(x, y)) ?? null,
  )
  rpc.method('browser.drawn', z.object({ viewer: text }), ({ viewer }) => viewers.get(viewer)?.())

  rpc.feed('browser.view', On, ({ page }, { push, fail }) =>
    following(page, fail, (shared) => {
      const changes = createBatch<void>(REFRESH_MS, () => push(viewOf(shared)))
      push(viewOf(shared))
      return [shared.changes.subscribe(() => changes.push()), changes.drop]
    }),
  )
  rpc.feed('browser.pictures', On.extend({ viewer: text }), ({ page, viewer }, { push, fail }) =>
    following(page, fail, (shared) => {
      // A slow viewer gets the latest picture, and no queue of old ones.
      let [waiting, isDrawing]: [string | undefined, boolean] = [undefined, false]
      let filming: { page?: BrowserPage; stop?: Disposer } = {}
      function offer(picture = waiting): void {
        waiting = isDrawing ? picture : undefined
        if (isDrawing || !picture) return
        isDrawing = true
        push(picture)
      }
      function aim(): void {
        if (filming.page === shared.live) return
        filming.stop?.()
        filming = { page: shared.live, stop: shared.live?.film(offer) }
      }
      viewers.set(viewer, () => ((isDrawing = false), offer()))
      aim()
      return [shared.changes.subscribe(aim), () => filming.stop?.(), () => void viewers.delete(viewer)]
    }),
  )
}

function viewOf(shared: SharedPage): PageView {
  const { live, lastUrl, problem, blocked, userViewport, isStarted } = shared
  const notes = shared.notes().slice(-NOTES_SHOWN)
  return {
    state: live?.state(),
    isStarting: isStarted && !live,
    isUsers: Boolean(userViewport),
    lastUrl,
    problem,
    blocked: [...blocked],
    notes,
  }
}
