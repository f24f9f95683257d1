import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { z } from 'zod'
import {
  codeOf,
  type Context,
  type ImageBlock,
  messageOf,
  type Recording,
  type SessionEvent,
  type Transcripts,
  type UploadedFile,
  UsageError,
} from '#sdk'
import { MAX_FILE_BYTES, MAX_UPLOAD_BYTES, tooLarge } from './limits.ts'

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

  async function parse(fileName: string, bytes: Uint8Array): Promise<Recording> {
    return (await import('./recording.ts')).parseRecording(fileName, bytes, await host.events())
  }

  const transcripts: Transcripts = {
    *export(session) {
      const { header, events } = sessions.open(session)
      const imageIds = new Set<string>()
      function noteImages(_: string, value: unknown): unknown {
        const { type, attachment } = Object(value) as Partial<ImageBlock>
        if (type === 'image' && typeof attachment?.id === 'string') imageIds.add(attachment.id)
        return value
      }
      const outsideLog = (type: string, data: object): string =>
        JSON.stringify({ session, type, seq: 0, time: header.createdAt, data })

      yield outsideLog('session', header)
      for (const event of events) yield JSON.stringify({ session, ...event }, noteImages)
      for (const id of imageIds) {
        const bytes = attachments.read(id)
        if (bytes) yield outsideLog('attachment', { id, base64: Buffer.from(bytes).toString('base64') })
      }
    },

    read: async (file) => parse(file, await readBounded(file)),

    async import({ sessionId: from, events, images }, cwd) {
      const { address } = await workspaces.open(cwd)
      // Stored together with the events, so that there is no moment at which their grants hold.
      const mark: SessionEvent = { type: 'session/imported', seq: events.length + 1, time: Date.now(), data: { from } }
      const session = sessions.create({ cwd: address, events: [...events, mark] })
      try {
        for (const bytes of images) attachments.restoreImage(session.id, bytes)
      } catch (error) {
        await sessions.delete(session.id)
        throw error
      }
      return session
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
    async (file) => (await transcripts.import(await parse(file.name, Buffer.from(file.base64, 'base64')), file.cwd)).id,
  )
}

async function readBounded(file: string): Promise<Buffer> {
  try {
    // A pipe has no size, so the read is bounded too.
    if ((await stat(file)).size <= MAX_FILE_BYTES) {
      const bytes = await buffer(createReadStream(file, { end: MAX_FILE_BYTES }))
      if (bytes.length <= MAX_FILE_BYTES) return bytes
    }
  } catch (error) {
    const missing = codeOf(error) === 'ENOENT'
    throw new UsageError(missing ? `There is no file ${file}.` : `${file} cannot be read: ${messageOf(error)}`)
  }
  throw tooLarge(file)
}
