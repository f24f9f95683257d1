// A sent message's attachments, as the files that a composer takes.
import { BridleError, type ContentBlock, MAX_FOLDER_FILES, type Message } from '#sdk'
import type { KernelClient, OfferedFolder } from '#sdk/ui'

type Kernel = Pick<KernelClient, 'call'>

/** One promise for each, so that one which is gone does not hold back the others. */
export function attachmentsOf(kernel: Kernel, { content }: Message): Promise<File | OfferedFolder>[] {
  return content.flatMap((block) => attachmentIn(kernel, block) ?? [])
}

function attachmentIn(kernel: Kernel, block: ContentBlock): Promise<File | OfferedFolder> | undefined {
  if (block.type === 'image') {
    const { id, mediaType: type, name = type.replace('/', '.') } = block.attachment
    return read(kernel, id).then((bytes) => new File([bytes], name, { type }))
  }
  if (block.type !== 'text' || !block.fileName) return undefined
  const { fileName, stored, text } = block
  if (!stored) return Promise.resolve(new File([/^<file [^\n]*\n(.*)\n<\/file>$/s.exec(text)?.[1] ?? text], fileName))
  return read(kernel, stored.id).then<File | OfferedFolder>((bytes) =>
    stored.files === undefined ? new File([bytes], fileName) : folderIn(bytes, fileName),
  )
}

async function read(kernel: Kernel, id: string): Promise<Uint8Array<ArrayBuffer>> {
  const text = atob((await kernel.call('attachments.read', { id })).base64)
  const bytes = new Uint8Array(text.length)
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
  return bytes
}

/** The archive is uncompressed. It may have come with an imported session, so it may not grow beyond its own size. */
async function folderIn(archive: Uint8Array, name: string): Promise<OfferedFolder> {
  const { unzipSync } = await import('fflate')
  let [count, total] = [0, 0]
  const entries = unzipSync(archive, {
    filter({ compression, size }) {
      total += size
      if (compression === 0 && ++count <= MAX_FOLDER_FILES && total <= archive.length) return true
      throw new BridleError('UNSUPPORTED_FILE', 'The attached folder is damaged.')
    },
  })
  return { name, files: Object.entries(entries).map(([path, bytes]) => ({ path, file: new File([bytes], path) })) }
}
