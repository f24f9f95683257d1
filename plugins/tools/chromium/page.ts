import { setTimeout as sleep } from 'node:timers/promises'
import { BridleError, type BrowserPage, codeOf, type Disposer } from '#sdk'
import { type Notifier, within } from '#sdk/shared'
import * as actions from './actions.ts'
import type { Target } from './devtools.ts'
import type { Refs } from './elements.ts'
import { film } from './film.ts'
import { afterPainting } from './in-page.ts'
import type { Journal } from './journal.ts'
import { evaluate, run } from './scripting.ts'
import { snapshotOf } from './snapshot.ts'
import { elementAt, passOn } from './user-input.ts'
import type { PageWindow, Windows } from './windows.ts'

/** A page has settled when it has loaded and its requests have been quiet for a moment. It is not waited for longer. */
const SETTLING = { catchUpMs: 300, quietMs: 100, pollMs: 20, requestsMs: 2000, loadingMs: 8000 }
const PROBE_MS = 2000
const LATE = 'PAGE_LATE'

const heldUp = (): Error => new BridleError('PAGE_DIALOG', 'The page shows a dialog. Press Enter or Escape first.')

export interface PageParts extends Pick<BrowserPage, 'closed'> {
  windows: Windows
  journal: Journal
  refs: Refs
  changes: Notifier
  patienceMs: number
  print(this: void, window: Target): Promise<Uint8Array>
  close(this: void, reason?: string): Promise<void>
}

