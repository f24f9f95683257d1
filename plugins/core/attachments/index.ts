import { createHash } from 'node:crypto'
import { z } from 'zod'
import { type Attachments, BridleError, type Context, createPluginMessage, MAX_IMAGE_BYTES } from '#sdk'

export const name = 'attachments'
export const inject = ['database', 'rpc']

const IMAGE_TYPES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp'])
const MIGRATIONS = [
  'CREATE TABLE attachments (id TEXT NOT NULL, session TEXT NOT NULL, bytes BLOB NOT NULL, UNIQUE (id, session))',
]

export function apply(ctx: Context): void {
  ctx.database.migrate('attachments', MIGRATIONS)
  const { connection } = ctx.database
  const insert = connection.prepare('INSERT OR IGNORE INTO attachments VALUES (?, ?, ?)')
  const select = connection.prepare<[string], Buffer>('SELECT bytes FROM attachments WHERE id = ? LIMIT 1').pluck()
  const copy = connection.prepare(
    'INSERT OR IGNORE INTO attachments SELECT id, ?, bytes FROM attachments WHERE session = ?',
  )
  const remove = connection.prepare<[string], string>('DELETE FROM attachments WHERE session = ? RETURNING id').pluck()
  const keepers = connection.prepare<[string], string>('SELECT session FROM attachments WHERE id = ?').pluck()

  function store(sessionId: string, bytes: Uint8Array): string {
    const id = createHash('sha256').update(bytes).digest('hex')
    ctx.database.guarded(() => insert.run(id, sessionId, bytes))
    return id
  }

  ctx.provide('attachments', {
    async saveImage(sessionId, original, fileName) {
      const { fileTypeFromBuffer } = await import('file-type')
      const found = (await fileTypeFromBuffer(original))?.mime
      if (!found || !IMAGE_TYPES.has(found)) return undefined
      const subject = fileName ?? 'The image'
      if (original.length > MAX_IMAGE_BYTES)
        throw new BridleError('TOO_LARGE', `${subject} is over the limit of ${MAX_IMAGE_BYTES / 2 ** 20} MiB.`)
      const outcome = await (await import('./fit.ts')).fitImage(original, found)
      if ('fault' in outcome) throw new BridleError('UNSUPPORTED_FILE', `${subject} ${outcome.fault}`)
      const { bytes = original, mediaType = found, how } = outcome.changed ?? {}
      const note = how && `${subject} was ${how} for you. The original is unchanged.`
      return { id: store(sessionId, bytes), mediaType, size: bytes.length, name: fileName, note }
    },
    saveFile: store,
    restoreImage: (sessionId, bytes) => void store(sessionId, bytes),
    read: (id) => select.get(id),
  } satisfies Attachments)

  // In a message of its own, so that the user's message holds only the user's words.
  ctx.on('agent/pre-step', async (_, next) => {
    const decision = await next()
    if (decision.kind !== 'enter') return decision
    const blocks = decision.messages.flatMap(({ content }) => content)
    const notes = blocks.flatMap((block) => (block.type === 'image' && block.attachment.note) || [])
    if (notes.length === 0) return decision
    return { ...decision, messages: [createPluginMessage(name, notes.join('\n')), ...decision.messages] }
  })

  ctx.on('session/event', ({ id }, { type, data }) => void (type === 'session/forked' && copy.run(id, data.from)))
  ctx.on('session/deleting', async (sessionId) => {
    const dropped = remove.all(sessionId).map((id) => ({ id, keptBy: keepers.all(id) }))
    if (dropped.length > 0) await ctx.parallel('attachments/dropped', sessionId, dropped)
  })

  ctx.rpc.method('attachments.read', z.object({ id: z.string() }), ({ id }) => {
    const bytes = select.get(id)
    if (!bytes) throw new BridleError('NOT_FOUND', 'The attachment is no longer stored.')
    return { base64: bytes.toString('base64') }
  })
}
