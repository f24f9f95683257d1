// Runs in the confined browser, and shows the kernel a few pages at a time, to print.
import { messageOf } from '#sdk/errors'
import { layOutDocx, layOutPptx } from './page-layouts.ts'
import { leaveOutBadPictures } from './page-pictures.ts'
import { record } from './page-recording.ts'
import { layOutXlsx } from './page-sheets.ts'
import type { Layout, Page, Step } from './page-steps.ts'

const LAYOUTS: Record<string, (url: string) => Promise<Layout>> = {
  docx: layOutDocx,
  pptx: layOutPptx,
  xlsx: layOutXlsx,
}
/** The pages of one printing are all in memory, and have one size. */
const BATCH_PIXELS = 16_000_000
/** For what stays a picture, such as an equation or a shadow. */
const DPR = 2
const LONG_PAGES = 12
const EARLY_PAGES = 3
/** The kernel closes a page that does not answer. */
const ANSWER_MS = 2000

function batchesOf(pages: Page[]): Page[][] {
  const batches: Page[][] = []
  for (const page of pages) {
    const batch = batches.at(-1)
    const fits = batch && (batch.length + 1) * page.width * page.height <= BATCH_PIXELS
    if (fits && batch[0]!.width === page.width && batch[0]!.height === page.height) batch.push(page)
    else batches.push([page])
  }
  return batches
}

async function show(pages: Page[]): Promise<void> {
  const size = { width: `${pages[0]!.width}px`, height: `${pages[0]!.height}px` }
  const paper = document.createElement('style')
  const points = (pixels: number): string => `${Math.ceil((pixels * 3) / 4)}pt`
  paper.textContent = `@page { size: ${points(pages[0]!.width)} ${points(pages[0]!.height)}; margin: 0 }
    canvas + canvas { break-before: page }`
  for (const canvas of document.querySelectorAll('canvas')) canvas.width = 0
  document.body.replaceChildren(paper)
  const replays: (() => void)[] = []
  for (const page of pages) {
    const { canvas, replay } = await record((target) => page.draw(target, DPR))
    Object.assign(canvas.style, size, { display: 'block' })
    document.body.append(canvas)
    replays.push(replay)
  }
  // oxlint-disable-next-line unicorn/prefer-add-event-listener -- It replaces that of the pages before.
  window.onbeforeprint = () => replays.forEach((replay) => replay())
}

async function* work(): AsyncGenerator<Step, Step> {
  try {
    const pictureGaps = leaveOutBadPictures()
    const query = new URLSearchParams(location.search)
    const { pages: first, finish, sheets, gaps } = await LAYOUTS[query.get('format')!]!('/document')
    if (query.has('early') && first.length > (finish ? 0 : LONG_PAGES)) {
      await show(batchesOf(first.slice(0, EARLY_PAGES))[0]!)
      yield { state: 'early' }
    }
    const pages = (await finish?.()) ?? first
    if (pages.length === 0) return { state: 'empty' }
    for (const batch of batchesOf(pages)) {
      await show(batch)
      yield { state: 'ready' }
    }
    return { state: 'done', count: pages.length, sheets, gaps: [...new Set([...gaps(), ...pictureGaps()])] }
  } catch (error) {
    return { state: 'failed', reason: messageOf(error).slice(0, 300) }
  }
}

const steps = work()
let pending: Promise<IteratorResult<Step, Step>> | undefined

export async function nextStep(): Promise<Step> {
  pending ??= steps.next()
  const next = await Promise.race([pending, new Promise<undefined>((resolve) => setTimeout(resolve, ANSWER_MS))])
  if (next) pending = undefined
  return next?.value ?? { state: 'working' }
}
