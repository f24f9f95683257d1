// What the text of a command says of the files that it changes, and of when it gets to them.
import { basename, isAbsolute } from 'node:path'
import type { ParsedCommand, Workspace } from '#sdk'
import { relative } from '#sdk/node/paths'
import { literalPattern, pathsWrittenBy, UNKNOWN_TEXT } from '#sdk/shared'

type Matcher = (path: string) => boolean

/** One part of a command that writes into files which it names. */
export interface Filler {
  names: Matcher
  /** Its whole command is made of Git and of programs such as `sed` and `mv`. */
  isPlain: boolean
  /** Something that takes time runs before it, or is what writes. */
  followsSlow: boolean
  precedesSlow: boolean
}

export interface CommandReading {
  writesNothing: boolean
  sleeps: boolean
  /** A program runs that may write anywhere. */
  runsUnknown: boolean
  /** One runs before the first `sleep`, or after the last. */
  startsUnknown: boolean
  endsUnknown: boolean
  changesRepository: boolean
  checksOut: boolean
  /** Git throws uncommitted work away after something that takes time. */
  discardsLate: boolean
  formats: boolean
  fillers: Filler[]
  /** It is removed, moved or given another mode by name. */
  isArranged: Matcher
}

const words = (text: string): Set<string> => new Set(text.split(' '))
const WRITES_NOTHING = words(
  'sleep wait true false : [ [[ test echo printf cat ls pwd cd head tail wc grep cut tr date diff cmp stat which seq',
)
const ARRANGES_FILES = words('rm rmdir unlink ln mkdir chmod')
const COPIES = words('cp mv install')
const FILLS_FILES = words('touch tee sed truncate shred dd')
const FORMATS = /--write|--in-place|\b(fix(?![-.])|format|\w*fmt|black|prettier|lint)\b/
const GIT_READS = words('status log diff show blame grep ls-files rev-parse describe')
const GIT_DISCARDS = words('checkout switch restore reset clean stash')
const GIT_KEEPS_FILES = words(
  'add commit branch tag fetch push gc prune repack pack-refs reflog update-ref config init',
)

/** For a cmdlet, the program that does the same to files. */
const COUNTERPARTS: [RegExp, string][] = [
  [/^Start-Sleep$/, 'sleep'],
  [/^(Set|Push)-Location$/, 'cd'],
  [/^Remove-Item$/, 'rm'],
  [/^(Move|Rename)-Item$/, 'mv'],
  [/^((Set|Add|Clear)-Content|(Copy|New)-Item|Out-File|Tee-Object|Export-Csv)$/, 'tee'],
  [/^(Write-(Output|Host)|Get-(Content|ChildItem|Item|Location)|Select-(String|Object)|Test-Path|Out-Null)$/, 'true'],
]

function asProgram(command: string[]): string[] {
  const program = COUNTERPARTS.find(([cmdlet]) => cmdlet.test(command[0] ?? ''))?.[1]
  return program ? [program, ...pathsWrittenBy(command)] : command
}

const isUnknown = (program: string): boolean =>
  program !== 'git' && ![WRITES_NOTHING, ARRANGES_FILES, COPIES, FILLS_FILES].some((kind) => kind.has(program))
const mayLinger = (program: string): boolean => ['sleep', 'wait'].includes(program) || isUnknown(program)
const isSlow = (program: string): boolean => program === 'git' || mayLinger(program)
const editsInPlace = (args: string[]): boolean => args.some((word) => /^(-[a-zE0]*i|--in-place)/.test(word))
/** `perl -pi` does the work of `sed -i`. */
const programsOf = (simple: string[][]): string[] =>
  simple.map(([program = '', ...args]) => (program === 'perl' && editsInPlace(args) ? 'sed' : program))