export function createPage(parts: PageParts): BrowserPage {
  const { windows, journal, refs, changes, patienceMs, closed, print, close } = parts
  const front = (): PageWindow => windows.all.at(-1)!
  const stage = (): actions.Stage => ({ ...front(), window: front().target, refs, viewport: windows.viewport })
  const late = (): Error => new BridleError(LATE, `That did not finish in ${patienceMs / 1000} s.`)

  function isResponsive(): Promise<boolean> {
    const answer = front().target.send('Runtime.evaluate', { expression: '0' })
    return within(PROBE_MS, answer, late).then(
      () => true,
      (error: unknown) => codeOf(error) !== LATE,
    )
  }

  /** Resolves to nothing if a dialog opens first, since the page then answers nothing. */
  async function attempt<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    if (front().dialog) throw heldUp()
    const dialog = Promise.withResolvers<undefined>()
    const stop = changes.subscribe(() => front().dialog && dialog.resolve(undefined))
    try {
      return await within(patienceMs, Promise.race([work(), dialog.promise]), late)
    } catch (error) {
      if (codeOf(error) !== LATE) throw error
      // While it waits for a server, a page does not answer either.
      if (front().isLoading) front().target.tell('Page.stopLoading')
      if (await isResponsive()) throw error
      const reason = `The page did not answer for ${patienceMs / 1000} s, and was closed. A script of it may never end.`
      await close(reason)
      throw new BridleError('PAGE_CLOSED', reason)
    } finally {
      stop()
    }
  }

  async function settle(began: number): Promise<void> {
    const since = performance.now()
    const isBusy = (): boolean => {
      const now = performance.now()
      if (front().isLoading) return now - since < Math.min(SETTLING.loadingMs, patienceMs / 2)
      const waits = [...journal.requests.values()].some(
        (each) => !each.isEndless && each.began >= Math.max(began, now - SETTLING.requestsMs),
      )
      const isRecent = now - Math.max(journal.lastTraffic, began) < SETTLING.quietMs
      return (waits || isRecent) && now - since < Math.min(2 * SETTLING.requestsMs, patienceMs / 2)
    }
    // A new document ends the wait for the old one's paint.
    const painted = (): Promise<void> => run(front().target, afterPainting).catch(() => undefined)
    await painted()
    if (!isBusy()) return
    while (isBusy()) await sleep(SETTLING.pollMs)
    await painted()
  }

  async function act(work: (on: actions.Stage) => Promise<unknown>): Promise<void> {
    await attempt(async () => {
      const [began, window] = [performance.now(), front()]
      // A click may close the window that it lands in.
      await work(stage()).catch((error: unknown) => (windows.all.includes(window) ? Promise.reject(error) : undefined))
      await settle(began)
      await windows.readTitle(front())
    })
  }

  async function read<Result>(work: (on: actions.Stage) => Promise<Result>): Promise<Result> {
    const result = await attempt(async () => [await work(stage())] as const)
    if (!result) throw heldUp()
    return result[0]
  }

  async function answerDialog(accept: boolean, promptText?: string): Promise<void> {
    const window = front()
    if (!window.dialog) return
    window.dialog = undefined
    await act(() => window.target.send('Page.handleJavaScriptDialog', { accept, promptText }))
  }

  /** Whatever holds the present document up must not keep the next one out. */
  async function leave(work: (on: actions.Stage) => Promise<unknown>): Promise<void> {
    const window = front()
    if (window.dialog) window.target.tell('Page.handleJavaScriptDialog', { accept: false })
    else if (window.isLoading) window.target.tell('Page.stopLoading')
    if (!window.dialog && !(await isResponsive())) window.target.tell('Runtime.terminateExecution')
    window.dialog = undefined
    journal.requests.clear()
    await act(work)
  }

  async function goTo({ window }: actions.Stage, url: string): Promise<void> {
    const { errorText, loaderId } = await window.send('Page.navigate', { url })
    if (errorText && errorText !== 'net::ERR_HTTP_RESPONSE_CODE_FAILURE')
      throw new BridleError('PAGE_FAILED', `${url} could not be opened: ${errorText}`)
    // An address that differs only after its # would show the old code.
    if (!loaderId) await window.send('Page.reload', {})
  }

  async function goBack({ window }: actions.Stage): Promise<void> {
    const { currentIndex, entries } = await window.send('Page.getNavigationHistory')
    const entry = entries[currentIndex - 1]
    if (entry && entry.url !== 'about:blank') await window.send('Page.navigateToHistoryEntry', { entryId: entry.id })
    else if (windows.all.length > 1) window.tell('Page.close')
  }

  function follow(onPicture: (jpeg: string) => void): Disposer {
    let filmed: { window: PageWindow; viewport: object; stop: Disposer } | undefined
    function aim(): void {
      const [window, { viewport }] = [front(), windows]
      if (filmed?.window === window && filmed.viewport === viewport) return
      filmed?.stop()
      filmed = { window, viewport, stop: film(window, viewport, onPicture) }
    }
    aim()
    const unsubscribe = changes.subscribe(aim)
    return () => (unsubscribe(), filmed?.stop())
  }

  return {
    closed,
    close: () => close(),
    state() {
      const { url, title, isLoading, dialog } = front()
      return { url, title, isLoading, dialog, viewport: windows.viewport }
    },
    notes: () => journal.notes,
    onChange: changes.subscribe,
    navigate: (url) => leave((on) => goTo(on, url)),
    back: () => leave(goBack),
    reload: () => leave(({ window }) => window.send('Page.reload', {})),
    resize: (viewport) => windows.resize(viewport),
    settle: () => act(() => sleep(SETTLING.catchUpMs)),
    snapshot: () => read(({ window }) => snapshotOf(window, windows.frames, refs)),
    screenshot: (element) => read((on) => actions.screenshot(on, element)),
    print: () =>
      Promise.race([
        print(front().target),
        closed.then(() => Promise.reject(new BridleError('PAGE_CLOSED', 'The page was closed.'))),
      ]),
    click: (element) => act((on) => actions.click(on, element)),
    type: (text, element) => act((on) => actions.type(on, text, element)),
    press: (keys, element) => act((on) => actions.press(on, keys, element)),
    scroll: (screens, element) => act((on) => actions.scroll(on, screens, element)),
    async evaluate(code) {
      let value = ''
      await act(async ({ window }) => (value = await evaluate(window, code)))
      return value
    },
    answerDialog,
    input: async (input) => (front().dialog ? {} : ((await attempt(() => passOn(front(), input))) ?? {})),
    elementAt: (x, y) => read(({ window }) => elementAt(window, x, y)),
    film: follow,
  }
}
