// Carries out one call of the tool.
import { addAbortListener } from 'node:events'
import {
  BridleError,
  type BrowserPage,
  type Context,
  type ElementQuery,
  maskFor,
  messageOf,
  type ToolExecution,
} from '#sdk'
import { clip } from '#sdk/shared'
import { parseAddress, shown } from './addresses.ts'
import type { BrowserArgs } from './arguments.ts'
import type { Report } from './definition.ts'
import { describeBlocked, describeChanged, describeNotes, describePage, partOf } from './report.ts'
import { hostOf, portOf, type SharedPage } from './shared-page.ts'

const VALUE_CHARS = 20_000
const POINT = /^\(?\s*(\d+(?:\.\d+)?)\s*,\s*(\d+(?:\.\d+)?)\s*\)?$/
/** As other tools write it. */
const BY_TEXT = /^text=["']?(.+?)["']?$|^[\w-]*:(?:has-text|contains|text)\(["'](.+)["']\)$/
const SCREEN = 0.8
const DIRECTIONS = new Map([
  ['down', { x: 0, y: SCREEN }],
  ['up', { x: 0, y: -SCREEN }],
  ['right', { x: SCREEN, y: 0 }],
  ['left', { x: -SCREEN, y: 0 }],
  ['bottom', { x: 0, y: 1000 }],
  ['top', { x: 0, y: -1000 }],
])

type Call = ToolExecution<BrowserArgs>

/** The snapshot that the model last got of each page. */
const lastSnapshots = new WeakMap<BrowserPage, string>()

const missing = (argument: 'url' | 'ref' | 'text'): Error =>
  new BridleError('BAD_ARGUMENTS', `This action needs the argument ${argument}.`)

export async function perform(ctx: Context, shared: SharedPage, exec: Call): Promise<Report> {
  const aborted = Promise.withResolvers<never>()
  const listener = addAbortListener(exec.signal, () => aborted.reject(exec.signal.reason))
  const { free, stop } = shared.whenFree()
  if (shared.userViewport) exec.progress('[Waiting until you hand the page back.]\n')
  try {
    await Promise.race([free, aborted.promise])
    return await Promise.race([carryOut(ctx, shared, exec), aborted.promise])
  } finally {
    listener[Symbol.dispose]()
    stop()
  }
}

async function carryOut(ctx: Context, shared: SharedPage, exec: Call): Promise<Report> {
  const { action, url, ref, text, offset } = exec.arguments
  if (action === 'close') return shared.close().then(() => ({ text: 'The browser is closed.' }))
  if (action === 'open' && !url) throw missing('url')
  // Some models repeat the address with each action.
  const opens = url && (action === 'open' || !(await isAt(shared, url)))
  shared.rights.once = opens ? exec.effects : [...shared.rights.once, ...exec.effects]
  const news = (): string[] => {
    const notes = shared.notes().filter(({ id }) => id > shared.told)
    shared.told = notes.at(-1)?.id ?? shared.told
    const isNews = shared.blocked.size > shared.toldBlocked
    shared.toldBlocked = shared.blocked.size
    return [describeNotes(notes), isNews ? describeBlocked([...shared.blocked]) : '']
  }

  try {
    if (opens) await open(ctx, shared, url, exec)
    const page = shared.live
    if (!page)
      throw new BridleError('NO_PAGE', [shared.problem, 'No page is open. Use open with a url.'].join(' ').trim())
    const changed = describeChanged(await shared.files.changed())
    const report = (body: string, picture?: Report['picture']): Report => ({
      text: [describePage(page.state()), changed, ...news(), body].filter(Boolean).join('\n\n'),
      picture,
    })
    const masked = (plain: string): string => maskFor(exec.agent)?.apply(plain) ?? plain

    if (action === 'eval') {
      if (!text) throw missing('text')
      return report(`Value: ${clip(masked(await page.evaluate(text)), VALUE_CHARS)}`)
    }
    if (!opens && /^(snapshot|screenshot)$/.test(action) && !page.state().dialog) await page.settle()
    await act(page, exec.arguments)
    if (page.state().dialog) return report('')
    const plain = (await page.snapshot()).join('\n')
    const snapshot = masked(plain)
    if (action === 'screenshot') {
      if (snapshot !== plain)
        throw new BridleError('PAGE_SECRET', 'The page shows a secret, which a picture would not hide. Use snapshot.')
      const bytes = await page.screenshot(ref ? queryOf(ref, 'ref') : undefined)
      return report('', await ctx.attachments.saveImage(exec.agent.id, bytes, 'screenshot.png'))
    }
    if (action === 'snapshot' && text) {
      const lines = snapshot.split('\n').filter((line) => line.toLowerCase().includes(text.toLowerCase()))
      return report(lines.length > 0 ? partOf(lines.join('\n'), { offset }) : '(No line has that text.)')
    }
    const before = opens || action === 'snapshot' ? undefined : lastSnapshots.get(page)
    lastSnapshots.set(page, snapshot)
    return report(partOf(snapshot, { before, offset }))
  } catch (error) {
    throw new BridleError('BROWSER', [shown(messageOf(error)), ...news()].filter(Boolean).join('\n\n'))
  }
}

async function isAt(shared: SharedPage, written: string): Promise<boolean> {
  const url = await shared.urlOf(parseAddress(written))
  return shared.live !== undefined && [shared.lastUrl, shared.openedUrl].includes(url)
}

async function open({ tools }: Context, shared: SharedPage, written: string, exec: Call): Promise<void> {
  const address = parseAddress(written)
  const { rights } = shared
  if (address.kind === 'web') {
    const [{ hostname }, port] = [address.url, portOf(address.url)]
    const denial = rights.hostDenial(hostname, port)
    if (denial) throw new Error(denial)
    await rights.awaitJob(hostname, port, exec.signal)
    const way = await rights.wayTo(hostname, port)
    if (typeof way === 'object') way.destroy()
    if (!way) {
      const effect = { kind: 'net', host: hostOf(hostname, port) } as const
      const reason = `No job of this session listens on port ${port}, so this would reach another program.`
      const refusal = await tools.askForMore(exec, { effect, cause: 'network', reason, signal: exec.signal })
      if (refusal) throw new Error(`${reason} ${refusal}`)
      rights.once = [...rights.once, effect]
    }
  }
  const { session } = exec.agent
  await shared.open(address)
  if (session.findLast(['browser/opened', 'turn/start'])?.type !== 'browser/opened')
    session.append('browser/opened', { url: maskFor(exec.agent)?.apply(shared.lastUrl!) ?? shared.lastUrl! })
}

async function act(page: BrowserPage, { action, ref, text }: BrowserArgs): Promise<void> {
  const element = ref ? queryOf(ref, 'ref') : undefined
  const { dialog } = page.state()
  if (dialog && action === 'press' && /^(enter|esc(ape)?)$/i.test(text ?? ''))
    return page.answerDialog(/^enter$/i.test(text!))
  if (dialog?.type === 'prompt' && action === 'type') return page.answerDialog(true, text)
  switch (action) {
    case 'click':
      if (!element && !text) throw missing('ref')
      return page.click(element ?? queryOf(text!, 'text'))
    case 'type':
      if (text === undefined) throw missing('text')
      return page.type(text, element)
    case 'press':
      if (!text) throw missing('text')
      return page.press(text, element)
    case 'scroll': {
      const screens = text || !element ? DIRECTIONS.get(text?.toLowerCase() || 'down') : { x: 0, y: 0 }
      if (!screens)
        throw new BridleError('BAD_ARGUMENTS', 'To scroll, give a ref, or up, down, left, right, top or bottom.')
      return page.scroll(screens, element)
    }
    default:
      return undefined
  }
}

function queryOf(written: string, as: 'ref' | 'text'): ElementQuery {
  const [, x, y] = POINT.exec(written) ?? []
  if (x) return { x: Number(x), y: Number(y) }
  const [, plain, quoted] = BY_TEXT.exec(written) ?? []
  if (plain ?? quoted) return { text: (plain ?? quoted)! }
  return as === 'ref' ? { ref: written.trim() } : { text: written }
}
