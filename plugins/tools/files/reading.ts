import { basename, join } from 'node:path'
import {
  type Context,
  type FsTarget,
  MAX_IMAGE_BYTES,
  type ResultBlock,
  type ToolExecution,
  type Workspace,
} from '#sdk'
import { MAX_LINES, numberedLines } from './numbered-lines.ts'
import { targetOf } from './target.ts'

const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i
const MAX_ENTRIES = 500

interface ReadRequest {
  path: string
  first?: number
  limit?: number
  /** The arguments that would go on from a line. */
  resumeAt(this: void, line: number): string
}

/** Shows the model a text file, an image or a folder. */
export type Reader = (request: ReadRequest, exec: ToolExecution<unknown>) => Promise<ResultBlock[]>

export function createReader({ agentEvents, attachments, policy }: Context): Reader {
  async function listing(folder: FsTarget, workspace: Workspace): Promise<string> {
    const denied = policy.readDenials(workspace)
    const entries = (await workspace.fs.listDir(folder)).filter(({ name }) => !denied(join(folder.targetKey, name)))
    const names = entries.slice(0, MAX_ENTRIES).map(({ name, type }) => (type === 'directory' ? `${name}/` : name))
    if (entries.length > MAX_ENTRIES)
      names.push(`[${entries.length - MAX_ENTRIES} more entries. Search for those you need.]`)
    return names.join('\n') || '[The folder is empty.]'
  }

  async function image(file: FsTarget, { agent, signal }: ToolExecution<unknown>): Promise<ResultBlock | undefined> {
    if (!IMAGE_NAME.test(file.targetKey)) return undefined
    const bytes = await agent.workspace.fs.readBytes(file, signal, MAX_IMAGE_BYTES)
    const attachment = await attachments.saveImage(agent.id, bytes, basename(file.targetKey))
    return attachment && { type: 'image', attachment }
  }

  return async ({ path, first = 1, limit = MAX_LINES, resumeAt }, exec) => {
    const { agent, signal } = exec
    const { fs } = agent.workspace
    const target = await targetOf(path, exec)
    const stat = await fs.stat(target)
    if (stat?.type === 'directory') return [{ type: 'text', text: await listing(target, agent.workspace) }]
    if (!stat) agentEvents.emit(agent.id, 'fs/observed', target, { kind: 'absent' }, exec)

    const block = (await image(target, exec)) ?? {
      type: 'text',
      text: await numberedLines(fs.streamText(target, signal), Math.max(first, 1), limit, resumeAt),
    }
    if (stat) agentEvents.emit(agent.id, 'fs/observed', target, { kind: 'present', version: stat.version }, exec)
    return [block]
  }
}
