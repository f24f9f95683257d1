// All that the model learns of a program's run.
import { type ImageBlock, type ResultBlock, textOf } from '#sdk'
import { clip } from '#sdk/shared'
import type { FinishedCall } from './calls.ts'

/** For what is printed, and again for what is returned or thrown. */
export const MAX_OUTPUT_CHARS = 30_000
const MAX_IMAGES = 8
const MAX_LISTED_CALLS = 20
const MAX_LINE_CHARS = 160
const UNAWAITED =
  '[It returned before its calls had ended. If the code after them threw, that is not shown. Await them.]'

export function bounded(text: string): string {
  if (text.length <= MAX_OUTPUT_CHARS) return text
  return `${text.slice(0, MAX_OUTPUT_CHARS)}\n[Cut after ${MAX_OUTPUT_CHARS} characters. Print or return less.]`
}

/** An image is a mark to the program, and reaches the model only if the program passes the mark on. */
export class Images {
  private readonly marked = new Map<string, ImageBlock>()

  asText(content: ResultBlock[]): string {
    return content.map((block) => (block.type === 'text' ? block.text : this.mark(block))).join('\n')
  }

  attachTo(text: string): ResultBlock[] {
    const images = [...this.marked].flatMap(([mark, block]) => (text.includes(mark) ? [block] : []))
    const note = images.length > MAX_IMAGES ? `\n[Only the first ${MAX_IMAGES} images are shown.]` : ''
    return [{ type: 'text', text: text + note }, ...images.slice(0, MAX_IMAGES)]
  }

  private mark(block: ImageBlock): string {
    const mark = `[image ${block.attachment.id.slice(0, 12)}]`
    this.marked.set(mark, block)
    return mark
  }
}

/** A program that broke off is not undone, so the model must know what not to do twice. */
export function listChanges(calls: FinishedCall[]): string[] {
  const acted = calls.filter(({ safe, result }) => !safe && (!result.isError || result.meta?.interrupted))
  return list('Calls that it had made, reads and failures aside', acted, ({ result: { isError, meta } }) =>
    isError ? 'cancelled' : meta?.exitCode ? `exit code ${meta.exitCode as number}` : 'done',
  )
}

/** Nothing else would tell of a call that failed after the program had returned. The isolate reports no stray error. */
export function listLateCalls(calls: FinishedCall[]): string[] {
  const failed = calls.filter(({ result }) => result.isError)
  const failures = list('Calls that were not awaited, and failed', failed, ({ result }) =>
    clip(textOf(result.content), MAX_LINE_CHARS),
  )
  return calls.length > 0 ? [...failures, UNAWAITED] : []
}

/** What the pipeline made of the calls, which the program could not see. */
export function listNotices(calls: FinishedCall[]): string[] {
  const notices = [...new Set(calls.flatMap(({ result }) => result.notices ?? []))]
  const more = notices.length - MAX_LISTED_CALLS
  const shown = [...notices.slice(0, MAX_LISTED_CALLS), ...(more > 0 ? [`${more} more such notices.`] : [])]
  return shown.map((notice) => `[${notice}]`)
}

function list(heading: string, calls: FinishedCall[], outcomeOf: (call: FinishedCall) => string): string[] {
  if (calls.length === 0) return []
  const part = calls.length > MAX_LISTED_CALLS ? ` (the last ${MAX_LISTED_CALLS} of ${calls.length})` : ''
  const lines = calls
    .slice(-MAX_LISTED_CALLS)
    .map((call) => `  ${call.name} ${clip(call.arguments, MAX_LINE_CHARS)}: ${outcomeOf(call)}`)
  return [`${heading}${part}:`, ...lines]
}
