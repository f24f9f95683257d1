import type { Agent, AttachedEntry, AttachedItem } from '#sdk'

/** With placeholders for the secrets in their text files, which are then UTF-8. Any other file keeps its bytes. */
export async function withoutSecrets(agent: Agent, items: AttachedItem[]): Promise<AttachedItem[]> {
  const secrets = agent.ctx.get('secrets')
  if (!secrets) return items
  const files = items.flatMap((item): AttachedEntry[] =>
    'bytes' in item
      ? [{ path: item.name, bytes: item.bytes }]
      : item.entries.map(({ path, bytes }) => ({ path: `${item.name}/${path}`, bytes })),
  )
  const texts = new Map<Uint8Array, { path: string; text: string }>()
  for (const { path, bytes } of files) {
    const text = await agent.workspace.fs.decodeText(bytes, path).catch(() => undefined)
    if (text) texts.set(bytes, { path, text })
  }
  await secrets.learnUploads(agent, [...texts.values()])

  function masked<File extends { bytes: Uint8Array }>(file: File): File {
    const text = texts.get(file.bytes)?.text ?? ''
    const shown = secrets!.maskOf(agent).apply(text)
    return shown === text ? file : { ...file, bytes: Buffer.from(shown) }
  }
  return items.map((item) => ('bytes' in item ? masked(item) : { ...item, entries: item.entries.map(masked) }))
}
