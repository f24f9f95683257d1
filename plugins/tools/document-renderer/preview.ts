import type { Context, FeedSink, FilePlace, FsTarget, OutputOf, RpcFeeds, Workspace } from '#sdk'
import { documentAt, kindOf } from './formats.ts'
import type { Renderer } from './renderer.ts'
import { GRID_LIMITS } from './workbook-limits.ts'
import { workbookOf } from './workbook.ts'

type Sink = FeedSink<OutputOf<RpcFeeds['documents.preview']>>

const base64Of = (bytes: Uint8Array): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64')

export async function preview(ctx: Context, renderer: Renderer, { cwd, path }: FilePlace, sink: Sink): Promise<void> {
  const { signal } = sink
  const workspace = ctx.workspaces.of(cwd)
  const target = await workspace.fs.resolve(path, { cwd: workspace.root, signal })
  const file = await documentAt(workspace, target, signal)
  const kind = kindOf(file.format)
  const { bytes, gaps } =
    kind === 'sheets'
      ? await workbookOf(ctx, renderer, { workspace, target, file, signal }, GRID_LIMITS)
      : await renderer.toPdf(file, signal, (start) =>
          sink.push({ kind, base64: base64Of(start), gaps: [], isStart: true }),
        )
  const notes = kind === 'slides' ? await notesOf(ctx, workspace, target, signal) : undefined
  sink.push({ kind, base64: base64Of(bytes), gaps, notes })
}

/** The slides are worth showing even if their notes cannot be read. */
async function notesOf(
  ctx: Context,
  workspace: Workspace,
  file: FsTarget,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const found = await ctx
    .get('documents')
    ?.read(workspace, file, { signal })
    .catch(() => undefined)
  const notes = Map.groupBy(found?.passages.filter(({ note }) => note === 'speaker notes') ?? [], ({ place }) =>
    place.replace('slide ', ''),
  )
  return Object.fromEntries(
    [...notes].map(([number, passages]) => [number, passages.map(({ text }) => text).join('\n')]),
  )
}
