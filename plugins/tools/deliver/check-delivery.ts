import { type Context, messageOf, type ToolExecution } from '#sdk'
import { resolve } from '#sdk/node/paths'
import { resolveFor } from '#sdk/shared/call-target'
import { checkByNames, checkCitation } from './citations.ts'
import { Deliverable } from './deliverable.ts'
import { checkDerived } from './derived.ts'
import { type Line, type Placed, wordsAround } from './lines.ts'
import { Outcomes } from './outcomes.ts'
import type { Check, DeliveredFile, DeliveryArgs, Report, Uncited } from './report.ts'
import { type Cited, Source } from './sources.ts'
import { checkTable } from './tables.ts'
import { excerpt } from './words.ts'

const MAX_FILE_CHARS = 500_000
const PREVIEW_CHARS = 1500
const CONTEXT_CHARS = 30
const MAX_UNCITED = 100

type Services = Pick<Context, 'documents'> & { checkpoints?: Context['checkpoints'] }

function previewOf(lines: Line[]): string {
  let room = PREVIEW_CHARS
  const shown = lines.flatMap(({ text, figures }) => {
    const end = room
    room -= text.length + 1
    return end > 0 ? excerpt(text, { start: 0, end }, 0, figures) : []
  })
  return shown.join('\n')
}

function uncheckedIn(
  { path, lines }: Deliverable,
  outcomes: Outcomes,
): { path: string; figure: Placed; reason?: string }[] {
  return lines
    .flatMap(({ figures }) => figures)
    .flatMap((figure) => {
      const outcome = outcomes.of(figure)
      if (outcome) return outcome.kind === 'unchecked' ? { path, figure, reason: outcome.reason } : []
      return figure.isIdiom ? [] : { path, figure }
    })
}

export async function checkDelivery(
  { documents, checkpoints }: Services,
  { arguments: args, agent, signal }: ToolExecution<DeliveryArgs>,
): Promise<Report> {
  const { workspace, session } = agent
  const { fs, root } = workspace
  const madeHere = new Set(
    checkpoints
      ?.changes(session)
      .flatMap(({ files }) => files.filter(({ undone }) => !undone).map(({ path }) => resolve(root, path))),
  )
  const deliverables: Deliverable[] = []
  const files: DeliveredFile[] = []
  const checks: Check[] = []
  const sources = new Map<string, Source>()
  const outcomes = new Outcomes()
  const occurrencesOf = (words: string): Placed[][] => deliverables.flatMap((each) => each.occurrences(words))
  const faultOf = (error: unknown): string => (signal.throwIfAborted(), messageOf(error))

  async function reopen({ path, sections = [], charts, pictures }: DeliveryArgs['files'][0]): Promise<DeliveredFile> {
    const target = await resolveFor(agent, path)
    madeHere.add(target.targetKey)
    const version = (await fs.stat(target))?.version
    const text = await documents.read(workspace, target, { signal, maxChars: MAX_FILE_CHARS })
    const deliverable = new Deliverable(target.displayPath, text)
    deliverables.push(deliverable)
    checks.push(...sections.map((section) => deliverable.checkSection(section)))
    if (charts) checks.push(deliverable.checkCount('charts', charts))
    if (pictures) checks.push(deliverable.checkCount('pictures', pictures))
    const preview = previewOf(deliverable.lines)
    const fault = text.next
      ? `It is over the ${MAX_FILE_CHARS} characters that can be checked.`
      : preview.trim()
        ? undefined
        : 'It is empty.'
    return { path: target.displayPath, version, preview, fault }
  }

  async function citedAt(path: string, place: string): Promise<Cited> {
    if (!place.trim()) throw new Error('A citation needs a place.')
    const target = await resolveFor(agent, path)
    const key = target.targetKey
    if (madeHere.has(key)) throw new Error(`${path} was written or changed in this session, so it is no source.`)
    if (!sources.has(key))
      sources.set(key, new Source((query) => documents.read(workspace, target, { signal, ...query })))
    const cited = await sources.get(key)!.at(place)
    for (const figure of cited.figures) outcomes.sources.add(figure)
    return cited
  }

  async function cite(text: string, path: string, place: string): Promise<Check[]> {
    const tables = deliverables.flatMap((each) => each.tablesNamed(text))
    const occurrences = occurrencesOf(text)
    if (tables.length + occurrences.length === 0)
      throw new Error('These words are not in the deliverable. Copy them from it, within one paragraph or row.')
    const cited = await citedAt(path, place)
    if (tables.length === 0) return checkCitation(text, occurrences, cited, outcomes)
    const figures = tables.flat().flatMap((line) => line.figures)
    const found = checkByNames(tables.flat(), cited.figures, outcomes)
    if (figures.some((figure) => outcomes.of(figure))) return found
    throw new Error('No row and column at that place have the names of its own. Cite it row by row.')
  }

  for (const file of args.files)
    files.push(await reopen(file).catch((error: unknown) => ({ path: file.path, preview: '', fault: faultOf(error) })))

  for (const { text, source: path, place } of args.citations ?? []) {
    const found = await cite(text, path, place).catch((error: unknown): Check[] => [
      { kind: /\d/.test(text) ? 'figure' : 'quotation', subject: text, fault: faultOf(error) },
    ])
    checks.push(...found.map((check) => ({ ...check, source: { path, place } })))
  }

  const tables = deliverables.flatMap((each) => each.tables)
  const [charts = [], others = []] = [true, false].map((wanted) =>
    tables.filter(([first]) => Boolean(first!.chart) === wanted),
  )
  checks.push(...others.flatMap((rows) => checkTable(rows, outcomes)))
  const sums = (args.totals ?? []).map((total) => ({ ...total, kind: 'sum' as const }))
  for (const each of [...sums, ...(args.derived ?? [])])
    checks.push(...checkDerived(each, occurrencesOf(each.text), outcomes))
  // A chart mostly shows again what a table has, or what has been cited.
  checks.push(...checkByNames(charts.flat(), [...outcomes.passed(), ...outcomes.sources], outcomes))

  const unchecked = deliverables.flatMap((each) => uncheckedIn(each, outcomes))
  return {
    passed: [...files, ...checks].every(({ fault }) => !fault),
    files,
    checks,
    uncited: unchecked.slice(0, MAX_UNCITED).map(({ path, figure, reason }): Uncited => ({
      path,
      place: figure.line.place,
      figure: figure.text,
      context: wordsAround(figure, CONTEXT_CHARS),
      reason,
    })),
    uncitedCount: unchecked.length,
    gaps: args.gaps,
  }
}
