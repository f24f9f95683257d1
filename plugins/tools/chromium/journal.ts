// What a page prints, throws and fails to load.
import type { Protocol } from 'devtools-protocol'
import type { PageNote } from '#sdk'
import { clip } from '#sdk/shared'
import type { Target } from './devtools.ts'

const MAX_NOTES = 500
const NOTE_CHARS = 2000
const FLOOD = { messages: 2000, perMs: 1000 }
/** They stay open for as long as the page does. */
const ENDLESS = new Set(['EventSource', 'Media', 'WebSocket', 'Ping'])
/** Chromium's remarks on speed, which a page that is left may still make. */
const NOISE = /GL Driver Message|software WebGL|preloaded using link preload/
const LEVELS: Record<string, PageNote['level']> = { error: 'error', assert: 'error', warning: 'warning' }
const ICON = /\/favicon\.ico$/

export class Journal {
  readonly notes: PageNote[] = []
  /** The requests under way, by id, and when one last began or ended. */
  readonly requests = new Map<string, { url: string; began: number; isEndless: boolean }>()
  lastTraffic = 0
  private lastId = 0

  constructor(
    private readonly onChange: () => void,
    /** The gateway tells of these, with the reason. */
    private readonly isServed: (url: string) => boolean,
  ) {}

  add(level: PageNote['level'], text: string): void {
    if (this.notes.push({ id: ++this.lastId, level, text: clip(text, NOTE_CHARS).toWellFormed() }) > MAX_NOTES) {
      // A page that chatters does not push its own errors out.
      const dispensable = this.notes.findIndex((note) => note.level === 'log')
      this.notes.splice(Math.max(dispensable, 0), 1)
    }
    this.onChange()
  }

  failed(url: string, reason: string): void {
    if (!ICON.test(url)) this.add('request', `${clip(url, 300)}: ${reason}`)
  }

  follow(target: Target): void {
    this.followConsole(target)
    this.followRequests(target)
    for (const domain of ['Runtime', 'Log', 'Network'] as const) target.tell(`${domain}.enable`)
  }

  private followConsole(target: Target): void {
    let [count, since] = [0, 0]
    const note = (level: PageNote['level'], describe: () => string): void => {
      if (performance.now() - since > FLOOD.perMs) [count, since] = [0, performance.now()]
      if (++count < FLOOD.messages) return this.add(level, describe())
      if (count > FLOOD.messages) return
      this.add('notice', 'The page prints too much, so its console is not followed until it is loaded again.')
      target.tell('Runtime.disable')
    }
    target.on('Page.frameNavigated', ({ frame }) => void (frame.parentId || target.tell('Runtime.enable')))
    target.on('Runtime.consoleAPICalled', ({ type, args }) => note(LEVELS[type] ?? 'log', () => formatted(args)))
    target.on('Runtime.exceptionThrown', ({ exceptionDetails }) =>
      note('error', () => describeException(exceptionDetails)),
    )
    target.on('Log.entryAdded', ({ entry: { source, level, text } }) => {
      const isToldElsewhere = source === 'worker' || (source === 'network' && !text.includes('WebSocket'))
      if (LEVELS[level] && !isToldElsewhere && !NOISE.test(text)) note(LEVELS[level], () => text)
    })
  }

  private followRequests(target: Target): void {
    const end = (id: string): string | undefined => {
      const url = this.requests.get(id)?.url
      if (this.requests.delete(id)) this.lastTraffic = performance.now()
      return url
    }
    target.on('Network.requestWillBeSent', ({ requestId, request: { url }, type = '' }) => {
      if (!/^https?:/.test(url)) return
      this.lastTraffic = performance.now()
      this.requests.set(requestId, { url, began: this.lastTraffic, isEndless: ENDLESS.has(type) })
    })
    target.on('Network.responseReceived', ({ requestId, response: { url, status, statusText } }) => {
      if (status < 400) return
      end(requestId)
      if (!this.isServed(url)) this.failed(url, `${status} ${statusText}`.trim())
    })
    target.on('Network.loadingFinished', ({ requestId }) => void end(requestId))
    target.on('Network.loadingFailed', ({ requestId, errorText, canceled, blockedReason }) => {
      const url = end(requestId)
      if (url && !canceled) this.failed(url, errorText || `blocked (${blockedReason})`)
    })
  }
}

export function describeException({ text, exception, url, lineNumber }: Protocol.Runtime.ExceptionDetails): string {
  const what = exception ? describeValue(exception) : ''
  // A syntax error has no stack to say where it is.
  const place = url && !what.includes(url) ? `\n    at ${url}:${lineNumber + 1}` : ''
  return `${text.startsWith('Uncaught') && what ? what : `${text} ${what}`.trim()}${place}`
}

export function describeValue({ type, subtype, value, description, preview }: Protocol.Runtime.RemoteObject): string {
  if (!preview || (subtype && subtype !== 'array')) return description ?? (type === 'undefined' ? type : String(value))
  const parts = preview.properties.map((each) => (subtype ? each.value : `${each.name}: ${each.value}`))
  const listed = [...parts, ...(preview.overflow ? ['…'] : [])].join(', ')
  return subtype ? `[${listed}]` : `{${listed}}`
}

/** As the console fills in `%s` and its kin. */
function formatted(args: Protocol.Runtime.RemoteObject[]): string {
  const [first = '', ...rest] = args.map(describeValue)
  const filled = first.replaceAll(/%[sdifoOc]/g, (mark) => {
    const value = rest.shift() ?? mark
    return mark === '%c' ? '' : value
  })
  return [filled, ...rest].join(' ')
}
