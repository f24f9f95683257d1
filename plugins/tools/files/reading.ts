import { isUtf8 } from 'node:buffer'
import { basename } from 'node:path'
import {
  BridleError,
  type Context,
  type FsStat,
  type FsTarget,
  imageBlocks,
  MAX_IMAGE_BYTES,
  messageOf,
  type ResultBlock,
  type ToolExecution,
  type Workspace,
} from '#sdk'
import { join } from '#sdk/node/paths'
import { type KnownTexts, MAX_KNOWN_BYTES } from './known-texts.ts'
import { MAX_LINES, MAX_PROGRAM_CHARS, numberedLines, rawLines } from './numbered-lines.ts'
import { PASSAGE_CHARS, shownPassages } from './passages.ts'
import { noteEncoding } from './told-encodings.ts'
import { targetOf } from '#sdk/shared/call-target'

const PARTLY_OTHER = '[\uFFFD marks bytes that are not UTF-8. To see those lines, read them with another `encoding`.]'
const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i
const MAX_ENTRIES = 500
/** Of a document, in one read. */
const MAX_PICTURES = 4

interface ReadRequest {
  path: string
  first?: number
  limit?: number
  part?: string
  encoding?: string
  /** The arguments that would go on from a line. */
  resumeAt(this: void, line: number): string
}

/** `whole` is for a program: the text as it is, with nothing cut or added. */
export interface Reading {
  blocks: ResultBlock[]
  whole?: string
}

/** Shows the model a text file, a document, an image or a folder. */
export type Reader = (request: ReadRequest, exec: ToolExecution<unknown>) => Promise<Reading>

export function createReader(ctx: Context, known: KnownTexts): Reader {
  const { agentEvents, attachments, policy } = ctx

  async function listing(folder: FsTarget, workspace: Workspace): Promise<Reading> {
    const denied = policy.readDenials(workspace)
    const entries = (await workspace.fs.listDir(folder)).filter(({ name }) => !denied(join(folder.targetKey, name)))
    const all = entries.map(({ name, type }) => (type === 'directory' ? `${name}/` : name))
    const more =
      all.length > MAX_ENTRIES ? [`[${all.length - MAX_ENTRIES} more entries. Search for those you need.]`] : []
    return shown([...all.slice(0, MAX_ENTRIES), ...more].join('\n') || '[The folder is empty.]', all.join('\n'))
  }

  async function image(file: FsTarget, { agent, signal }: ToolExecution<unknown>): Promise<Reading | undefined> {
    if (!IMAGE_NAME.test(file.targetKey)) return undefined
    const bytes = await agent.workspace.fs.readBytes(file, signal, MAX_IMAGE_BYTES)
    const attachment = await attachments.saveImage(agent.id, bytes, basename(file.targetKey))
    return attachment && { blocks: imageBlocks(attachment) }
  }

  /** CSV stays raw unless a part is asked for, as `edit` needs its exact text. */
  async function document(
    file: FsTarget,
    request: ReadRequest,
    { agent, signal, parentCallId }: ToolExecution<unknown>,
  ): Promise<Reading | undefined> {
    const documents = ctx.get('documents')
    if (!documents || (!request.part && ['text', 'csv'].includes(documents.formatOf(file.targetKey)))) return undefined
    const first = Math.max(request.first ?? 1, 1)
    const counted = request.limit ? `${first}-${first + request.limit - 1}` : first > 1 ? `${first}-` : undefined
    const maxChars = parentCallId ? MAX_PROGRAM_CHARS : PASSAGE_CHARS
    const maxPictures = parentCallId ? 0 : MAX_PICTURES
    const found = await documents.read(agent.workspace, file, {
      part: request.part || counted,
      maxChars,
      maxPictures,
      signal,
    })
    if (parentCallId && found.next)
      throw new BridleError(
        'DOCUMENT_TOO_LARGE',
        `${file.displayPath} has more than ${maxChars} characters. Read it a part at a time.`,
      )
    const guess = found.guessedEncoding ? `\n${guessNote(found.guessedEncoding)}` : ''
    const reading = shown(shownPassages(found) + guess, parentCallId && shownPassages(found, Infinity))
    for (const { name, bytes } of found.pictures ?? []) reading.blocks.push(...(await picture(agent.id, name, bytes)))
    return reading
  }

  /** One that cannot be shown does not fail the reading of its document. */
  async function picture(sessionId: string, name: string, bytes: Uint8Array): Promise<ResultBlock[]> {
    const note = (text: string): ResultBlock => ({ type: 'text', text: `[${text}]` })
    try {
      const attachment = await attachments.saveImage(sessionId, bytes, name)
      return attachment ? imageBlocks(attachment) : [note(`${name} cannot be shown: it is not PNG, JPEG, GIF or WebP.`)]
    } catch (error) {
      return [note(messageOf(error))]
    }
  }

  /** Of a file that is small enough to remember. */
  async function wholeText(
    file: FsTarget,
    { agent, signal }: ToolExecution<unknown>,
  ): Promise<{ text: string; encoding?: string }> {
    const { fs } = agent.workspace
    if (file.encoding) return { text: await fs.readText(file, signal) }
    const bytes = await fs.readBytes(file, signal)
    return { text: await fs.decodeText(bytes, file.displayPath), encoding: isUtf8(bytes) ? 'UTF-8' : undefined }
  }

  async function lines(
    file: FsTarget,
    stat: FsStat | undefined,
    request: ReadRequest,
    exec: ToolExecution<unknown>,
  ): Promise<Reading> {
    const { fs } = exec.agent.workspace
    const { limit, resumeAt } = request
    const first = Math.max(request.first ?? 1, 1)
    const small = stat && stat.size <= MAX_KNOWN_BYTES ? await wholeText(file, exec) : undefined
    known.set(file, exec, small && { text: small.text, version: stat!.version })
    async function* text(): AsyncIterable<string> {
      yield* small ? [small.text] : fs.streamText(file, exec.signal)
    }
    const numbered = await numberedLines(text(), first, limit ?? MAX_LINES, resumeAt)
    const encoding = file.encoding ?? small?.encoding ?? (await fs.encodingOf(file))
    const note = file.encoding ? `[Read as ${encoding}.]` : guessNote(encoding)
    const whole = exec.parentCallId && (await rawLines(text(), first, limit ?? Infinity))
    if (encoding !== 'UTF-8') return shown(`${numbered}\n${note}`, whole)
    return shown(!small?.encoding && numbered.includes('\uFFFD') ? `${numbered}\n${PARTLY_OTHER}` : numbered, whole)
  }

  return async (request, exec) => {
    const { agent } = exec
    const target = { ...(await targetOf(request.path, exec)), encoding: request.encoding }
    const stat = await agent.workspace.fs.stat(target)
    if (stat?.type === 'directory') return listing(target, agent.workspace)
    if (!stat) agentEvents.emit(agent.id, 'fs/observed', target, { kind: 'absent' }, exec)

    const reading =
      (await image(target, exec)) ??
      (await document(target, request, exec)) ??
      (await lines(target, stat, request, exec))
    noteEncoding(ctx, target, exec)
    if (stat) agentEvents.emit(agent.id, 'fs/observed', target, { kind: 'present', version: stat.version }, exec)
    return reading
  }
}

function guessNote(encoding: string): string {
  return `[The encoding seems to be ${encoding}. If the text looks wrong, read it with another as \`encoding\`.]`
}

function shown(text: string, whole: string | undefined): Reading {
  return { blocks: [{ type: 'text', text }], whole }
}
