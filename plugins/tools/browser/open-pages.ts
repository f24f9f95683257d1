// The pages of all sessions and previews, and when each ends.
import { type Agent, BridleError, type Context, type Disposer, type Effect } from '#sdk'
import type { JobPorts } from './job-ports.ts'
import { reloadOnChange } from './reload-on-change.ts'
import { type Owner, Rights } from './rights.ts'
import { SharedPage } from './shared-page.ts'

/** Each is a browser of its own. */
const MAX_STARTED = 6
/** Long enough to look at the source and come back. */
const PREVIEW_IDLE_MS = 15_000

export class OpenPages {
  private readonly pages = new Map<string, { page: SharedPage; timer?: NodeJS.Timeout; stop?: Disposer }>()
  /** By workspace: the hosts that the user has allowed its previews. */
  private readonly allowed = new Map<string, Effect[]>()

  constructor(
    private readonly ctx: Context,
    private readonly jobs: JobPorts,
    private readonly idleMs: number,
  ) {}

  ofAgent(agent: Agent): SharedPage {
    const { workspace } = agent
    // Its folder has moved.
    if (this.pages.get(agent.id)?.page.rights.owner.workspace.address !== workspace.address) void this.end(agent.id)
    return this.at(agent.id, { agent, workspace })
  }

  ofPreview(cwd: string, path: string): SharedPage {
    return this.at(JSON.stringify([cwd, path]), { workspace: this.ctx.workspaces.of(cwd) })
  }

  /** A page that someone watches stays. */
  watch(page: SharedPage): Disposer {
    page.watchers++
    return () => {
      if (--page.watchers > 0) return
      if (page.rights.owner.agent) page.giveToUser(undefined).catch(() => undefined)
      for (const [key, entry] of this.pages) if (entry.page === page) this.endWhenIdle(key)
    }
  }

  handBack(sessionId: string): void {
    const page = this.pages.get(sessionId)?.page
    if (page?.userViewport) page.giveToUser(undefined).catch(() => undefined)
  }

  endWhenIdle(key: string): void {
    const entry = this.pages.get(key)
    if (!entry) return
    clearTimeout(entry.timer)
    const delay = entry.page.rights.owner.agent ? this.idleMs : Math.min(this.idleMs, PREVIEW_IDLE_MS)
    entry.timer = setTimeout(() => void (isInUse(entry.page) || this.end(key)), delay).unref()
  }

  async end(key?: string): Promise<void> {
    const ending = [...this.pages].filter(([each]) => key === undefined || each === key)
    for (const [each, { timer, stop }] of ending) {
      this.pages.delete(each)
      clearTimeout(timer)
      stop?.()
    }
    await Promise.all(ending.map(([, { page }]) => page.close()))
  }

  private at(key: string, owner: Owner): SharedPage {
    let entry = this.pages.get(key)
    if (!entry) {
      const rights = new Rights(this.ctx, this.jobs, owner)
      const page = new SharedPage(this.ctx, rights, () => this.makeRoom())
      entry = { page }
      if (!owner.agent) {
        const { address } = owner.workspace
        this.allowed.set(address, (rights.byUser = this.allowed.get(address) ?? []))
        entry.stop = reloadOnChange(page)
      }
      this.pages.set(key, entry)
    }
    this.endWhenIdle(key)
    return entry.page
  }

  private async makeRoom(): Promise<void> {
    const started = [...this.pages].filter(([, { page }]) => page.isStarted)
    if (started.length < MAX_STARTED) return
    const [spare] = started.find(([, { page }]) => !isInUse(page)) ?? []
    if (!spare)
      throw new BridleError('TOO_MANY_PAGES', `${MAX_STARTED} pages are in use, which is the limit. Close one.`)
    await this.end(spare)
  }
}

function isInUse({ watchers, rights }: SharedPage): boolean {
  return watchers > 0 || rights.owner.agent?.status === 'running'
}
