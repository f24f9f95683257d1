import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { TestInfo } from '@playwright/test'
import type { App } from './app.ts'

const PATIENCE_MS = 5000
const TAIL_CHARS = 3000

/** Prints the state of the app after a failed spec, since the log of a CI run may be all that is kept. */
export async function leaveEvidence({ page, electron, home }: App, testInfo: TestInfo): Promise<void> {
  const findings = {
    page: page.evaluate(() => ({
      address: location.href,
      inner: [innerWidth, innerHeight],
      outer: [outerWidth, outerHeight],
      screen: [screen.width, screen.height, devicePixelRatio],
      visibility: document.visibilityState,
      focus: document.activeElement?.tagName,
      text: document.body.innerText.slice(0, 1000),
    })),
    console: page.consoleMessages().then((messages) => messages.slice(-20).map((message) => message.text())),
    windows: electron?.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows().map((each) => ({ ...each.getContentBounds(), zoom: each.webContents.zoomFactor })),
    ),
    kernelLog: readFile(join(home, 'logs/kernel.log'), 'utf8').then((text) => text.slice(-TAIL_CHARS)),
    screenshot: page
      .screenshot({ path: testInfo.outputPath('failed.png') })
      .then(() => testInfo.outputPath('failed.png')),
  }
  const settled = Object.entries(findings).map(async ([name, finding]) => [
    name,
    await Promise.race([finding, sleep(PATIENCE_MS, 'no answer', { ref: false })]).catch(String),
  ])
  console.log(`Evidence: ${JSON.stringify(Object.fromEntries(await Promise.all(settled)), undefined, 1)}`)
}
