import { BridleError, codeOf, type Context, type DocumentBytes, type DocumentRenderer } from '#sdk'
import { printInBrowser } from './page-print.ts'
import { Conversions } from './conversions.ts'
import { isZip } from './formats.ts'
import { BUILT_IN_GAPS, gapsOf, LIBRE_OFFICE_GAPS, NO_EQUATIONS } from './gaps.ts'
import type { Config } from './index.ts'
import type { Converted, Drawn, LaidOut, OnStart } from './jobs.ts'
import { LibreOffice } from './libreoffice.ts'
import { drawsEquations, findLibreOffice } from './libreoffice-places.ts'
import { fontPlaces } from './font-places.ts'
import { runJob } from './threads.ts'

/** Nothing if this machine lacks what it takes. */
type Way = () => Promise<LaidOut | undefined>

export class Renderer implements DocumentRenderer {
  private readonly conversions: Conversions
  private readonly libreOffice: LibreOffice

  constructor(
    private readonly ctx: Context,
    private readonly config: Config,
  ) {
    this.conversions = new Conversions(config.maxSeconds)
    this.libreOffice = new LibreOffice(ctx)
  }

  async toPdf(file: DocumentBytes, signal?: AbortSignal, onStart?: OnStart): Promise<Converted> {
    const { bytes, gaps } = await this.layOut(file, false, signal, onStart)
    return { bytes, gaps }
  }

  /** A workbook is looked at as on the screen, since a printout cuts through its charts and has no row numbers. */
  toView(file: DocumentBytes, signal?: AbortSignal): Promise<LaidOut> {
    return this.layOut(file, file.format === 'xlsx', signal)
  }

  async draw(file: DocumentBytes, numbers: number[], signal?: AbortSignal): Promise<Drawn> {
    const { bytes, gaps } = await this.toView(file, signal)
    const fonts = fontPlaces(this.ctx.host.env)
    const drawn = await runJob('draw', { bytes, numbers, fonts }, { path: file.path, signal })
    return { ...drawn, gaps: [...gaps, ...drawn.gaps] }
  }

  /** A workbook of another format as xlsx. Nothing without LibreOffice. */
  async toXlsx(file: DocumentBytes, signal: AbortSignal): Promise<Converted | undefined> {
    const program = await findLibreOffice(this.config, this.ctx.host.env)
    if (!program) return undefined
    return this.conversions.run('xlsx', file, signal, async (ending) => {
      const { bytes, gaps } = await runJob('prepare', file, { path: file.path, signal: ending })
      return { bytes: await this.libreOffice.convert(program, { ...file, bytes }, 'xlsx', ending), gaps }
    })
  }

  async close(): Promise<void> {
    await this.conversions.close()
    await this.libreOffice.close()
  }

  private async layOut(
    file: DocumentBytes,
    asOnScreen: boolean,
    signal?: AbortSignal,
    onStart?: OnStart,
  ): Promise<LaidOut> {
    if (file.format === 'pdf') return { bytes: file.bytes, gaps: [] }
    return this.conversions.run(asOnScreen ? 'screen' : 'paper', file, signal, (ending) =>
      this.convert(file, asOnScreen, ending, onStart),
    )
  }

  private async convert(
    original: DocumentBytes,
    asOnScreen: boolean,
    signal: AbortSignal,
    onStart?: OnStart,
  ): Promise<LaidOut> {
    const { path } = original
    const { bytes, gaps, features } = await runJob('prepare', original, { path, signal })
    const file = { ...original, bytes }
    const program = await findLibreOffice(this.config, this.ctx.host.env)
    const lacksEquations = program && features.includes('equations') && !drawsEquations(program)
    const isModern = file.format.endsWith('x') && isZip(bytes)

    const libreOffice: Way = async () => {
      if (!program) return undefined
      const missing = [...gapsOf(features, LIBRE_OFFICE_GAPS), ...(lacksEquations ? [NO_EQUATIONS] : [])]
      return { bytes: await this.libreOffice.convert(program, file, 'pdf', signal), gaps: missing }
    }
    const builtIn: Way = async () => {
      const browser = this.ctx.get('browser')
      const printed = browser && isModern ? await printInBrowser(browser, file, signal, onStart) : undefined
      return printed && { ...printed, gaps: [...gapsOf(features, BUILT_IN_GAPS), ...printed.gaps] }
    }

    const failures: unknown[] = []
    const prefersBuiltIn =
      asOnScreen || lacksEquations || features.some((each) => LIBRE_OFFICE_GAPS[each] && !BUILT_IN_GAPS[each])
    for (const way of prefersBuiltIn ? [builtIn, libreOffice] : [libreOffice, builtIn]) {
      const done = await way().catch((error: unknown) => void (codeOf(error) === 'NO_BROWSER' || failures.push(error)))
      signal.throwIfAborted()
      if (done) return { ...done, gaps: [...gaps, ...done.gaps] }
    }
    if (failures.length > 0) throw failures[0]
    throw new BridleError(
      'NO_RENDERER',
      isModern
        ? `To show ${path} as it looks, install LibreOffice, or Chrome, Edge or Chromium.`
        : `To show ${path} as it looks, install LibreOffice, or save it as docx, xlsx or pptx.`,
    )
  }
}
