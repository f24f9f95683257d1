// What becomes of a message's attachments: the model is shown images and small texts, and reads the rest itself.
import { isUtf8 } from 'node:buffer'
import { z } from 'zod'
import {
  type Agent,
  type AttachedItem,
  type Attachments,
  BridleError,
  type ContentBlock,
  maskDeep,
  maskFor,
  MAX_ATTACHED_BYTES,
  MAX_ATTACHED_TEXT_BYTES,
  MAX_ATTACHMENTS,
  MAX_FOLDER_FILES,
  type Upload,
  uploadedBytes,
} from '#sdk'

const name = z.string().min(1).max(255)
const base64 = z.string()
const path = z
  .string()
  .max(4096)
  .refine((each) => each.split('/').every((step) => !/^\.{0,2}$/.test(step)), 'not a path inside the folder')
const entries = z.array(z.object({ path, base64 })).min(1).max(MAX_FOLDER_FILES)

export const Uploads = z.array(z.union([z.object({ name, base64 }), z.object({ name, entries })])).max(MAX_ATTACHMENTS)

/** In the order given, with secrets masked. */
export async function blocksOf(attachments: Attachments, agent: Agent, uploads: Upload[]): Promise<ContentBlock[]> {
  if (uploads.reduce((sum, upload) => sum + uploadedBytes(upload), 0) > MAX_ATTACHED_BYTES) {
    const limit = MAX_ATTACHED_BYTES / 2 ** 20
    throw new BridleError('TOO_LARGE', `The attachments of a message may have ${limit} MB together.`)
  }
  const items = uploads.map(decoded)
  const shown = await Promise.all(items.map((item) => shownBlock(attachments, agent, item)))
  const rest = items.filter((_, index) => !shown[index])
  const files = agent.ctx.get('attachedFiles')
  if (rest[0] && !files)
    throw new BridleError('UNSUPPORTED_FILE', `${rest[0].name} cannot be attached while attached-files is turned off.`)
  const stored = rest.length > 0 ? await files!.store(agent, rest) : []
  return shown.map((block) => (block?.type === 'text' ? maskDeep(block, maskFor(agent)) : (block ?? stored.shift()!)))
}

function decoded(upload: Upload): AttachedItem {
  if ('base64' in upload) return { name: upload.name, bytes: Buffer.from(upload.base64, 'base64') }
  const files = upload.entries.map((entry) => ({ path: entry.path, bytes: Buffer.from(entry.base64, 'base64') }))
  return { name: upload.name, entries: files }
}

async function shownBlock(
  attachments: Attachments,
  agent: Agent,
  item: AttachedItem,
): Promise<ContentBlock | undefined> {
  if (!('bytes' in item)) return undefined
  const { name: fileName, bytes } = item
  const attachment = await attachments.saveImage(agent.id, bytes, fileName)
  if (attachment) return { type: 'image', attachment }

  // A PDF can be all ASCII.
  const isDocument = !['text', 'csv'].includes(agent.ctx.get('documents')?.formatOf(fileName) ?? 'text')
  if (isDocument || bytes.length > MAX_ATTACHED_TEXT_BYTES || !isUtf8(bytes) || bytes.includes(0)) return undefined
  const content = new TextDecoder().decode(bytes)
  await agent.ctx.get('secrets')?.learnFile(agent, fileName, content)
  return { type: 'text', text: `<file name=${JSON.stringify(fileName)}>\n${content}\n</file>`, fileName }
}
