// What is staged, as the model may see it.
import { BridleError, type Context, isSecretFile, type Workspace } from '#sdk'
import { readGit, withoutCredentials } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { clip } from '#sdk/shared'

interface Staged {
  text: string
  mask(this: void, text: string): string
  withheld: number
  cut: boolean
}

interface StagedFile {
  /** From the repository's top. A renamed file has two. */
  names: string[]
  /** Such as `+3 -1`. */
  summary: string
  lines: number
}

const DIFF = ['--cached', '--no-relative', '--find-renames', '--no-color']
/** The names must fit on a command line of Windows. */
const MAX_NAME_CHARS = 16_000
const MAX_FILES = 100
/** A file with more changed lines, such as a lock file, is only named. */
const MAX_LINES = 5000

export async function readStaged(
  ctx: Context,
  workspace: Workspace,
  room: number,
  signal: AbortSignal,
): Promise<Staged> {
  const { policy } = ctx
  await policy.learn(workspace)
  const fault = policy.fault()
  if (fault) throw new BridleError('POLICY', fault)
  const [top, counts] = await Promise.all([
    readGit(workspace, 'rev-parse', ['--show-toplevel'], signal),
    readGit(workspace, 'diff', [...DIFF, '--numstat', '-z'], signal),
  ])
  const all = parseCounts(counts)
  if (all.length === 0) throw new BridleError('NO_CHANGES', 'Stage the files to commit first.')
  const denied = policy.readDenials(workspace)
  const allowed = all.filter(({ names }) => !names.some((name) => denied(join(top.slice(0, -1), name))))
  const isSecret = ({ names }: StagedFile): boolean => names.some(isSecretFile)
  const open = allowed.filter((file) => !isSecret(file))
  if (open.length === 0)
    throw new BridleError('POLICY', 'Every staged file holds secrets or is hidden by the policy. Nothing was sent.')

  // Where a file gave way to a folder, its name would also select what is in the folder.
  const folders = new Set(all.flatMap(({ names }) => names.flatMap(foldersOf)))
  const shown = fitting(open.filter(({ names }) => !names.some((name) => folders.has(name))))
  const [patch, secretPatch] = await Promise.all(
    [shown, fitting(allowed.filter(isSecret))].map((files) => patchOf(workspace, files, signal)),
  )
  // A value from a secret file may turn up in another, so those are read too, and never sent.
  const known = await ctx.get('secrets')?.maskForPatch(workspace, `${secretPatch}${patch}`)
  const mask = (text: string): string => known?.apply(text) ?? text
  const sections = withoutCredentials(mask(patch!)).split(/^(?=diff --git )/m)
  const share = fairShare(sections, (room * 3) / 4)
  const list = mask(open.map(({ names, summary }) => `${names.join(' -> ')} ${summary}`).join('\n'))
  const cut = shown.length < open.length || list.length > room / 4 || sections.some(({ length }) => length > share)
  const withheld = all.length - open.length
  const text = [
    `<staged_files>\n${clip(list, room / 4)}\n</staged_files>`,
    `<diff>\n${sections.map((section) => (section.length > share ? `${clip(section, share)}\n[cut]\n` : section)).join('')}</diff>`,
    cut && '[The changes are too large to show whole, so parts are left out.]',
    withheld > 0 && `[${withheld} more staged file(s) may not be shown to you.]`,
  ]
  return { text: text.filter(Boolean).join('\n'), mask, withheld, cut }
}

function parseCounts(listing: string): StagedFile[] {
  const files: StagedFile[] = []
  const records = listing.split('\0').slice(0, -1).values()
  for (const record of records) {
    const [, added, removed, name] = /^(\S+)\t(\S+)\t(.*)/s.exec(record)!
    const names = name ? [name] : [records.next().value!, records.next().value!]
    const binary = added === '-'
    files.push({
      names,
      summary: binary ? '(binary)' : `+${added} -${removed}`,
      lines: binary ? 0 : Number(added) + Number(removed),
    })
  }
  return files
}

function foldersOf(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index))
}

function fitting(files: StagedFile[]): StagedFile[] {
  let chars = 0
  return files
    .filter(({ lines }) => lines <= MAX_LINES)
    .slice(0, MAX_FILES)
    .filter(({ names }) => (chars += names.join().length) <= MAX_NAME_CHARS)
}

async function patchOf(workspace: Workspace, files: StagedFile[], signal: AbortSignal): Promise<string> {
  const paths = files.flatMap(({ names }) => names)
  if (paths.length === 0) return ''
  const specs = paths.map((path) => `:(top,literal)${path}`)
  return readGit(workspace, 'diff', [...DIFF, '--no-prefix', '--', ...specs], signal)
}

/** The most that one section may take for all to fit, so that short ones stay whole. */
function fairShare(sections: string[], room: number): number {
  const lengths = sections.map(({ length }) => length).toSorted((a, b) => a - b)
  let left = room
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index))
    if (length > share) return share
    left -= length
  }
  return Infinity
}
