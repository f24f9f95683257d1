import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import {
  type Context,
  type ImageBlock,
  type Recording,
  type SessionEvent,
  type TextBlock,
  type Transcripts,
  type UploadedFile,
} from '#sdk'
import { MAX_UPLOAD_BYTES } from './limits.ts'
import { inMemory, type Source, sourceOf } from './source.ts'

export const name = 'transcripts'
export const inject = ['attachments', 'host', 'rpc', 'sessions', 'workspaces']

declare module '#sdk/rpc' {
  interface RpcMethods {
    'transcripts.export'(input: { sessionId: string }): { title: string; text: string }
    /** Returns the id of the new session. */
    'transcripts.import'(input: UploadedFile & { cwd: string }): string
  }
}

export function apply(ctx: Context): void {
  const { attachments, host, rpc, sessions, workspaces } = ctx

  async function parse(fileName: string, source: Source): Promise<Recording> {
    return (await import('./recording.ts')).parseRecording(fileName, source, await host.events())
  }

  /** It runs in the store's transaction: a faulty line leaves nothing, and the events are never there without the mark. */
  function* storing({ sessionId: from, contents }: Recording, id: string): Generator<SessionEvent> {
    let seq = 1
    for (const item of contents) {
      if (item instanceof Uint8Array) attachments.restoreImage(id, item)
      else {
        yield item
        seq++
      }
    }
    yield { type: 'session/imported', seq, time: Date.now(), data: { from } }
  }

  const transcripts: Transcripts = {
    *export(session) {
      const log = sessions.open(session)
      const { header, length } = log
      const attachedIds = new Set<string>()
      function noteAttached(_: string, value: unknown): unknown {
        const block = Object(value) as Partial<ImageBlock> | Partial<TextBlock>
        const id = block.type === 'image' ? block.attachment?.id : block.type === 'text' && block.stored?.id
        if (typeof id === 'string') attachedIds.add(id)
        return value
      }
      const outsideLog = (type: string, data: object): string =>
        JSON.stringify({ session, type, seq: 0, time: header.createdAt, data })

      yield outsideLog('session', header)
      for (const event of log.read({ before: length + 1 })) yield JSON.stringify({ session, ...event }, noteAttached)
      for (const id of attachedIds) {
        const bytes = attachments.read(id)
        if (bytes) yield outsideLog('attachment', { id, base64: Buffer.from(bytes).toString('base64') })
      }
    },

    read: async (file) => parse(file, await sourceOf(file)),

    async import(recording, cwd) {
      const { address } = await workspaces.open(cwd)
      const id = randomUUID()
      return sessions.create({ id, cwd: address, events: storing(recording, id) })
    },
  }
  ctx.provide('transcripts', transcripts)

  rpc.method('transcripts.export', z.object({ sessionId: z.string() }), ({ sessionId }) => ({
    title: sessions.list().find(({ id }) => id === sessionId)?.title ?? '',
    text: `${[...transcripts.export(sessionId)].join('\n')}\n`,
  }))
  rpc.method(
    'transcripts.import',
    z.object({ name: z.string(), base64: z.string().max(Math.ceil(MAX_UPLOAD_BYTES / 3) * 4), cwd: z.string() }),
    async (file) =>
      (await transcripts.import(await parse(file.name, inMemory(Buffer.from(file.base64, 'base64'))), file.cwd)).id,
  )
}
