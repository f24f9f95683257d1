import { isUtf8 } from 'node:buffer'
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

/** The first session in some JSON Lines. Lines of its children, which `run --json` mixes in, are passed over. */
export function parseRecording(fileName: string, bytes: Uint8Array, definitions: EventDefinitions): Recording {
  if (!isUtf8(bytes)) throw new UsageError(`${fileName} is not UTF-8 text. Save it as UTF-8, or export it again.`)
  const fault = (number: number, problem: string): UsageError => new UsageError(`${fileName}:${number}: ${problem}`)
  let reader: SessionReader | undefined
  const children = new Set<string>()
  const others = new Map<string, number>()

  for (const [index, text] of new TextDecoder().decode(bytes).split('\n').entries()) {
    if (!text.trim()) continue
    try {
      const line = parseLine(text)
      reader ??= new SessionReader(line.session, definitions)
      if (line.type === 'session/child') children.add(check(z.object({ sessionId: z.string() }), line).sessionId)
      if (line.session === reader.recording.sessionId) reader.add(line)
      else if (!others.has(line.session)) others.set(line.session, index + 1)
    } catch (error) {
      throw fault(index + 1, messageOf(error))
    }
  }

  for (const [id, number] of others)
    if (!children.has(id)) throw fault(number, 'A second session begins here. Give each session a file of its own.')
  if (!reader) throw new UsageError(`${fileName} is empty. ${WHOLE_EXPORT}`)
  return reader.recording
}

function parseLine(text: string): Line {
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch {
    throw new Error(`This line is not one whole JSON object. ${WHOLE_EXPORT}`)
  }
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

class SessionReader {
  readonly recording: Recording
  private hasHeader = false
  private readonly schemas: Map<string, z.ZodType>

  constructor(sessionId: string, definitions: EventDefinitions) {
    this.schemas = new Map([...definitions].map(([type, { schema }]) => [type, schema()]))
    this.recording = { sessionId, events: [], images: [] }
  }

  add(line: Line): void {
    if (line.type === 'session') this.addHeader(check(Header, line))
    else if (line.type === 'attachment') this.addImage(check(Attachment, line))
    else this.addEvent(line)
  }

  private addHeader({ version, cwd }: z.infer<typeof Header>): void {
    if (version > SESSION_FORMAT_VERSION) throw new Error('A newer Bridle wrote this file. Update Bridle to read it.')
    this.recording.cwd = cwd
  }

  private addImage({ id, base64 }: z.infer<typeof Attachment>): void {
    const bytes = Buffer.from(base64, 'base64')
    if (createHash('sha256').update(bytes).digest('hex') !== id) throw new Error('This image does not match its id.')
    this.recording.images.push(bytes)
  }

  private addEvent(line: Line): void {
    const { type, seq, time, data } = line
    const { events } = this.recording
    const expected = events.length + 1
    if (seq !== expected) throw new Error(`Event ${expected} should come here, and this is ${seq}. ${WHOLE_EXPORT}`)
    // An event of any other type is kept unchecked, as nothing here reads it.
    const schema = this.schemas.get(type)
    if (schema) check(schema, line)
    if (type === 'request/header') this.hasHeader = true
    if (!this.hasHeader && (type === 'request/start' || type === 'assistant/chunk'))
      throw new Error(`No request/header comes before this ${type}.`)
    // The data is kept as it was written, with the fields that this version does not know.
    events.push({ type, seq, time, data } as SessionEvent)
  }
}
