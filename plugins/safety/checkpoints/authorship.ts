// No file system says who wrote a file. This weighs what can be known: what ran, what it names, and for how long.
import { basename, isAbsolute, join, relative } from 'node:path'
import { type ParsedCommand, UNKNOWN_TEXT, type Workspace } from '#sdk'
import { isWithin, readGit } from '#sdk/node'
import { blobOf, type Difference } from './states.ts'

/** `unsure` is probably the call's, `contested` may well be someone else's, and `other` cannot be the call's. */
export type Author = 'own' | 'unsure' | 'contested' | 'other'

export interface Evidence {
  /** Absent for a tool that does not say what it runs. */
  commands?: string[]
  startsInRoot: boolean
  durationMs: number
  /** No call ran, only background jobs. */
  isBetweenCalls: boolean
  differences: Difference[]
  isInRepository(path: string): boolean
  isOpenInEditor(path: string): boolean
}

/** In less than this, a save from elsewhere is unlikely. */
const BRIEF_MS = 2000
const GIT_TIMEOUT_MS = 5000
const words = (text: string): Set<string> => new Set(text.split(' '))
const WRITES_NOTHING = words(
  'sleep wait true false : [ [[ test echo printf cat ls pwd cd head tail wc grep cut tr date diff cmp stat which seq',
)
const ARRANGES_FILES = words('rm rmdir unlink ln mkdir chmod')
const COPIES = words('cp mv install')
const FILLS_FILES = words('touch tee sed truncate shred dd')
const GIT_READS = words('status log diff show blame grep ls-files rev-parse describe')
const GIT_KEEPS_FILES = words(
  'add commit branch tag fetch push gc prune repack pack-refs reflog update-ref config init',
)
const LOCK_FILE = /(\.lockb?|-lock\.(json|yaml)|^go\.sum)$/

export async function weighAuthors(
  workspace: Workspace,
  { commands, startsInRoot, durationMs, isBetweenCalls, differences, isInRepository, isOpenInEditor }: Evidence,
): Promise<(difference: Difference) => Author> {
  const { shell, root } = workspace
  const unknown: ParsedCommand = { commands: [[UNKNOWN_TEXT]], reads: [], writes: [], opaque: true }
  const parsed = commands
    ? await Promise.all(commands.map((command) => shell.parse(command).catch(() => unknown)))
    : [unknown]
  const simple = parsed.flatMap((each) => each.commands)
  const programs = simple.map(([program = '']) => program)
  const redirected = parsed.flatMap(({ writes }) => writes)
  const isPlain = parsed.every(({ opaque }) => !opaque)
  if (isPlain && redirected.length === 0 && programs.every((each) => WRITES_NOTHING.has(each))) return () => 'other'

  const gitVerbs = simple.flatMap(([program, ...args]) => (program === 'git' ? [verbOf(args)] : []))
  const gitWrites = gitVerbs.filter((verb) => !GIT_READS.has(verb))
  const isKnown = (program: string): boolean =>
    program === 'git' || [WRITES_NOTHING, ARRANGES_FILES, COPIES, FILLS_FILES].some((kind) => kind.has(program))
  const runsUnknown = !programs.every(isKnown)
  const isLong = isBetweenCalls || durationMs >= BRIEF_MS || programs.includes('sleep')
  const isAnchored = startsInRoot && !programs.includes('cd')
  const matcherOf = (names: string[]): ((path: string) => boolean) => {
    const patterns = names.map((name) => patternOf(name, root, isAnchored))
    return (path) => patterns.some((pattern) => pattern.test(`/${relative(root, path).replaceAll('\\', '/')}/`))
  }
  const isFilled = matcherOf([...redirected, ...simple.flatMap(filesFilledBy)])
  const isArranged = matcherOf(
    simple.flatMap(([program = '', ...args]) =>
      ARRANGES_FILES.has(program) || program === 'mv' ? args.map((word) => `${word}/**`) : [],
    ),
  )
  const removed = new Set(differences.flatMap(({ before, after }) => (after ? [] : [blobOf(before)])))
  const copies = differences.filter(({ path, before, after }) => !before && after?.kind === 'folder' && isFilled(path))
  const checksOut = gitWrites.some((verb) => !GIT_KEEPS_FILES.has(verb)) && !runsUnknown && !isLong
  const wroteFiles = differences.some(({ path, after }) => after?.kind === 'file' && !isInRepository(path))
  const checkedOut = new Set(checksOut && wroteFiles ? await filesAsInIndex(workspace) : [])

  return ({ path, before, after }) => {
    const isWritten = after?.kind === 'file' && after.blob !== blobOf(before) && !removed.has(after.blob)
    // Undoing a removal, a move or a change of mode takes nobody's words away.
    if (!isWritten && (!isBetweenCalls || isArranged(path))) return 'own'
    if (isOpenInEditor(path)) return 'contested'
    if (isFilled(path) || copies.some((folder) => isWithin(folder.path, path))) return 'own'
    if (runsUnknown && !isBetweenCalls && LOCK_FILE.test(basename(path))) return 'unsure'
    const byGit = gitWrites.some((verb) => isInRepository(path) || !GIT_KEEPS_FILES.has(verb))
    if (byGit && !runsUnknown) return !isLong && (isInRepository(path) || checkedOut.has(path)) ? 'own' : 'unsure'
    return isLong ? 'contested' : 'unsure'
  }
}

