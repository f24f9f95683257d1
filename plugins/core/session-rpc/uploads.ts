// What becomes of a message's attachments: the model is shown images and small texts, and reads the rest itself.
import { isUtf8 } from 'node:buffer'
import { z } from 'zod'
import {
  type Agent,
  type AttachedItem,
  type Attachments,
  BridleError,
  type ContentBlock,
  createUserMessage,
  maskDeep,
  maskFor,
  MAX_ATTACHED_BYTES,
  MAX_ATTACHED_TEXT_BYTES,
  MAX_ATTACHMENTS,
  MAX_FOLDER_FILES,
  parseModelName,
  type TextBlock,
  type Upload,
  uploadedBytes,
} from '#sdk'
import { estimateMessage, estimateText } from '#sdk/shared'

/** Of the model's window, what the attachments in one message may take. */
const WINDOW_SHARE = 0.2
/** For a session whose model is not known yet. */
const ASSUMED_WINDOW = 32_000
const FILE_READERS = ['read', 'bash', 'str_replace_editor']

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
  const files = agent.ctx.get('attachedFiles')
  const shown = await Promise.all(items.map((item) => shownBlock(attachments, agent, item)))
  // To an agent that cannot read it, a path is of no use.
  const readsPaths = files && FILE_READERS.some((tool) => agent.ctx.get('tools')?.has(agent, tool))
  const blocks = readsPaths ? await withinShare(agent, shown) : shown
  const rest = items.filter((_, index) => !blocks[index])
  if (rest[0] && !files)
    throw new BridleError('UNSUPPORTED_FILE', `${rest[0].name} cannot be attached while attached-files is turned off.`)
  const stored = rest.length > 0 ? await files!.store(agent, rest) : []

  /** A text with secrets gets a copy too, from which a program can take the real values. */
  async function masked(block: TextBlock, item: AttachedItem): Promise<TextBlock> {
    const safe = maskDeep(block, maskFor(agent))
    const [copy] = readsPaths && safe.text !== block.text ? await files.store(agent, [item]) : []
    return copy ? { ...copy, text: `${safe.text}\n${copy.text}` } : safe
  }
  const content: ContentBlock[] = []
  for (const [index, block] of blocks.entries())
    content.push(block?.type === 'text' ? await masked(block, items[index]!) : (block ?? stored.shift()!))
  return content
}

/** Without the texts for which the images and the texts before them leave no room. */
async function withinShare(agent: Agent, blocks: (ContentBlock | undefined)[]): Promise<(ContentBlock | undefined)[]> {
  if (!blocks.some((block) => block?.type === 'text')) return blocks
  const images = blocks.filter((block) => block?.type === 'image')
  let room = (await windowOf(agent)) * WINDOW_SHARE - estimateMessage(createUserMessage({ content: images }))
  return blocks.map((block) => {
    if (block?.type !== 'text') return block
    const tokens = estimateText(block.text)
    if (tokens > room) return undefined
    room -= tokens
    return block
  })
}

async function windowOf({ ctx, session }: Agent): Promise<number> {
  const route = parseModelName(ctx.get('sessionOptions')?.of(session).model ?? '')
  const model =
    route &&
    (await ctx
      .get('llm')
      ?.describe(route.provider, route.model)
      .catch(() => undefined))
  return model?.contextWindow ?? ASSUMED_WINDOW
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
