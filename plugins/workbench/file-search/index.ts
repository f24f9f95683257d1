import { z } from 'zod'
import type { Context } from '#sdk'
import { type FoundText, scratchFolderOf } from '#sdk/node'
import { createBatch, createQueue, type FileComparison } from '#sdk/shared'
import type { Hit } from './hits.ts'
import { MAX_HITS, Query } from './query.ts'
import type { Remember, Replaced } from './replace.ts'

export const name = 'file-search'
export const inject = ['workspaces', 'storage', 'rpc']

const SETTLE_MS = 200

export interface Results {
  hits: Hit[]
  truncated: boolean
  /** How many files are not text. */
  skipped: number
  /** Documents are still to be searched. They are not, for a replacement. */
  unfinished: boolean
  digest: string
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** Refused unless the search still finds what had this `digest`. */
    'search.replace'(input: Query & { digest: string; leftOut: string[] }): void
    'search.undo'(input: { cwd: string }): void
  }
  interface RpcFeeds {
    /** It searches again when the user or an agent changes files. Ceasing to watch stops the search. */
    'search.files'(input: Query): Results
    'search.preview'(input: Query & { path: string }): FileComparison
    /** What `search.undo` would take back. */
    'search.replaced'(input: { cwd: string }): { text: string; replacement: string; count: number } | null
  }
}

export function apply(ctx: Context): void {
  const { workspaces, rpc } = ctx
  const replaced = ctx.storage.open<Replaced>('replaced')
  const inTurn = createQueue()
  const Cwd = Query.pick({ cwd: true })

  function onEdits(cwd: string, refresh: () => void): (() => unknown)[] {
    const changes = createBatch<void>(SETTLE_MS, refresh)
    return [
      ctx.on('workspace/edited', (edited) => void (edited === cwd && changes.push())),
      ctx.on('session/event', ({ header }, { type }) => {
        if (header.cwd === cwd && type.startsWith('checkpoint/')) changes.push()
      }),
      changes.drop,
    ]
  }

  rpc.feed('search.files', Query, (query, sink) => {
    const workspace = workspaces.of(query.cwd)
    const isReplacing = query.replacement !== undefined
    const documents = isReplacing ? undefined : ctx.get('documents')
    let running: AbortController | undefined

    async function search(signal: AbortSignal): Promise<void> {
      const { digestOf, find, toHit } = await import('./hits.ts')
      const found: FoundText[] = []
      let skipped = 0

      function show(unfinished: boolean): void {
        const hits = found.slice(0, MAX_HITS).map((each) => toHit(each, isReplacing))
        hits.sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
        const truncated = found.length > MAX_HITS
        if (!signal.aborted) sink.push({ hits, truncated, skipped, unfinished, digest: digestOf(found) })
      }

      const scratch = scratchFolderOf(workspace, name)
      const inDocuments = documents && { documents, scratch, onStart: () => show(true) }
      for await (const each of find(query, workspace, { inDocuments, onSkipped: () => void skipped++ }, signal))
        found.push(each)
      show(false)
    }

    function restart(): void {
      running?.abort()
      const { signal } = (running = new AbortController())
      search(signal).catch((error: unknown) => signal.aborted || sink.fail(error))
    }

    restart()
    return [...onEdits(query.cwd, restart), () => running?.abort()]
  })

  const remember =
    (cwd: string): Remember =>
    (last) => {
      if (last) replaced.set(cwd, last)
      else replaced.delete(cwd)
      ctx.emit('workspace/edited', cwd)
    }

  rpc.state(
    'search.preview',
    Query.extend({ path: z.string() }),
    async ({ path, ...query }) => (await import('./replace.ts')).preview(workspaces.of(query.cwd), query, path),
    (refresh, { cwd }) => onEdits(cwd, refresh),
  )
  rpc.method('search.replace', Query.extend({ digest: z.string(), leftOut: z.array(z.string()) }), (input) =>
    inTurn(async () => (await import('./replace.ts')).replace(ctx, input, input, remember(input.cwd))),
  )
  rpc.method('search.undo', Cwd, ({ cwd }) =>
    inTurn(async () => {
      const last = replaced.get(cwd)
      if (last) await (await import('./replace.ts')).undo(ctx, workspaces.of(cwd), last, remember(cwd))
    }),
  )
  rpc.state(
    'search.replaced',
    Cwd,
    ({ cwd }) => {
      const last = replaced.get(cwd)
      return last ? { text: last.text, replacement: last.replacement, count: last.files.length } : null
    },
    'workspace/edited',
  )
}
