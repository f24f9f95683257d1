import { basename, join } from 'node:path'
import {
  type Context,
  type FsStat,
  type FsTarget,
  imageBlocks,
  MAX_IMAGE_BYTES,
  type ResultBlock,
  type ToolExecution,
  type Workspace,
} from '#sdk'
import { type KnownTexts, MAX_KNOWN_BYTES } from './known-texts.ts'
import { MAX_LINES, numberedLines } from './numbered-lines.ts'
import { PASSAGE_CHARS, shownPassages } from './passages.ts'
import { targetOf } from '#sdk/call-target'

const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i
const MAX_ENTRIES = 500

interface ReadRequest {
  path: string
  first?: number
  limit?: number
  part?: string
  /** The arguments that would go on from a line. */
  resumeAt(this: void, line: number): string
}

/** Shows the model a text file, a document, an image or a folder. */
export type Reader = (request: ReadRequest, exec: ToolExecution<unknown>) => Promise<ResultBlock[]>

export function createReader(ctx: Context, known: KnownTexts): Reader {
  const { agentEvents, attachments, policy } = ctx

  async function listing(folder: FsTarget, workspace: Workspace): Promise<string> {
    const denied = policy.readDenials(workspace)
    const entries = (await workspace.fs.listDir(folder)).filter(({ name }) => !denied(join(folder.targetKey, name)))
    const names = entries.slice(0, MAX_ENTRIES).map(({ name, type }) => (type === 'directory' ? `${name}/` : name))
    if (entries.length > MAX_ENTRIES)
      names.push(`[${entries.length - MAX_ENTRIES} more entries. Search for those you need.]`)
    return names.join('\n') || '[The folder is empty.]'
  }

  async function image(file: FsTarget, { agent, signal }: ToolExecution<unknown>): Promise<ResultBlock[] | undefined> {
    if (!IMAGE_NAME.test(file.targetKey)) return undefined
    const bytes = await agent.workspace.fs.readBytes(file, signal, MAX_IMAGE_BYTES)
    const attachment = await attachments.saveImage(agent.id, bytes, basename(file.targetKey))
    return attachment && imageBlocks(attachment)
  }

  /** CSV stays raw unless a part is asked for, as `edit` needs its exact text. */
  async function document(
    file: FsTarget,
    request: ReadRequest,
    { agent, signal }: ToolExecution<unknown>,
  ): Promise<string | undefined> {
    const documents = ctx.get('documents')
    if (!documents || (!request.part && ['text', 'csv'].includes(documents.formatOf(file.targetKey)))) return undefined
    const first = Math.max(request.first ?? 1, 1)
    const counted = request.limit ? `${first}-${first + request.limit - 1}` : first > 1 ? `${first}-` : undefined
    return shownPassages(
      await documents.read(agent.workspace, file, { part: request.part || counted, maxChars: PASSAGE_CHARS, signal }),
    )
  }

  async function* text(file: FsTarget, stat: FsStat | undefined, exec: ToolExecution<unknown>): AsyncIterable<string> {
    const { fs } = exec.agent.workspace
    const small = stat && stat.size <= MAX_KNOWN_BYTES
    const whole = small ? { text: await fs.readText(file, exec.signal), version: stat.version } : undefined
    known.set(file, exec, whole)
    yield* whole ? [whole.text] : fs.streamText(file, exec.signal)
  }

  return async (request, exec) => {
    const { path, first = 1, limit = MAX_LINES, resumeAt } = request
    const { agent } = exec
    const { fs } = agent.workspace
    const target = await targetOf(path, exec)
    const stat = await fs.stat(target)
    if (stat?.type === 'directory') return [{ type: 'text', text: await listing(target, agent.workspace) }]
    if (!stat) agentEvents.emit(agent.id, 'fs/observed', target, { kind: 'absent' }, exec)

    const blocks = (await image(target, exec)) ?? [
      {
        type: 'text',
        text:
          (await document(target, request, exec)) ??
          (await numberedLines(text(target, stat, exec), Math.max(first, 1), limit, resumeAt)),
      },
    ]
    if (stat) agentEvents.emit(agent.id, 'fs/observed', target, { kind: 'present', version: stat.version }, exec)
    return blocks
  }
}
