import { createHash } from 'node:crypto'
import { z } from 'zod'
import {
  type EventDefinitions,
  messageOf,
  type Recording,
  SESSION_FORMAT_VERSION,
  type SessionEvent,
  UsageError,
} from '#sdk'
import { parseJson } from '#sdk/shared'
import { linesOf, type Source } from './source.ts'

const MAX_DEPTH = 200
const LATEST_DATE = 8.64e15
const WHOLE_EXPORT = 'Give the whole output of `bridle sessions export` or `bridle run --json`.'

const Line = z.object({
  session: z.string().min(1),
  seq: z.int().min(0),
  time: z.int().min(0).max(LATEST_DATE),
  type: z.string().min(1),
  data: z.custom((data) => data !== undefined, 'missing'),
})
const Header = z.object({ version: z.int(), cwd: z.string().min(1) })
const Attachment = z.object({ id: z.string(), base64: z.string() })

type Line = z.infer<typeof Line>

type Part = { session: string; cwd?: string; content?: SessionEvent | Uint8Array }

export function parseRecording(fileName: string, source: Source, definitions: EventDefinitions): Recording {
  const schemas = new Map([...definitions].map(([type, { schema }]) => [type, schema()]))
  const [first] = partsOf(fileName, source, schemas)
  function* contents(): Generator<SessionEvent | Uint8Array> {
    for (const { content } of partsOf(fileName, source, schemas)) if (content) yield content
  }
  return { sessionId: first!.session, cwd: first!.cwd, contents: { [Symbol.iterator]: contents } }
}

/** The first session in some JSON Lines. Lines of its children, which `run --json` mixes in, are passed over. */
function* partsOf(fileName: string, source: Source, schemas: Map<string, z.ZodType>): Generator<Part> {
  const fault = (number: number, problem: string): UsageError => new UsageError(`${fileName}:${number}: ${problem}`)
  let reader: SessionReader | undefined
  const children = new Set<string>()
  const others = new Map<string, number>()

  let count = 0
  for (const text of linesOf(fileName, source)) {
    count++
    if (!text.trim()) continue
    try {
      const line = parseLine(text)
      reader ??= new SessionReader(line.session, schemas)
      if (line.type === 'session/child') children.add(check(z.object({ sessionId: z.string() }), line).sessionId)
      if (line.session === reader.session) yield reader.read(line)
      else if (!others.has(line.session)) others.set(line.session, count)
    } catch (error) {
      throw fault(count, messageOf(error))
    }
  }

  for (const [id, number] of others)
    if (!children.has(id)) throw fault(number, 'A second session begins here. Give each session a file of its own.')
  if (!reader) throw new UsageError(`${fileName} is empty. ${WHOLE_EXPORT}`)
}

function parseLine(text: string): Line {
  const value = parseJson(text)
  if (value === undefined) throw new Error(`This line is not one whole JSON object. ${WHOLE_EXPORT}`)
  if (isDeeperThan(MAX_DEPTH, value)) throw new Error(`This line is nested more than ${MAX_DEPTH} levels deep.`)
  const { data, error } = Line.safeParse(value)
  if (error) throw new Error(`This line is not a session event (${describeIssue(error)}). ${WHOLE_EXPORT}`)
  return data
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner))
}

function describeIssue({ issues: [issue] }: z.ZodError): string {
  return [issue?.path.join('.'), issue?.message].filter(Boolean).join(': ')
}

function check<Data>(schema: z.ZodType<Data>, line: Line): Data {
  const { data, error } = schema.safeParse(line.data)
  if (error) throw new Error(`The data of this ${line.type} is damaged (${describeIssue(error)}).`)
  return data
}

function cwdOf({ version, cwd }: z.infer<typeof Header>): string {
  if (version > SESSION_FORMAT_VERSION) throw new Error('A newer Bridle wrote this file. Update Bridle to read it.')
  return cwd
}

function imageOf({ id, base64 }: z.infer<typeof Attachment>): Uint8Array {
  const bytes = Buffer.from(base64, 'base64')
  if (createHash('sha256').update(bytes).digest('hex') !== id) throw new Error('This image does not match its id.')
  return bytes
}

class SessionReader {
  private events = 0
  private hasHeader = false

  constructor(
    readonly session: string,
    private readonly schemas: Map<string, z.ZodType>,
  ) {}

  read(line: Line): Part {
    const { session } = this
    if (line.type === 'session') return { session, cwd: cwdOf(check(Header, line)) }
    if (line.type === 'attachment') return { session, content: imageOf(check(Attachment, line)) }
    return { session, content: this.eventOf(line) }
  }

  private eventOf(line: Line): SessionEvent {
    const { type, seq, time, data } = line
    const expected = ++this.events
    if (seq !== expected) throw new Error(`Event ${expected} should come here, and this is ${seq}. ${WHOLE_EXPORT}`)
    // An event of any other type is kept unchecked, as nothing here reads it.
    const schema = this.schemas.get(type)
    if (schema) check(schema, line)
    if (type === 'request/header') this.hasHeader = true
    if (!this.hasHeader && (type === 'request/start' || type === 'assistant/chunk'))
      throw new Error(`No request/header comes before this ${type}.`)
    // The data is kept as it was written, with the fields that this version does not know.
    return { type, seq, time, data } as SessionEvent
  }
}
