import { BridleError, codeOf, type Context, type DocumentBytes, type FsTarget, type Workspace } from '#sdk'
import { isCompound, isZip } from './formats.ts'
import type { Converted, SheetLimits, SheetValues } from './jobs.ts'
import type { Renderer } from './renderer.ts'
import { runJob } from './threads.ts'

const MAX_CHARS = 1_000_000
const VALUES_ONLY = 'Only the values are shown. For the formatting and the charts, install LibreOffice.'
const UNFORMATTED = 'Only the values are shown, without formatting or charts.'

export interface WorkbookSource {
  workspace: Workspace
  target: FsTarget
  file: DocumentBytes
  signal: AbortSignal
}

/** A workbook of any format as an xlsx file that is quick to draw, with values for its formulas. */
export async function workbookOf(
  ctx: Context,
  renderer: Renderer,
  source: WorkbookSource,
  limits: SheetLimits,
): Promise<Converted> {
  const { file, signal } = source
  const options = { path: file.path, signal }
  const isXlsx = file.format === 'xlsx' && isZip(file.bytes)
  const { bytes, gaps } = isXlsx ? await runJob('prepare', file, options) : await converted(ctx, renderer, source)
  let trimmed = await runJob('trim', { bytes, ...limits }, options)
  if (trimmed.uncomputed.length > 0)
    trimmed = await runJob(
      'trim',
      { bytes, ...limits, values: await valuesOf(ctx, source, trimmed.uncomputed) },
      options,
    )
  const empty = trimmed.uncomputed.map(
    (name) => `Some formulas in the sheet ${name} could not be worked out, and are shown empty.`,
  )
  return { bytes: trimmed.bytes, gaps: [...gaps, ...trimmed.gaps, ...empty] }
}

async function converted(
  ctx: Context,
  renderer: Renderer,
  { workspace, target, file, signal }: WorkbookSource,
): Promise<Converted> {
  const documents = ctx.get('documents')
  // A web page or text under this name is only read. LibreOffice would take its codes for numbers.
  const whole =
    isZip(file.bytes) || isCompound(file.bytes)
      ? await renderer.toXlsx(file, signal).catch((error: unknown) => {
          if (!documents || codeOf(error) !== 'DOCUMENT_DAMAGED') throw error
          return null
        })
      : null
  if (whole) return whole
  if (!documents)
    throw new BridleError(
      'NO_RENDERER',
      `To show ${file.path} as it looks, install LibreOffice, or save it as docx, xlsx or pptx.`,
    )
  const { passages, next, gaps } = await documents.read(workspace, target, { maxChars: MAX_CHARS, signal })
  const sheets = [...new Set(passages.flatMap(({ row, chart }) => (row && !chart ? row.table : [])))]
  if (sheets.length === 0) throw new BridleError('DOCUMENT_EMPTY', `${file.path} is empty.`)
  return {
    bytes: await runJob('plainWorkbook', { sheets, passages }, { path: file.path, signal }),
    gaps: [
      whole === null ? UNFORMATTED : VALUES_ONLY,
      ...gaps,
      ...(next ? [`What follows from ${next} is not shown.`] : []),
    ],
  }
}

async function valuesOf(
  ctx: Context,
  { workspace, target, signal }: WorkbookSource,
  sheets: string[],
): Promise<SheetValues> {
  const values: SheetValues = new Map()
  for (const part of sheets) {
    const found = await ctx
      .get('documents')
      ?.read(workspace, target, { part, maxChars: MAX_CHARS, signal })
      .catch(() => signal.throwIfAborted())
    const cells = found?.passages.flatMap(({ row }) => row?.cells ?? []) ?? []
    const computed = cells.filter(
      ({ formula, address, text, value }) => formula && address && (text || value !== undefined),
    )
    values.set(part, new Map(computed.map(({ address, value, text }) => [address!.split(':')[0]!, value ?? text])))
  }
  return values
}
