// Follows the windows of a page, and their frames and workers, from before any of their code runs.
import type { Protocol } from 'devtools-protocol'
import type { PageState, Viewport } from '#sdk'
import { oneLine } from '#sdk/shared'
import { Camera } from './camera.ts'
import { Target } from './devtools.ts'
import { keepPainting } from './film.ts'
import type { Gateway } from './gateway.ts'
import { keepInside } from './in-page.ts'
import type { Journal } from './journal.ts'
import { Pointer } from './pointer.ts'
import { sourceOfCall } from './scripting.ts'

const MAX_WINDOWS = 5
const PAUSED = { autoAttach: true, flatten: true, waitForDebuggerOnStart: true }

export interface PageWindow extends Omit<PageState, 'viewport'> {
  target: Target
  id: string
  camera: Camera
  pointer: Pointer
}

interface Listeners {
  onChange(this: void): void
  /** The window in front has another document, or is another. */
  onNewDocument(this: void): void
  onLost(this: void, reason: string): void
}

export class Windows {
  /** The last is in front, as a window that a page opens is. */
  readonly all: PageWindow[] = []
  /** The frames of other sites, by id. */
  readonly frames = new Map<string, Target>()
  readonly first = Promise.withResolvers<void>()

  constructor(
    private readonly browser: Target,
    private readonly journal: Journal,
    private readonly credentials: Gateway['credentials'],
    public viewport: Viewport,
    private readonly listeners: Listeners,
  ) {}

  async watch(): Promise<void> {
    this.followTargetsOf(this.browser)
    await this.browser.send('Target.setAutoAttach', { ...PAUSED, filter: [{ type: 'page' }] })
  }

  async resize(viewport: Viewport): Promise<void> {
    this.viewport = viewport
    await Promise.all(this.all.map(({ target }) => target.send('Emulation.setDeviceMetricsOverride', this.metrics())))
    this.listeners.onChange()
  }

  /** No event tells of a new title. */
  async readTitle(window: PageWindow): Promise<void> {
    const history = await window.target.send('Page.getNavigationHistory').catch(() => undefined)
    if (history) this.update(window, { title: oneLine(history.entries[history.currentIndex]?.title ?? '') })
  }

  private metrics(): Protocol.Emulation.SetDeviceMetricsOverrideRequest {
    const { width, height, scale } = this.viewport
    return { width, height, deviceScaleFactor: scale, mobile: false }
  }

  private update(window: PageWindow, changes: Partial<PageWindow>): void {
    Object.assign(window, changes)
    this.listeners.onChange()
  }

  private followTargetsOf(parent: Target): void {
    parent.on('Target.attachedToTarget', ({ sessionId, targetInfo: { type, targetId } }) => {
      const target = new Target(parent.connection, sessionId)
      if (type === 'page' && this.all.length >= MAX_WINDOWS)
        return this.browser.tell('Target.closeTarget', { targetId })
      this.journal.follow(target)
      if (type === 'page' || type === 'iframe') this.prepareDocuments(target)
      if (type === 'iframe') this.frames.set(targetId, target)
      if (type === 'page') this.addWindow(target, targetId)
      target.tell('Runtime.runIfWaitingForDebugger')
    })
    parent.on('Target.detachedFromTarget', ({ sessionId }) => {
      for (const [id, frame] of this.frames) if (frame.sessionId === sessionId) this.frames.delete(id)
      const at = this.all.findIndex(({ target }) => target.sessionId === sessionId)
      if (at < 0) return
      if (this.all.length === 1) return this.listeners.onLost('The page closed itself.')
      this.all.splice(at, 1)
      this.listeners.onNewDocument()
    })
  }

  private prepareDocuments(target: Target): void {
    this.followTargetsOf(target)
    target.on('Fetch.requestPaused', ({ requestId, frameId }) => {
      const ready = this.all.find(({ id }) => id === frameId)?.camera.expectDocument()
      void Promise.resolve(ready).then(() => target.tell('Fetch.continueRequest', { requestId }))
    })
    target.on('Fetch.authRequired', ({ requestId, authChallenge: { source } }) => {
      const answer = { response: 'ProvideCredentials', ...this.credentials } as const
      const authChallengeResponse = source === 'Proxy' ? answer : ({ response: 'CancelAuth' } as const)
      target.tell('Fetch.continueWithAuth', { requestId, authChallengeResponse })
    })
    target.on('Page.fileChooserOpened', () => this.journal.add('notice', 'A page cannot be given files.'))
    // Chromium remembers the gateway's password, so only a first request has to be stopped for it.
    target.tell('Fetch.enable', { handleAuthRequests: true, patterns: [{ resourceType: 'Document' }] })
    target.tell('Page.enable', {})
    target.tell('Page.setInterceptFileChooserDialog', { enabled: true })
    target.tell('Page.addScriptToEvaluateOnNewDocument', { source: sourceOfCall(keepInside) })
    target.tell('Target.setAutoAttach', PAUSED)
  }

  private addWindow(target: Target, id: string): void {
    const [camera, pointer] = [new Camera(target), new Pointer(target)]
    const window: PageWindow = { target, id, camera, pointer, url: 'about:blank', title: '', isLoading: false }
    const update = (frameId: string, changes: Partial<PageWindow>): void =>
      void (frameId === id && this.update(window, changes))
    target.on('Page.frameStartedLoading', ({ frameId }) => update(frameId, { isLoading: true }))
    target.on('Page.frameStoppedLoading', ({ frameId }) => {
      update(frameId, { isLoading: false })
      if (frameId !== id) return
      camera.stopExpecting()
      void this.readTitle(window)
    })
    target.on('Page.navigatedWithinDocument', ({ frameId, url }) => update(frameId, { url }))
    target.on('Page.frameNavigated', ({ frame: { id: frameId, url, urlFragment = '', unreachableUrl } }) => {
      update(frameId, { url: unreachableUrl ?? url + urlFragment })
      if (frameId !== id) return
      camera.stopExpecting()
      if (this.all.at(-1) === window) this.listeners.onNewDocument()
    })
    target.on('Page.javascriptDialogOpening', ({ type, message }) => {
      if (type === 'beforeunload') target.tell('Page.handleJavaScriptDialog', { accept: true })
      else update(id, { dialog: { type, message: oneLine(message, 1000) } })
    })
    target.on('Page.javascriptDialogClosed', () => update(id, { dialog: undefined }))
    target.on('Page.downloadWillBegin', ({ suggestedFilename }) =>
      this.journal.add('notice', `This browser saves no downloads, so ${suggestedFilename} was dropped.`),
    )
    target.on('Inspector.targetCrashed', () =>
      this.listeners.onLost('The page crashed, as when it runs out of memory.'),
    )
    target.tell('Emulation.setDeviceMetricsOverride', this.metrics())
    target.tell('Emulation.setFocusEmulationEnabled', { enabled: true })
    keepPainting(target)
    this.all.push(window)
    this.listeners.onNewDocument()
    this.first.resolve()
  }
}