/** What Git checks out matches its index, and a save from elsewhere does not. */
async function filesAsInIndex(workspace: Workspace): Promise<string[]> {
  const args = ['-z', '-t', '--cached', '--modified']
  const listed = await readGit(workspace, 'ls-files', args, AbortSignal.timeout(GIT_TIMEOUT_MS)).catch(() => '')
  const entries = new Set(listed.split('\0'))
  return [...entries]
    .filter((entry) => entry.startsWith('H ') && !entries.has(`C ${entry.slice(2)}`))
    .map((entry) => join(workspace.root, entry.slice(2)))
}

/** The files into which one simple command writes, as globs. */
function filesFilledBy([program = '', ...args]: string[]): string[] {
  const names = args.filter((word) => !word.startsWith('-'))
  if (COPIES.has(program)) {
    const to = names.pop() ?? ''
    return [to, ...names.map((from) => `${to}/${basename(from)}/**`)]
  }
  if (program === 'dd') return names.flatMap((word) => /^of=(.+)/.exec(word)?.[1] ?? [])
  if (program === 'sed' || program === 'perl')
    return args.some((word) => /^(-[a-zE]*i|--in-place)/.test(word)) ? names : []
  return FILLS_FILES.has(program) ? names : []
}

/** The names by which Vim, Emacs and LibreOffice mark a file as open. */
export function editorMarksOf(name: string): string[] {
  return [`.${name}.swp`, `.#${name}`, `.~lock.${name}#`]
}

function verbOf(args: string[]): string {
  return args.find((word, index) => !word.startsWith('-') && !/^-[cC]$/.test(args[index - 1] ?? '')) ?? ''
}

/** Matches a path in the workspace, written between slashes. Unless it is anchored, a glob may start in any folder. */
function patternOf(glob: string, root: string, isAnchored: boolean): RegExp {
  const names = (isAbsolute(glob) ? relative(root, glob) : glob)
    .split(/[\\/]/)
    .filter((name) => !/^\.{0,2}$/.test(name))
  const parts = names.map((name) =>
    name === '**' ? '(.+/)?' : `${name.replaceAll(/[$()+.?[\]^{|}]/g, '\\$&').replaceAll(/\*+/g, '[^/]*')}/`,
  )
  return new RegExp(names.length > 0 ? `${isAnchored ? '^' : ''}/${parts.join('')}$` : '(?!)')
}
