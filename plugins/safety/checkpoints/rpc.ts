import { z } from 'zod'
import type { Checkpoints, Context, TurnChanges } from '#sdk'
import { decode, encodingOf } from '#sdk/node'
import { onLogged } from '#sdk/shared'

const MAX_DIFFED_BYTES = 2 * 1024 * 1024
const DIFF_TIMEOUT_MS = 300

export type Comparison = { kind: 'text'; patch: string } | { kind: 'opaque'; sizes: [before: number, after: number] }

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** Of two blobs. One that is left out is empty. */
    'checkpoints.compare'(input: { before?: string; after?: string }): Comparison
    'checkpoints.restoreVersion'(input: { sessionId: string; path: string; blob: string }): void
  }
  interface RpcFeeds {
    'checkpoints.turn'(input: { sessionId: string; turn: number }): TurnChanges | null
  }
}

export function serveCheckpoints(ctx: Context, checkpoints: Checkpoints): void {
  const { rpc, agents, sessions } = ctx
  const Blob = z.string().regex(/^[\da-f]{64}$/)
  const State = z.union([
    z.object({ kind: z.enum(['file', 'link']), blob: Blob, mode: z.int(), staged: Blob.optional() }),
    z.object({ kind: z.literal('folder'), mode: z.int().optional() }),
  ])
  const Request = z.object({
    sessionId: z.string(),
    direction: z.enum(['undo', 'redo']),
    turn: z.int().optional(),
    since: z.int().optional(),
    paths: z.array(z.string()).optional(),
    keep: z.array(z.string()).optional(),
    declined: z.array(z.string()).optional(),
    dryRun: z.boolean().optional(),
    overwrite: z.array(z.object({ path: z.string(), current: State.optional() })).optional(),
  })
  const contentOf = async (blob?: string): Promise<Uint8Array> => (blob ? checkpoints.content(blob) : new Uint8Array())

  rpc.method('checkpoints.revert', Request, async (input) =>
    checkpoints.revert(await agents.resume(input.sessionId), input),
  )
  rpc.method(
    'checkpoints.restoreVersion',
    z.object({ sessionId: z.string(), path: z.string(), blob: Blob }),
    async (input) => checkpoints.restoreVersion(await agents.resume(input.sessionId), input),
  )
  rpc.method('checkpoints.compare', z.object({ before: Blob.optional(), after: Blob.optional() }), async (input) =>
    compare(await contentOf(input.before), await contentOf(input.after)),
  )
  rpc.state(
    'checkpoints.turn',
    z.object({ sessionId: z.string(), turn: z.int() }),
    (input) => checkpoints.changes(sessions.open(input.sessionId)).find(({ turn }) => turn === input.turn) ?? null,
    (refresh, input) => onLogged(ctx, sessions.open(input.sessionId), /^checkpoint\//, refresh),
  )
}

async function compare(before: Uint8Array, after: Uint8Array): Promise<Comparison> {
  const opaque: Comparison = { kind: 'opaque', sizes: [before.length, after.length] }
  const [from, to] = await Promise.all([before, after].map(textIn))
  if (from === undefined || to === undefined) return opaque
  const { createPatch } = await import('diff')
  const patch = createPatch('', from, to, '', '', {
    context: 3,
    timeout: DIFF_TIMEOUT_MS,
  })
  return patch === undefined ? opaque : { kind: 'text', patch }
}

async function textIn(content: Uint8Array): Promise<string | undefined> {
  if (content.length > MAX_DIFFED_BYTES) return undefined
  const bytes = Buffer.from(content)
  const encoding = await encodingOf(bytes, '').catch(() => undefined)
  return encoding && decode(bytes, encoding)
}
