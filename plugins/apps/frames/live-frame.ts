import { createStore } from 'zustand'
import type { Json } from '#sdk'
import { currentLanguage, type FrameProps, type UiState } from '#sdk/ui'
import type { AppHost, PageRequest } from './app-host.ts'
import { FileRelay } from './file-relay.ts'
import { startOf } from './page-parts.ts'
import { currentLook } from './window-look.ts'
import { type Draft, type FromGate, type FromPage, type Offence, SCENE_HEIGHT, type ToPage } from './wire.ts'

const HEIGHT = { least: 32, usual: 160, most: 1200 }
/** Such a page is likely to size itself once, by the room that it starts with. */
const TAKES_ITS_ROOM =
  /\binnerHeight\b|(?<!min-)height:\s*100[dsl]?vh|\bhtml\b[^{}<>]{0,40}\{[^}]{0,200}(?<!min-)height:\s*100%/
/** The states that it saved lately. Their echoes may come back late, and are no news. */
const KEPT_ECHOES = 20

const OFFENCES: Record<Offence, string> = {
  flooded: 'It was stopped, because it sent too many messages, or sent them past its channel.',
  grabbed: 'It was stopped, because it kept taking the keyboard focus from the user.',
  left: 'It was stopped, because it tried to load another page.',
}

export interface FrameStatus {
  height: number
  /** Its scripts have run. */
  ready?: boolean
  /** Why it was stopped. */
  offence?: Offence
  pageRequest?: PageRequest
}

/** On the desktop each frame has a site, and so a process, of its own: one that spins holds up nothing else. */
function addressOfGate(): string {
  return 'bridle' in window ? `frame://f${crypto.randomUUID().replaceAll('-', '')}/frame.html` : 'frame.html'
}

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b)

/** One foreign page, through all its moves and reloads. */
export class LiveFrame {
  readonly status = createStore<FrameStatus>(() => ({ height: HEIGHT.usual }))
  element?: HTMLIFrameElement
  /** The user has used it since it was loaded. */
  touched = false
  private host?: AppHost
  private files?: FileRelay
  private loads = 0
  /** The window that has been given its page. A frame that is put back into the document has a new one. */
  private started?: Window | null
  private echoes: string[] = []
  /** What it last saved itself, until its owner gives that back. */
  private saved?: { state: Json }
  /** What is typed in this window. The remembered draft is shared with the others, which may clear it. */
  private draft?: Draft

  constructor(
    private props: FrameProps,
    private readonly memory: UiState,
  ) {
    if (TAKES_ITS_ROOM.test(props.html)) this.status.setState({ height: SCENE_HEIGHT })
  }

  update(props: FrameProps): void {
    const old = this.props
    this.props = props
    if (this.element) this.element.title = props.title
    if (old.fill !== props.fill) this.restyle()
    if (this.saved && same(this.saved.state, props.state)) this.saved = undefined
    const savedElsewhere = !same(old.state, props.state) && !this.echoes.includes(JSON.stringify(props.state))
    if (savedElsewhere) {
      this.saved = this.draft = undefined
      this.echoes = []
      this.memory.set(this.draftKey, null)
    }
    if (savedElsewhere || old.html !== props.html || (props.reloads ?? 0) > (old.reloads ?? 0)) this.reload()
    else if (!same(old.data, props.data)) this.host?.pushData(props.data)
  }

  /** Where the browser can move a frame without reloading it, the page goes on as it was. */
  moveTo(place: HTMLElement): void {
    if (this.status.getState().offence || this.element?.parentNode === place) return
    if (this.element?.isConnected && place.isConnected && 'moveBefore' in place)
      return place.moveBefore(this.element, null)
    this.stop()
    this.element = Object.assign(document.createElement('iframe'), { src: addressOfGate(), title: this.props.title })
    this.element.sandbox.value = 'allow-scripts allow-forms'
    place.append(this.element)
  }

  reload(): void {
    const place = this.element?.parentElement
    this.stop()
    this.status.setState({ offence: undefined })
    if (place) this.moveTo(place)
  }

  stop(): void {
    this.loads++
    this.touched = false
    this.host?.close()
    this.files?.close()
    this.element?.remove()
    this.host = this.files = this.element = undefined
    this.status.setState({ ready: false })
  }

  restyle(): void {
    this.host?.restyle()
  }

  post(message: ToPage): void {
    this.element?.contentWindow?.postMessage(message, '*')
  }

  halt(offence: Offence): void {
    this.stop()
    this.status.setState({ offence })
    this.props.onError?.(OFFENCES[offence])
    this.props.onLoad?.()
  }

  receive(news: FromGate): void {
    this.touched ||= news.attested
    if (news.kind === 'flooded' || news.kind === 'left') this.halt(news.kind)
    if (news.kind !== 'message') return
    const message = Object(JSON.parse(news.json)) as FromPage
    if (!('bridle' in message)) this.host?.receive(message, news.attested)
    else if (message.bridle === 'draft') this.memory.set(this.draftKey, (this.draft = Object(message.draft) as Draft))
    else if (message.bridle === 'files') this.files?.ask(message.paths)
    // The page could ask again and again, and each start may carry megabytes.
    else if (this.started !== this.element?.contentWindow) void this.start()
  }

  private get draftKey(): string {
    return `frame:${this.props.id}`
  }

  private async start(): Promise<void> {
    const load = ++this.loads
    const { props } = this
    this.started = this.element?.contentWindow
    const [{ createAppHost }, page, draft] = await Promise.all([
      import('./app-host.ts'),
      startOf({ ...props, ...this.saved }, currentLook(), currentLanguage()),
      this.draft ?? this.memory.get<Draft>(this.draftKey),
    ])
    if (load !== this.loads) return
    this.host?.close()
    this.files?.close()
    this.files = new FileRelay(
      () => this.props,
      (answer) => this.post({ bridle: 'file', ...answer }),
    )
    this.host = createAppHost({
      props: () => this.props,
      post: (message) => this.post(message),
      ready: () => this.status.setState({ ready: true }),
      ask: (pageRequest) => this.status.setState((now) => ({ pageRequest: now.pageRequest ?? pageRequest })),
      resized: (height) => this.status.setState({ height: Math.min(Math.max(height, HEIGHT.least), HEIGHT.most) }),
      saved: (state) => {
        this.saved = { state }
        this.echoes = [...this.echoes.slice(-KEPT_ECHOES), JSON.stringify(state)]
        return this.props.onState?.(state)
      },
    })
    this.post({
      bridle: 'start',
      page: { ...page, data: this.props.data, flush: props.flush, fill: this.props.fill, draft },
    })
  }
}
