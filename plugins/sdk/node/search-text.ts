// Ripgrep by itself reads only UTF-8 and UTF-16, and passes over a file with a NUL in it.
import { codeOf } from '../errors.ts'
import type { Workspace } from '../workspace.ts'
import { COMMON_ENCODINGS, isTooLittleToTell } from './files/encoding.ts'
import { FILE_NAME, FILES_PER_RUN, ripgrep } from './ripgrep.ts'
import { candidatesFor, type Sought } from './search-candidates.ts'
import { type DocumentReading, searchDocument } from './search-document.ts'

const MAX_EXAMINED = 2000
const NEVER_TEXT =
  'png,jpg,jpeg,gif,webp,ico,bmp,woff,woff2,ttf,otf,eot,zip,gz,xz,7z,jar,class,pyc,so,dll,exe,o,a,wasm,mp3,mp4,mov,wav'
/** The files that have a line which is not plain UTF-8. */
const LIST_UNUSUAL = ['--files-with-matches', '--text', '--invert-match', String.raw`--regexp=^[^\x00]*$`]
const LIST_NOT_UTF8 = ['--files-with-matches', '--text', '--invert-match', '--regexp=^.*$']
const RECORD = /([^\0]*)\0([^\n]*)\n/gy

interface TextSearch extends Sought {
  /** What to print, and what else narrows a match. */
  flags: string[]
  /** Which files to look in. */
  filters?: string[]
  base: string
  isWanted(this: void, file: string): boolean
  /** They come last, as they are slow. `onStart` is called before the first. */
  inDocuments?: DocumentReading & { atMost?: number; onStart?(): void }
  /** It is not text, is one too many to examine, or was searched only in part. */
  onSkipped(this: void, file: string): void
}

export interface FoundText {
  file: string
  /** What ripgrep prints after the file's name. */
  row: string
  /** In a document: the place of the line. */
  place?: string
  /** The text is there only in this encoding, which is not the one that was guessed. */
  readAs?: string
}

/** Reads each file in its own encoding. Pictures, fonts and archives are left out. */
export async function* searchText(
  search: TextSearch,
  workspace: Workspace,
  signal?: AbortSignal,
): AsyncIterable<FoundText> {
  const { filters = [], base, isWanted, inDocuments, onSkipped } = search
  const flags = flagsOf(search)
  const everywhere = [...filters, `--iglob=!*.{${NEVER_TEXT}}`, '--', base]
  const candidates = await candidatesFor(search, everywhere, isWanted, workspace, signal)
  if (candidates?.length === 0) return
  const where = candidates ? [...filters, '--', ...candidates] : everywhere
  const listing = listUnusual(where, workspace, signal)
  // If the search fails, that is what is reported.
  listing.catch(() => undefined)

  for await (const [head = '', row = ''] of ripgrep([...flags, ...where], RECORD, workspace, signal)) {
    // A notice about a binary file has no NUL, so it arrives in front of the next path.
    const file = head.slice(head.lastIndexOf(`\n${base}`) + 1)
    if (!(await listing).has(file)) yield { file, row }
  }

  const wanted = [...(await listing)].filter(isWanted).toSorted()
  const isDocument = (file: string): boolean =>
    !['text', 'csv'].includes(inDocuments?.documents.formatOf(file) ?? 'text')
  const texts = wanted.filter((file) => !isDocument(file))
  yield* searchEncoded(await byEncoding(texts, search, workspace, signal), search, workspace, signal)

  for (const [index, file] of wanted.filter(isDocument).entries()) {
    if (index === 0) inDocuments!.onStart?.()
    const found =
      index < (inDocuments!.atMost ?? Infinity)
        ? await searchDocument(inDocuments!, file, flags, workspace, signal).catch(() => signal?.throwIfAborted())
        : undefined
    if (!found?.whole) onSkipped(file)
    for (const row of found?.rows ?? []) yield { file, row, place: found!.places[Number.parseInt(row) - 1] }
  }
}

function flagsOf({ flags, pattern, isLiteral, ignoresCase }: TextSearch): string[] {
  const how = [...(isLiteral ? ['--fixed-strings'] : []), ...(ignoresCase ? ['--ignore-case'] : [])]
  return ['--with-filename', ...flags, ...how, `--regexp=${pattern}`]
}

async function listUnusual(where: string[], workspace: Workspace, signal?: AbortSignal): Promise<Set<string>> {
  const files = new Set<string>()
  for await (const [file = ''] of ripgrep([...LIST_UNUSUAL, ...where], FILE_NAME, workspace, signal)) files.add(file)
  return files
}

/** Where a guess may be wrong and finds nothing, the other encodings are tried. They all read ASCII alike. */
async function* searchEncoded(
  groups: Map<string, string[]>,
  search: TextSearch,
  workspace: Workspace,
  signal?: AbortSignal,
): AsyncIterable<FoundText> {
  const { pattern, filters = [], onSkipped } = search
  const { fs, root } = workspace
  const matched = new Set<string>()
  async function* read(files: string[], encoding: string, readAs?: string): AsyncIterable<FoundText> {
    for (let start = 0; start < files.length; start += FILES_PER_RUN) {
      const some = files.slice(start, start + FILES_PER_RUN)
      const args = [...flagsOf(search), ...filters, '--text', `--encoding=${encoding}`, '--', ...some]
      for await (const [file = '', row = ''] of ripgrep(args, RECORD, workspace, signal)) {
        matched.add(file)
        yield { file, row, readAs }
      }
    }
  }

  for (const [encoding, files] of groups) yield* read(files, encoding)
  if (!/\P{ASCII}/u.test(pattern)) return

  // A log that several programs write may be UTF-8 but for some lines. A second search would repeat what was found.
  const doubtful: string[] = []
  const utf8 = groups.get('UTF-8') ?? []
  for (let start = 0; start < utf8.length; start += FILES_PER_RUN) {
    const args = [...LIST_NOT_UTF8, '--', ...utf8.slice(start, start + FILES_PER_RUN)]
    for await (const [file = ''] of ripgrep(args, FILE_NAME, workspace, signal)) {
      if (matched.has(file)) onSkipped(file)
      else doubtful.push(file)
    }
  }
  for (const file of [...groups].flatMap(([encoding, files]) => (encoding.startsWith('UTF') ? [] : files))) {
    if (matched.has(file)) continue
    const bytes = await fs.readBytes(await fs.resolve(file, { cwd: root }), signal).catch(() => undefined)
    if (!bytes || isTooLittleToTell(bytes)) doubtful.push(file)
  }
  for (const encoding of COMMON_ENCODINGS) {
    const left = doubtful.filter((file) => !matched.has(file))
    yield* read(left, encoding, encoding)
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
