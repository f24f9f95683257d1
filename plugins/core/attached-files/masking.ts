import type { Agent, AttachedEntry, AttachedItem } from '#sdk'

export interface Masked {
  /** With placeholders for the secrets in its text files, which are then UTF-8. Any other file keeps its bytes. */
  item: AttachedItem
  /** The secrets that were taken out, if any were. */
  secretList?: string
}

const PLACEHOLDER_START = '[secret:'

export function entriesOf(item: AttachedItem): AttachedEntry[] {
  return 'bytes' in item ? [{ path: item.name, bytes: item.bytes }] : item.entries
}

export function hasPlaceholders({ bytes }: AttachedEntry): boolean {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(PLACEHOLDER_START)
}

/** All at once, since one may name a secret that another holds. */
export async function withoutSecrets(agent: Agent, items: AttachedItem[]): Promise<Masked[]> {
  const secrets = agent.ctx.get('secrets')
  if (!secrets) return items.map((item) => ({ item }))
  const texts = new Map<Uint8Array, { path: string; text: string }>()
  for (const item of items) {
    for (const entry of entriesOf(item)) {
      const path = 'bytes' in item ? entry.path : `${item.name}/${entry.path}`
      const text = await agent.workspace.fs.decodeText(entry.bytes, path).catch(() => undefined)
      if (text) texts.set(entry.bytes, { path, text })
    }
  }
  await secrets.learnUploads(agent, [...texts.values()])

  return items.map((original) => {
    const changed: { path: string; text: string }[] = []
    function masked<File extends { bytes: Uint8Array }>(file: File): File {
      const upload = texts.get(file.bytes)
      if (!upload) return file
      const shown = secrets!.maskOf(agent).apply(upload.text)
      if (shown === upload.text) return file
      changed.push(upload)
      return { ...file, bytes: Buffer.from(shown) }
    }
    const item = 'bytes' in original ? masked(original) : { ...original, entries: original.entries.map(masked) }
    return changed.length > 0 ? { item, secretList: secrets.listOf(agent, changed) } : { item }
  })
}
