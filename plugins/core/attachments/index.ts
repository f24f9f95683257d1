import { createHash } from 'node:crypto'
import { z } from 'zod'
import { type Attachments, BridleError, type Context, MAX_IMAGE_BYTES } from '#sdk'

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
  const remove = connection.prepare('DELETE FROM attachments WHERE session = ?')

  ctx.provide('attachments', {
    async saveImage(sessionId, bytes, fileName) {
      const { fileTypeFromBuffer } = await import('file-type')
      const mediaType = (await fileTypeFromBuffer(bytes))?.mime
      if (!mediaType || !IMAGE_TYPES.has(mediaType)) return undefined
      if (bytes.length > MAX_IMAGE_BYTES) {
        throw new BridleError('TOO_LARGE', `${fileName ?? 'The image'} is larger than 5 MiB. Scale it down first.`)
      }
      const id = createHash('sha256').update(bytes).digest('hex')
      insert.run(id, sessionId, bytes)
      return { id, mediaType, size: bytes.length, name: fileName }
    },
    read: (id) => select.get(id),
  } satisfies Attachments)

  ctx.on('session/event', ({ id }, { type, data }) => void (type === 'session/forked' && copy.run(id, data.from)))
  ctx.on('session/deleting', (id) => void remove.run(id))

  ctx.rpc.method('attachments.read', z.object({ id: z.string() }), ({ id }) => {
    const bytes = select.get(id)
    if (!bytes) throw new BridleError('NOT_FOUND', 'The attachment is no longer stored.')
    return { base64: bytes.toString('base64') }
  })
}
