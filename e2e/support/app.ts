import { existsSync } from 'node:fs'
import { _electron, test as base, type BrowserContext, type ElectronApplication, type Page } from '@playwright/test'
import { startCli } from './cli.ts'
import { withOwnDisplay } from './display.ts'
import { leaveEvidence } from './evidence.ts'
import { expect } from './expect.ts'
import { createScene, ROOT, type Scene, type SceneOptions } from './scene.ts'

export { expect }

export interface AppOptions extends SceneOptions {
  /** Start as on a first run, with no folder open. */
  firstRun?: boolean
}

/** Bridle as a person has it: the Electron window, or a browser on `bridle serve`, by the Playwright project. */
export interface App extends Omit<Scene, 'close'> {
  /** A new page after each restart. */
  page: Page
  electron?: ElectronApplication
  /** Quits, and starts again on the same home with no folder given. */
  restart(): Promise<Page>
  /** Ends the kernel's process with SIGKILL. On the desktop, main restarts it. */
  killKernel(): Promise<void>
}

interface Instance extends Pick<App, 'page' | 'electron' | 'killKernel'> {
  quit(this: void): Promise<void>
}

const QUIET = ['--disable-background-networking', '--disable-component-update']

export async function startDesktop(scene: Scene, folder?: string): Promise<Instance> {
  const asRoot = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  const args = [ROOT, '--lang=en-US', ...QUIET, ...asRoot, ...(folder ? [`--folder=${folder}`] : [])]
  const electron = await _electron.launch({ args, env: scene.env as Record<string, string> })
  return {
    electron,
    page: await electron.firstWindow(),
    async quit() {
      // Quitting asks first while work is running. The spec of desktop manners answers the real dialog.
      await electron
        .evaluate(({ dialog }) => void (dialog.showMessageBox = async () => ({ response: 0, checkboxChecked: false })))
        .catch(() => {})
      await electron.close()
    },
    async killKernel() {
      const metrics = await electron.evaluate(({ app }) => app.getAppMetrics())
      process.kill(metrics.find(({ name }) => name === 'Bridle kernel')!.pid, 'SIGKILL')
    },
  }
}

async function startInBrowser(scene: Scene, context: BrowserContext, folder?: string): Promise<Instance> {
  // With no display, `bridle FOLDER` serves the workbench.
  const env = { ...scene.env, DISPLAY: undefined, WAYLAND_DISPLAY: undefined }
  const cwd = existsSync(scene.cwd) ? scene.cwd : scene.home
  const server = startCli({ ...scene, env, cwd }, folder && process.platform === 'linux' ? [folder] : ['serve'])
  const page = await context.newPage()
  await page.goto((await server.printed(/^http\S+\n/)).trim())
  async function end(signal: NodeJS.Signals): Promise<void> {
    server.child.kill(signal)
    await server.finished
  }
  return {
    page,
    killKernel: () => end('SIGKILL'),
    async quit() {
      await page.close({ runBeforeUnload: true })
      await end('SIGTERM')
    },
  }
}

export const test = base.extend<{ launch(options?: AppOptions): Promise<App> }, { display: void }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  display: [({}, provide) => withOwnDisplay(provide), { scope: 'worker', auto: true }],

  async launch({ playwright }, provide, testInfo) {
    const { project } = testInfo
    const apps: App[] = []
    const cleanups: (() => Promise<void>)[] = []
    const pageErrors: Error[] = []

    async function openBrowser(): Promise<BrowserContext> {
      const browser = await playwright.chromium.launch({ executablePath: process.env.BRIDLE_TEST_BROWSER, args: QUIET })
      cleanups.push(() => browser.close())
      return browser.newContext({ locale: 'en-US', viewport: { width: 1280, height: 812 } })
    }

    await provide(async (options = {}) => {
      const scene = await createScene(options)
      cleanups.push(scene.close)
      const context = project.name === 'browser' ? await openBrowser() : undefined
      async function start(folder?: string): Promise<Instance> {
        const started = await (context ? startInBrowser(scene, context, folder) : startDesktop(scene, folder))
        // A card's own errors are shown on the card.
        started.page.on('pageerror', (error) => error.stack?.includes('card.html') || pageErrors.push(error))
        return started
      }

      let instance = await start(options.firstRun ? undefined : scene.cwd)
      cleanups.push(() => instance.quit())
      const app: App = {
        ...scene,
        ...instance,
        async restart() {
          await instance.quit()
          instance = await start()
          return Object.assign(app, instance).page
        },
      }
      apps.push(app)
      return app
    })

    if (testInfo.status !== testInfo.expectedStatus) for (const app of apps) await leaveEvidence(app, testInfo)
    for (const cleanup of cleanups.reverse()) await cleanup()
    expect(pageErrors, 'uncaught errors in the window').toEqual([])
  },
})
