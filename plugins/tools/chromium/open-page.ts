// Starts a browser with its gateway, and ends the two together.
import { BridleError, type BrowserPage, type Context, type Viewport } from '#sdk'
import type { PageRules } from '#sdk/node'
import { createNotifier, within } from '#sdk/shared'
import { Refs } from './elements.ts'
import { openGateway } from './gateway.ts'
import type { Config } from './index.ts'
import { Journal } from './journal.ts'
import { launch, type Launched, NO_BYPASS } from './launch.ts'
import { createPage } from './page.ts'
import { printInChrome, printInElectron } from './print.ts'
import { Windows } from './windows.ts'

const START_MS = 60_000

export async function openPage(
  ctx: Context,
  config: Config,
  rules: PageRules,
  viewport: Viewport,
): Promise<BrowserPage> {
  const changes = createNotifier()
  const refs = new Refs()
  const closed = Promise.withResolvers<string | undefined>()
  const journal = new Journal(changes.notify, (url) => rules.serves(new URL(url).hostname))
  const gateway = await openGateway(rules, ctx.http, ({ href }, reason) => journal.failed(href, reason))
  let launched: Launched | undefined
  let closing: Promise<void> | undefined

  function close(reason?: string): Promise<void> {
    return (closing ??= (async () => {
      closed.resolve(reason)
      launched?.connection.end(new BridleError('PAGE_CLOSED', reason ?? 'The page was closed.'))
      gateway.close()
      await launched?.stop()
    })())
  }

  async function start({ connection: { browser }, isElectron }: Launched, windows: Windows): Promise<void> {
    await windows.watch()
    if (!isElectron) {
      // Chrome's own services use the first profile, which never learns the gateway's password.
      const proxy = { proxyServer: gateway.address, proxyBypassList: NO_BYPASS }
      const { browserContextId } = await browser.send('Target.createBrowserContext', proxy)
      await browser.send('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId })
      await browser.send('Target.createTarget', { url: 'about:blank', browserContextId })
    }
    await windows.first.promise
  }

  try {
    launched = await launch(ctx, config.program, gateway.address)
    const { browser, ended } = launched.connection
    const windows = new Windows(browser, journal, gateway.credentials, viewport, {
      onChange: changes.notify,
      onNewDocument: () => (refs.clear(), changes.notify()),
      onLost: (reason) => void close(reason),
    })
    void ended.promise.then(({ message }) => close(message))
    const started = Promise.race([start(launched, windows), ended.promise.then((error) => Promise.reject(error))])
    await within(START_MS, started, () => new BridleError('NO_BROWSER', 'The browser did not start within a minute.'))
    const patienceMs = config.patienceSeconds * 1000
    const { isElectron, profile } = launched
    const print = isElectron ? () => printInElectron(profile, () => closing !== undefined) : printInChrome
    return createPage({ windows, journal, refs, changes, patienceMs, closed: closed.promise, print, close })
  } catch (error) {
    await close()
    throw error
  }
}
