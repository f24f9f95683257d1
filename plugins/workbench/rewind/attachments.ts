// A sent message's attachments, as the files that a composer takes.
import type { ContentBlock, Message } from '#sdk'
import { bytesOfBase64, type OfferedFolder, readAttached, type WindowServices } from '#sdk/ui'

type Services = Pick<WindowServices, 'kernel' | 'workbench'>
type Reading = Promise<File | OfferedFolder>

/** One promise for each, so that one which is gone does not hold back the others. */
export function attachmentsOf(services: Services, sessionId: string, { content }: Message): Reading[] {
  return content.flatMap((block) => attachmentIn(services, sessionId, block) ?? [])
}

function attachmentIn(services: Services, sessionId: string, block: ContentBlock): Reading | undefined {
  if (block.type === 'image') {
    const { id, mediaType: type, name = type.replace('/', '.') } = block.attachment
    return services.kernel
      .call('attachments.read', { id })
      .then(({ base64 }) => new File([bytesOfBase64(base64)], name, { type }))
  }
  if (block.type !== 'text' || !block.fileName) return undefined
  const { fileName: name, stored, text } = block
  if (!stored) return Promise.resolve(new File([/^<file [^\n]*\n(.*)\n<\/file>$/s.exec(text)?.[1] ?? text], name))
  return readAttached(services, sessionId, { name, path: stored.path }).then<File | OfferedFolder>((bytes) =>
    stored.files === undefined ? new File([bytes], name) : folderIn(bytes, name),
  )
}

async function folderIn(archive: Uint8Array, name: string): Promise<OfferedFolder> {
  const entries = (await import('#sdk/shared/folder-archive')).unpack(archive)
  return { name, files: entries.map(({ path, bytes }) => ({ path, file: new File([new Uint8Array(bytes)], path) })) }
}
