// Replaces what a search found, and takes that back.
import { BridleError, codeOf, type Context, type FsTarget, MAX_EDITED_BYTES, messageOf, type Workspace } from '#sdk'
import type { FoundText } from '#sdk/node'
import { type FileComparison, MAX_COMPARED_BYTES } from '#sdk/shared'
import { digestOf, find, type LineChange, toChange } from './hits.ts'
import { MAX_HITS, type Query } from './query.ts'
import { type Reversal, reversalOf, reverse } from './reversal.ts'

/** A folder's last replacement. */
export interface Replaced {
  text: string
  replacement: string
  files: { path: string; encoding?: string; reversal: Reversal }[]
}

export type Remember = (replaced: Replaced | undefined) => void

interface Rewrite {
  path: string
  target: FsTarget
  version: string
  before: string
  after: string
}

const MAX_TOTAL_CHARS = 64 * 2 ** 20
/** How ripgrep ends a line that it does not print whole. */
const CUT_SHORT = / \[\.\.\. [\w ]+\]$/

async function findAll(query: Query, workspace: Workspace, base?: string): Promise<FoundText[]> {
  const found: FoundText[] = []
  for await (const each of find(query, workspace, { onSkipped() {}, ...(base && { base }) })) found.push(each)
  return found
}

async function read({ fs, root }: Workspace, path: string, encoding?: string): Promise<Omit<Rewrite, 'after'>> {
  const target = { ...(await fs.resolve(path, { cwd: root })), encoding }
  const stat = await fs.stat(target)
  if (!stat) throw new BridleError('FS_NOT_FOUND', `There is no file ${path}.`)
  if (stat.size > MAX_EDITED_BYTES)
    throw new BridleError('FS_TOO_LARGE', `${path} is over 8 MiB. Leave it out, and replace again.`)
  return { path, target, version: stat.version, before: await fs.readText(target) }
}

/** `changes` are all of one file. */
async function rewriteOf(workspace: Workspace, changes: LineChange[]): Promise<Rewrite> {
  const { path, encoding } = changes[0]!
  const file = await read(workspace, path, encoding)
  const lines = file.before.split('\n')
  for (const { line, from, to } of changes) {
    const found = lines[line - 1] ?? ''
    const ending = found === `${from}\r` ? '\r' : ''
    if (found !== from + ending)
      throw CUT_SHORT.test(from)
        ? new BridleError('FS_TOO_LARGE', `Line ${line} of ${path} is too long. Leave the file out, and replace again.`)
        : new BridleError('FS_STALE', `Line ${line} of ${path} has changed. Nothing was replaced.`)
    lines[line - 1] = to.replaceAll('\n', lines[0]!.endsWith('\r') || ending ? '\r\n' : '\n') + ending
  }
  return { ...file, after: lines.join('\n') }
}

/** As one change of the user's. `onWritten` hears of each file, since a later one may fail. */
async function writeAll(
  ctx: Context,
  workspace: Workspace,
  rewrites: Rewrite[],
  onWritten: (file: Rewrite) => void,
): Promise<void> {
  const { fs, address: cwd } = workspace
  const paths = rewrites.map(({ target }) => target.targetKey)
  async function write(): Promise<void> {
    for (const file of rewrites) {
      await fs.writeText(file.target, file.after, { intent: { kind: 'replace', version: file.version } })
      onWritten(file)
    }
  }
  await ctx.waterfall('workspace/user-change', { cwd, paths }, write).finally(() => ctx.emit('workspace/edited', cwd))
}

export async function preview(workspace: Workspace, query: Query, path: string): Promise<FileComparison> {
  const changes = (await findAll({ ...query, include: '' }, workspace, `./${path}`)).map(toChange)
  const file = await (changes.length > 0 ? rewriteOf(workspace, changes) : read(workspace, path))
  const { before, after = before }: Pick<Rewrite, 'before'> & Partial<Rewrite> = file
  return before.length > MAX_COMPARED_BYTES ? { kind: 'too-large' } : { kind: 'text', before, after }
}

export async function replace(
  ctx: Context,
  query: Query,
  { digest, leftOut }: { digest: string; leftOut: string[] },
  remember: Remember,
): Promise<void> {
  const workspace = ctx.workspaces.of(query.cwd)
  const found = await findAll(query, workspace)
  if (found.length > MAX_HITS)
    throw new BridleError('TOO_MANY', `At most ${MAX_HITS} lines are replaced at once. Narrow the search.`)
  if (digestOf(found) !== digest) {
    ctx.emit('workspace/edited', query.cwd)
    throw new BridleError('FS_STALE', 'The files have changed since the preview. Look at it again.')
  }
  const byPath = new Map<string, LineChange[]>()
  for (const change of found.map(toChange).filter(({ path }) => !leftOut.includes(path)))
    byPath.set(change.path, [...(byPath.get(change.path) ?? []), change])

  const rewrites: Rewrite[] = []
  let total = 0
  for (const changes of byPath.values()) {
    const file = await rewriteOf(workspace, changes)
    if (file.after === file.before) continue
    if ((total += file.before.length) > MAX_TOTAL_CHARS)
      throw new BridleError('TOO_MANY', 'These files are over 64 MiB together. Narrow the search.')
    await workspace.fs.writeText(file.target, file.after, { dryRun: true }).catch((error: unknown) => {
      if (!['EACCES', 'EPERM'].includes(codeOf(error) ?? '')) throw error
      throw new BridleError('FAILED', `${file.path} is read-only. Leave it out, and replace again.`)
    })
    rewrites.push(file)
  }
  if (rewrites.length === 0) return

  const files = rewrites.map(({ path, target, before, after }) => ({
    path,
    encoding: target.encoding,
    reversal: reversalOf(before, after),
  }))
  const replaced = { text: query.text, replacement: query.replacement ?? '', files }
  // First, so that a crash half-way can be undone too.
  remember(replaced)
  let written = 0
  await writeAll(ctx, workspace, rewrites, () => written++).catch((error: unknown) => {
    remember(written > 0 ? { ...replaced, files: files.slice(0, written) } : undefined)
    throw new BridleError('FAILED', `Only ${written} of ${files.length} files were changed. ${messageOf(error)}`)
  })
}

/** Later edits to other lines stay. A file whose replaced lines were edited is left as it is, and named. */
export async function undo(ctx: Context, workspace: Workspace, replaced: Replaced, remember: Remember): Promise<void> {
  const rewrites: Rewrite[] = []
  for (const { path, encoding, reversal } of replaced.files) {
    const file = await read(workspace, path, encoding).catch(() => undefined)
    const after = file && reverse(file.before, reversal)
    if (file && after !== undefined) rewrites.push({ ...file, after })
  }
  const left = new Map(replaced.files.map((file) => [file.path, file]))
  await writeAll(ctx, workspace, rewrites, ({ path }) => left.delete(path)).finally(() =>
    remember(left.size > 0 ? { ...replaced, files: [...left.values()] } : undefined),
  )
  if (left.size === 0) return
  const paths = [...left.keys()].join(', ')
  throw new BridleError(
    'FS_STALE',
    `These were edited at the replaced lines since, and were left as they are: ${paths}`,
  )
}