/** Without `commands`, it is a tool that does not say what it runs. */
export async function readCommands(
  { shell, root }: Workspace,
  commands: string[] | undefined,
  startsInRoot: boolean,
): Promise<CommandReading> {
  const unknown: ParsedCommand = { commands: [[UNKNOWN_TEXT]], reads: [], writes: [], opaque: true }
  const parse = async (text: string): Promise<ParsedCommand & { text: string }> => {
    const found = await shell.parse(text).catch(() => unknown)
    return { ...found, text, commands: found.commands.map(asProgram) }
  }
  const parsed = commands ? await Promise.all(commands.map(parse)) : [{ text: '', ...unknown }]
  const simple = parsed.flatMap((each) => each.commands)
  const programs = programsOf(simple)
  const isAnchored = startsInRoot && !programs.includes('cd')
  const matcherOf = (names: string[]): Matcher => {
    const patterns = names.map((name) => patternOf(name, root, isAnchored))
    return (path) => patterns.some((pattern) => pattern.test(`/${relative(root, path).replaceAll('\\', '/')}/`))
  }
  const arranged = simple.flatMap(([program = '', ...args]) =>
    ARRANGES_FILES.has(program) || program === 'mv' ? args : [],
  )
  const gitWrites = simple
    .flatMap(([program, ...args]) => (program === 'git' ? [verbOf(args)] : []))
    .filter((verb) => !GIT_READS.has(verb))
  const timed = programs.filter((program) => program === 'sleep' || isUnknown(program))

  return {
    writesNothing:
      parsed.every(({ opaque, writes }) => !opaque && writes.length === 0) &&
      programs.every((program) => WRITES_NOTHING.has(program)),
    sleeps: programs.includes('sleep'),
    runsUnknown: programs.some(isUnknown),
    startsUnknown: isUnknown(timed[0] ?? 'sleep'),
    endsUnknown: isUnknown(timed.at(-1) ?? 'sleep'),
    changesRepository: gitWrites.length > 0,
    checksOut: gitWrites.some((verb) => !GIT_KEEPS_FILES.has(verb)),
    discardsLate: simple.some(
      ([program, ...args], index) =>
        program === 'git' && GIT_DISCARDS.has(verbOf(args)) && programs.slice(0, index).some(mayLinger),
    ),
    formats: simple.some((each) => isUnknown(each[0] ?? '') && FORMATS.test(each.join(' '))),
    fillers: parsed.flatMap((each) => fillersOf(each, matcherOf)),
    isArranged: matcherOf(arranged.map((name) => `${name}/**`)),
  }
}

function fillersOf(
  { text, commands, writes }: ParsedCommand & { text: string },
  matcherOf: (names: string[]) => Matcher,
): Filler[] {
  const programs = programsOf(commands)
  const byArguments = commands
    .map((each, index) => ({ names: filesFilledBy(each), index }))
    .filter(({ names }) => names.length > 0)
    .map(({ names, index }) => ({
      names: matcherOf(names),
      followsSlow: programs.slice(0, index).some(isSlow),
      precedesSlow: programs.slice(index + 1).some(isSlow),
    }))
  // The parser does not say where a redirection stands, so it is looked for in the text.
  const slow = programs.filter(isSlow)
  const mentionsSlow = (part: string): boolean =>
    slow.some((program) =>
      new RegExp(`(^|[\\s;&|(\`]|Start-)${literalPattern(program)}($|[\\s;&|)\`])`, 'i').test(part),
    )
  const byRedirection = [...new Set(writes)].map((name) => {
    const last = [...text.matchAll(new RegExp(`>\\|?\\s*["']?${literalPattern(name)}`, 'g'))].at(-1)
    return {
      names: matcherOf([name]),
      followsSlow: last ? mentionsSlow(text.slice(0, last.index)) : slow.length > 0,
      precedesSlow: last ? mentionsSlow(text.slice(last.index)) : slow.length > 0,
    }
  })
  return [...byArguments, ...byRedirection].map((filler) => ({ ...filler, isPlain: !programs.some(mayLinger) }))
}

/** The files into which one simple command writes, as globs. */
function filesFilledBy([program = '', ...args]: string[]): string[] {
  const names = args.filter((word) => !word.startsWith('-'))
  if (COPIES.has(program)) {
    const to = names.pop() ?? ''
    return [to, ...names.map((from) => `${to}/${basename(from)}/**`)]
  }
  if (program === 'dd') return names.flatMap((word) => /^of=(.+)/.exec(word)?.[1] ?? [])
  if (program === 'sed' || program === 'perl') return editsInPlace(args) ? names : []
  return FILLS_FILES.has(program) ? names : []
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
