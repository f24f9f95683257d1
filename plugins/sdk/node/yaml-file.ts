import { isUtf8 } from 'node:buffer'
import { readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { type Document, isCollection, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml'
import type { z } from 'zod'
import { messageOf, UsageError } from '../errors.ts'
import { describeProblem, type FileProblem } from '../settings.ts'

const MAX_YAML_BYTES = 1024 * 1024

/** What is wrong with a line, where the parser's own words do not say. */
const USUAL_CAUSES: [RegExp, string][] = [
  [/^\s*```/, 'Remove the ``` lines that came with the pasted text.'],
  [/^ *\t/, 'Indent this line with spaces, not tabs.'],
  [/[\u00a0\u3000：]/, 'This line has a no-break or full-width space or colon.'],
]

export type Checked<Value> = { ok: true; value: Value } | { ok: false; problems: FileProblem[] }

/** The value, or else a UsageError that lists the problems. */
export function unwrap<Value>(checked: Checked<Value>): Value {
  if (checked.ok) return checked.value
  throw new UsageError(checked.problems.map(describeProblem).join('\n'))
}

/** A YAML file that a person wrote, as it stood when it was read. A missing file is an empty one. */
export class YamlFile {
  readonly text: string = ''
  readonly document: Document
  readonly value: unknown
  /** What kept the file from being read at all. */
  readonly problems: FileProblem[] = []
  private readonly lines = new LineCounter()

  constructor(readonly path: string) {
    try {
      this.text = readText(path)
    } catch (error) {
      this.fail(1, messageOf(error))
    }
    this.document = parseDocument(this.text, { lineCounter: this.lines, prettyErrors: false, merge: true })
    const [fault] = this.document.errors
    // The parser takes such a file for one line, and so for one comment if it starts with one.
    if (/\r(?!\n)/.test(this.text))
      this.fail(1, 'A line ends in a bare carriage return. Save the file with LF or CRLF.')
    else if (fault) this.failAt(fault.pos[0], fault.message)
    if (this.problems.length > 0) return
    try {
      this.value = this.document.toJS() ?? undefined
    } catch (error) {
      this.fail(1, messageOf(error))
    }
  }

  /** Checks the whole file, or the value at a path in it. */
  check<Value>(schema: z.ZodType<Value>, ...path: PropertyKey[]): Checked<Value> {
    if (this.problems.length > 0) return { ok: false, problems: this.problems }
    const input = path.reduce((value, key) => (value as Record<PropertyKey, unknown> | undefined)?.[key], this.value)
    const parsed = schema.safeParse(input ?? undefined)
    if (parsed.success) return { ok: true, value: parsed.data }
    const problems = parsed.error.issues.map((issue) => {
      const unknownKey = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []
      const message = issue.code === 'invalid_key' ? (issue.issues[0] ?? issue).message : issue.message
      return this.problemAt([...path, ...issue.path, ...unknownKey], message)
    })
    return { ok: false, problems }
  }

  problemAt(path: PropertyKey[], message: string, severity: FileProblem['severity'] = 'error'): FileProblem {
    const line = this.lines.linePos(this.offsetOf(path)).line
    return { severity, file: this.path, line, key: path.join('.') || undefined, message }
  }

  /** Saves a changed copy of `document`, with the file's own line endings. */
  replaceWith(document: Document): void {
    const text = document.toString({ lineWidth: 0 })
    replaceFile(this.path, this.text.includes('\r\n') ? text.replaceAll(/\r?\n/g, '\r\n') : text)
  }

  /** Where the key is written or, if it is missing, where its nearest parent is. */
  private offsetOf(path: PropertyKey[]): number {
    if (path.length === 0) return 0
    const parent = path.length === 1 ? this.document.contents : this.document.getIn(path.slice(0, -1), true)
    const name = path.at(-1)
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === name)?.key
      : isCollection(parent) && parent.get(name, true)
    return (isNode(node) ? node.range?.[0] : undefined) ?? this.offsetOf(path.slice(0, -1))
  }

  private failAt(offset: number, message: string): void {
    const { line } = this.lines.linePos(offset)
    const text = this.text.split('\n')[line - 1] ?? ''
    const cause = USUAL_CAUSES.find(([pattern]) => pattern.test(text))?.[1]
    this.fail(line, cause ? `${message}. ${cause}` : message, /^[\s-]*([\w.-]+)\s*[:：]/.exec(text)?.[1])
  }

  private fail(line: number, message: string, key?: string): void {
    this.problems.push({ severity: 'error', file: this.path, line, key, message })
  }
}

/** Writes through a link, and leaves the old content if the disk is full. */
function replaceFile(path: string, text: string): void {
  const existing = statSync(path, { throwIfNoEntry: false })
  const target = existing ? realpathSync(path) : path
  const draft = `${target}.${process.pid}.tmp`
  try {
    writeFileSync(draft, text, { mode: existing?.mode, flush: true })
    renameSync(draft, target)
  } finally {
    rmSync(draft, { force: true })
  }
}

function readText(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false })
  if (!stat) return ''
  if (!stat.isFile()) throw new Error('This is not a file.')
  if (stat.size > MAX_YAML_BYTES) throw new Error('The file is larger than the limit of 1 MiB.')
  const bytes = readFileSync(path)
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new Error('The file is not UTF-8 text. Save it with the UTF-8 encoding.')
  return new TextDecoder().decode(bytes)
}

/** Gives the file as it stands now, and reads it again only after it changed. */
export function trackYamlFile(path: string): () => YamlFile {
  let last: { stamp: string; file: YamlFile } | undefined
  return () => {
    const stamp = stampOf(path)
    if (last?.stamp !== stamp) last = { stamp, file: new YamlFile(path) }
    return last.file
  }
}

function stampOf(path: string): string {
  try {
    const stat = statSync(path, { throwIfNoEntry: false, bigint: true })
    return stat ? `${stat.ino}:${stat.size}:${stat.ctimeNs}` : 'absent'
  } catch (error) {
    return messageOf(error)
  }
}
