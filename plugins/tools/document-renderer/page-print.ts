import { BridleError, type BrowserPage, type DocumentBytes } from '#sdk'
import type { Browser } from '#sdk/node'
import { unlessAborted } from '#sdk/shared'
import type { LaidOut, OnStart } from './jobs.ts'
import { PAGE_LIMITS } from './workbook-limits.ts'
import { runJob } from './threads.ts'
import { HOST, siteFor } from './page-site.ts'
import type { Step } from './page-steps.ts'

const VIEWPORT = { width: 1280, height: 800, scale: 1 }

/** Lays out a docx, pptx or xlsx file in a browser that can reach nothing else, and prints it. */
export async function printInBrowser(
  browser: Browser,
  file: DocumentBytes,
  signal: AbortSignal,
  onStart?: OnStart,
): Promise<LaidOut> {
  const options = { path: file.path, signal }
  const { bytes, gaps } =
    file.format === 'xlsx'
      ? await runJob('trim', { bytes: file.bytes, ...PAGE_LIMITS }, options)
      : { bytes: file.bytes, gaps: [] }
  const page = await browser.open(siteFor(bytes), VIEWPORT)
  const printed = await unlessAborted(printAll(page, file, onStart), signal).finally(() => page.close())
  const joined = await runJob('join', printed.parts, options)
  if (joined.count !== printed.count)
    throw new BridleError(
      'PAGE_FAILED',
      `The browser printed ${joined.count} pages of ${file.path}, and not ${printed.count}.`,
    )
  return { bytes: joined.bytes, gaps: [...gaps, ...printed.gaps], sheets: printed.sheets }
}

async function printAll(
  page: BrowserPage,
  { path, format }: DocumentBytes,
  onStart?: OnStart,
): Promise<Extract<Step, { state: 'done' }> & { parts: Uint8Array[] }> {
  const parts: Uint8Array[] = []
  await page.navigate(`http://${HOST}/?format=${format}${onStart ? '&early' : ''}`)
  for (;;) {
    const step = JSON.parse(await page.evaluate(`await (await import('/page.js')).nextStep()`)) as Step
    if (step.state === 'early') onStart?.(await page.print())
    if (step.state === 'ready') parts.push(await page.print())
    if (step.state === 'failed') throw new BridleError('DOCUMENT_DAMAGED', `${path} cannot be drawn: ${step.reason}`)
    if (step.state === 'empty') throw new BridleError('DOCUMENT_EMPTY', `${path} is empty.`)
    if (step.state === 'done') return { ...step, parts }
  }
}
