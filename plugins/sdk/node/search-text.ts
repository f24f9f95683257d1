// Ripgrep by itself reads only UTF-8 and UTF-16, and passes over a file with a NUL in it.
import { codeOf } from '../errors.ts'
import type { Workspace } from '../workspace.ts'
import { ripgrep } from './ripgrep.ts'

const MAX_EXAMINED = 2000
const FILES_PER_RUN = 100
const NEVER_TEXT =
  'png,jpg,jpeg,gif,webp,ico,bmp,woff,woff2,ttf,otf,eot,zip,gz,xz,7z,jar,class,pyc,so,dll,exe,o,a,wasm,mp3,mp4,mov,wav'
/** The files that have a line which is not plain UTF-8. */
const LIST_UNUSUAL = ['--files-with-matches', '--text', '--invert-match', String.raw`--regexp=^[^\x00]*$`]

export interface TextSearch {
  /** What to look for, and how to print it. */
  flags: string[]
  /** Which files to look in. */
  filters?: string[]
  base: string
  /** A sticky pattern that cuts the output into records. */
  record: RegExp
  fileOf(record: string[]): string | undefined
  isWanted?(file: string): boolean
  /** It is not text, or is one too many to examine. */
  onSkipped(this: void, file: string): void
}

/** Ripgrep's records, with each file read in its own encoding. Pictures, fonts and archives are left out. */
export async function* searchText(
  search: TextSearch,
  workspace: Workspace,
  signal?: AbortSignal,
): AsyncIterable<string[]> {
  const { flags, filters = [], base, record } = search
  const where = [...filters, `--iglob=!*.{${NEVER_TEXT}}`, '--', base]
  const unusual = new Set<string>()
  for await (const [file = ''] of ripgrep([...LIST_UNUSUAL, ...where], /([^\0]*)\0/gy, workspace, signal))
    unusual.add(file)

  for await (const found of ripgrep([...flags, ...where], record, workspace, signal)) {
    if (!unusual.has(search.fileOf(found) ?? '')) yield found
  }
  const wanted = [...unusual].filter((file) => search.isWanted?.(file) ?? true).toSorted()
  for (const [encoding, files] of await byEncoding(wanted, search, workspace, signal)) {
    for (let start = 0; start < files.length; start += FILES_PER_RUN) {
      const some = files.slice(start, start + FILES_PER_RUN)
      yield* ripgrep([...flags, '--text', `--encoding=${encoding}`, '--', ...some], record, workspace, signal)
    }
  }
}

async function byEncoding(
  files: string[],
  { onSkipped }: TextSearch,
  { fs, root }: Workspace,
  signal?: AbortSignal,
): Promise<Map<string, string[]>> {
  const groups = new Map<string, string[]>()
  for (const [index, file] of files.entries()) {
    signal?.throwIfAborted()
    const examining =
      index < MAX_EXAMINED ? fs.resolve(file, { cwd: root }).then((target) => fs.encodingOf(target)) : undefined
    const encoding = await examining?.catch((error: unknown) => {
      if (codeOf(error) === 'LINK_LOST') throw error
    })
    if (!encoding) onSkipped(file)
    else if (groups.has(encoding)) groups.get(encoding)!.push(file)
    else groups.set(encoding, [file])
  }
  return groups
}
