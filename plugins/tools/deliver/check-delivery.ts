import { resolve } from 'node:path'
import { type Context, messageOf, type Passage, type ToolExecution } from '#sdk'
import { resolveFor } from '#sdk/shared/call-target'
import { checkCitation } from './citations.ts'
import { Deliverable, type Stated } from './deliverable.ts'
import type { Check, DeliveredFile, DeliveryArgs, Report } from './report.ts'
import { checkStatedTotal, checkTables } from './totals.ts'

const MAX_FILE_CHARS = 500_000
/** In a wider place, nearly any figure could be found. */
const MAX_PLACE_CHARS = 8000
const PREVIEW_CHARS = 1500
const MAX_UNCITED = 100

type Services = Pick<Context, 'documents'> & { checkpoints?: Context['checkpoints'] }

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
  const occurrencesOf = (words: string): Stated[][] => deliverables.flatMap((each) => each.occurrences(words))

  async function reopen(path: string, sections: string[]): Promise<DeliveredFile> {
    const target = await resolveFor(agent, path)
    madeHere.add(target.targetKey)
    const version = (await fs.stat(target))?.version
    const text = await documents.read(workspace, target, { signal, maxChars: MAX_FILE_CHARS })
    const deliverable = new Deliverable(target.displayPath, text)
    deliverables.push(deliverable)
    checks.push(...sections.map((section) => deliverable.checkSection(section)))
    const preview = text.passages
      .map((passage) => passage.text)
      .join('\n')
      .slice(0, PREVIEW_CHARS)
      .toWellFormed()
    const fault = text.next
      ? `It is over the ${MAX_FILE_CHARS} characters that can be checked.`
      : preview.trim()
        ? undefined
        : 'It is empty.'
    return { path: target.displayPath, version, preview, fault }
  }

  async function passagesAt(path: string, place: string): Promise<Passage[]> {
    if (!place.trim()) throw new Error('A citation needs a place.')
    const target = await resolveFor(agent, path)
    if (madeHere.has(target.targetKey))
      throw new Error(`${path} was written or changed in this session, so it is no source.`)
    const { passages } = await documents.read(workspace, target, { signal, part: place, maxChars: 4 * MAX_PLACE_CHARS })
    const several = new Set(passages.map((passage) => passage.place)).size > 1
    if (several && passages.reduce((sum, { text }) => sum + text.length, 0) > MAX_PLACE_CHARS)
      throw new Error('That place is too wide to check against. Name the page, line or cells.')
    return passages
  }

  const faultOf = (error: unknown): string => (signal.throwIfAborted(), messageOf(error))

  for (const { path, sections = [] } of args.files)
    files.push(await reopen(path, sections).catch((error: unknown) => ({ path, preview: '', fault: faultOf(error) })))

  for (const { text, source: path, place } of args.citations ?? []) {
    const occurrences = occurrencesOf(text)
    const fail = (fault: string): Check[] => [{ kind: /\d/.test(text) ? 'figure' : 'quotation', subject: text, fault }]
    const found =
      occurrences.length === 0
        ? fail('These words are not in the deliverable. Copy them from it, within one paragraph or row.')
        : await passagesAt(path, place).then(
            (passages) => checkCitation(text, occurrences, passages),
            (error: unknown) => fail(faultOf(error)),
          )
    checks.push(...found.map((check) => ({ ...check, source: { path, place } })))
  }

  const figures = deliverables.flatMap(({ lines }) => lines.flatMap((line) => line.figures))
  checks.push(...deliverables.flatMap(({ lines }) => checkTables(lines)))
  for (const { text, of } of args.totals ?? []) checks.push(checkStatedTotal(text, occurrencesOf(text), of, figures))

  const uncited = figures.filter(({ settled }) => !settled)
  return {
    passed: [...files, ...checks].every(({ fault }) => !fault),
    files,
    checks,
    uncited: uncited
      .slice(0, MAX_UNCITED)
      .map(({ path, place, text, context }) => ({ path, place, figure: text, context })),
    uncitedCount: uncited.length,
    gaps: args.gaps,
  }
}
