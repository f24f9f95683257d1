import type { Context, FilePlace, OutputOf, RpcFeeds } from '#sdk'
import { documentAt, kindOf } from './formats.ts'
import type { Renderer } from './renderer.ts'
import { GRID_LIMITS } from './sheets/limits.ts'
import { workbookOf } from './sheets/workbook.ts'

export async function preview(
  ctx: Context,
  renderer: Renderer,
  { cwd, path }: FilePlace,
  signal: AbortSignal,
): Promise<OutputOf<RpcFeeds['documents.preview']>> {
  const workspace = ctx.workspaces.of(cwd)
  const target = await workspace.fs.resolve(path, { cwd: workspace.root, signal })
  const file = await documentAt(workspace, target, signal)
  const kind = kindOf(file.format)
  const { bytes, gaps } =
    kind === 'sheets'
      ? await workbookOf(ctx, renderer, { workspace, target, file, signal }, GRID_LIMITS)
      : await renderer.toPdf(file, signal)
  return { kind, base64: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64'), gaps }
}
