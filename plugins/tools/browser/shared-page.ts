// A page that an agent drives and the user watches, or a preview. Its browser runs only while there is a use for it.
import {
  type BrowserPage,
  type Context,
  type Disposer,
  isLoopback,
  messageOf,
  type PageNote,
  type PageState,
  type Viewport,
} from '#sdk'
import { createNotifier } from '#sdk/shared'
import { type Address, isServed } from './addresses.ts'
import { PageFiles } from './page-files.ts'
import type { Rights } from './rights.ts'

const AGENT_VIEWPORT: Viewport = { width: 1280, height: 800, scale: 1 }
const MAX_BLOCKED = 20

export function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80))
}

/** As it is granted. A port of this machine is granted alone. */
export function hostOf(hostname: string, port: number): string {
  return [80, 443].includes(port) && !isLoopback(new URL(`http://${hostname}`)) ? hostname : `${hostname}:${port}`
}

export class SharedPage {
  readonly changes = createNotifier()
  readonly files: PageFiles
  /** The hosts that the present page asked for in vain, and that could be granted. */
  readonly blocked = new Set<string>()
  /** Absent until the browser has started, and after it has ended. */
  live?: BrowserPage
  /** Why the last page could not be opened, or ended. */
  problem?: string
  lastUrl?: string
  /** The last that was asked for, wherever the page has gone from there. */
  openedUrl?: string
  /** The size of the user's tab, while they have the page. */
  userViewport?: Viewport
  watchers = 0
  /** The last note that the agent was told, and the last from before the page was opened or loaded again. */
  told = 0
  private outdated = 0
  /** How many of the blocked hosts the agent was told. */
  toldBlocked = 0
  private starting?: Promise<BrowserPage>

  constructor(
    private readonly ctx: Context,
    readonly rights: Rights,
    private readonly makeRoom: () => Promise<void>,
  ) {
    this.files = new PageFiles(ctx, rights)
  }

  get isStarted(): boolean {
    return this.starting !== undefined
  }

  state(): PageState | undefined {
    return this.live?.state()
  }

  notes(): PageNote[] {
    return this.live?.notes().filter(({ id }) => id > this.outdated) ?? []
  }

  async urlOf(address: Address): Promise<string> {
    return address.kind === 'file' ? (await this.files.urlOf(address.path)) + address.rest : address.url.href
  }

  async open(address: Address): Promise<void> {
    try {
      const url = await this.urlOf(address)
      if (address.kind !== 'web') await this.files.enter(new URL(url))
      this.lastUrl = this.openedUrl = url
      this.problem = undefined
      const page = await (this.starting ??= this.start())
      this.beginAfresh()
      await page.navigate(url)
    } catch (error) {
      if (!this.live) this.problem = messageOf(error)
      throw error
    } finally {
      this.changes.notify()
    }
  }

  async reload(): Promise<void> {
    this.beginAfresh()
    await this.live?.reload()
  }

  /** Without a viewport, the page goes back to the agent. */
  async giveToUser(viewport: Viewport | undefined): Promise<void> {
    this.userViewport = viewport
    this.changes.notify()
    await this.live?.resize(viewport ?? AGENT_VIEWPORT)
  }

  /** Resolves once the user does not have the page. */
  whenFree(): { free: Promise<void>; stop: Disposer } {
    const { promise: free, resolve } = Promise.withResolvers<void>()
    const check = (): void => void (this.userViewport || resolve())
    check()
    return { free, stop: this.changes.subscribe(check) }
  }

  async close(): Promise<void> {
    const page = await this.starting?.catch(() => undefined)
    await page?.close()
  }

  private beginAfresh(): void {
    this.blocked.clear()
    this.toldBlocked = 0
    this.files.sought.clear()
    this.outdated = this.live?.notes().at(-1)?.id ?? 0
  }

  private async start(): Promise<BrowserPage> {
    const viewport = this.userViewport ?? AGENT_VIEWPORT
    const rules = { serves: isServed, fileAt: (url: URL) => this.files.at(url), wayTo: this.wayTo.bind(this) }
    const page = await this.makeRoom()
      .then(() => this.ctx.browser.open(rules, viewport))
      .catch((error: unknown) => {
        this.starting = undefined
        throw error
      })
    ;[this.live, this.told, this.outdated] = [page, 0, 0]
    page.onChange(() => {
      const { url } = page.state()
      if (url.startsWith('http')) this.lastUrl = url
      this.changes.notify()
    })
    void page.closed.then((reason) => {
      ;[this.live, this.starting, this.problem] = [undefined, undefined, reason]
      this.blocked.clear()
      this.changes.notify()
    })
    // The tab may have changed while the browser started.
    await this.giveToUser(this.userViewport)
    return page
  }

  private async wayTo(hostname: string, port: number): ReturnType<Rights['wayTo']> {
    const way = await this.rights.wayTo(hostname, port)
    if (!way && this.blocked.size < MAX_BLOCKED && !this.rights.hostDenial(hostname, port)) {
      this.blocked.add(hostOf(hostname, port))
      this.changes.notify()
    }
    return way
  }
}
