import picomatch from 'picomatch'
import type { ParsedCommand, Shell, Workspace } from '#sdk'
import { isOnAnotherServer } from '#sdk/node'
import { foldersVisited, isOptionWord, pathFrom, pathsWrittenBy, programOf, UNKNOWN_TEXT } from '#sdk/shared'
import { firstOperandCandidates } from './name-patterns.ts'

/** What a call runs and touches. Paths are absolute, and come both as written and as they really are. */
export interface Reach {
  commands: string[][]
  reads: string[]
  writes: string[]
  hosts: string[]
}

const RUNS_ITS_ARGUMENTS =
  /^(env|sudo|doas|command|builtin|exec|time|timeout|nice|ionice|nohup|setsid|stdbuf|xargs|watch|busybox|npx|bunx|coproc|wsl|Start-Process)$/
const SHELL = /^(sh|bash|dash|zsh|ksh|fish|su)$/
/** Their arguments are text, or paths whose content stays unread. */
const READS_NOTHING = /^(echo|printf|touch|mkdir|rm|rmdir|Write-(Output|Host)|(New|Remove)-Item)$/
const MAX_NESTING = 8
/** No system opens a longer path, so such a word is text. */
const MAX_PATH_CHARS = 4096

/** As far as parsing can tell. What a program does once it runs is beyond it. */
export async function reachOf(command: string, cwd: string, workspace: Workspace): Promise<Reach> {
  const { commands, reads, writes } = await parseDeeply(command, workspace.shell, 0)
  const args = commands.flatMap((words) => (READS_NOTHING.test(programOf(words)) ? [] : words.slice(1)))
  const scripts = commands.flatMap(([first = '']) => (/[\\/]/.test(first) ? [first] : []))
  const folders = foldersVisited(commands)

  async function locate(words: string[]): Promise<string[]> {
    const short = words.filter(({ length }) => length <= MAX_PATH_CHARS)
    const paths = new Set(folders.flatMap((folder) => short.map((word) => pathFrom(folder, word))))
    return (await Promise.all([...paths].map((path) => pathsNamedBy(path, cwd, workspace)))).flat()
  }

  return {
    commands,
    reads: await locate([...reads, ...scripts, ...args.flatMap(pathsInArgument)]),
    writes: await locate([...writes, ...commands.flatMap(pathsWrittenBy)]),
    hosts: args.flatMap((word) => /^(?:\w+:\/\/\S+|[\w.-]+@[\w.-]+)/.exec(word) ?? []),
  }
}

/** Also finds the commands behind wrappers such as `sudo`, and in text given to `bash -c` or `eval`. */
async function parseDeeply(line: string, shell: Shell, depth: number): Promise<Omit<ParsedCommand, 'opaque'>> {
  if (depth > MAX_NESTING) return { commands: [[UNKNOWN_TEXT]], reads: [], writes: [] }
  const parsed = await shell.parse(line.replaceAll(UNKNOWN_TEXT, '${_}'))
  const commands = parsed.commands.flatMap((words) => unwrap(words, 0))
  const inner = await Promise.all(commands.flatMap(codeGivenTo).map((code) => parseDeeply(code, shell, depth + 1)))
  return {
    commands: [...commands, ...inner.flatMap((each) => each.commands)],
    reads: [parsed, ...inner].flatMap((each) => each.reads),
    writes: [parsed, ...inner].flatMap((each) => each.writes),
  }
}

function unwrap(words: string[], depth: number): string[][] {
  if (depth > MAX_NESTING) return [[UNKNOWN_TEXT]]
  return [words, ...wrappedBy(words).flatMap((inner) => unwrap(inner, depth + 1))]
}

function wrappedBy(words: string[]): string[][] {
  const program = programOf(words)
  if (program === 'find')
    return words.flatMap((word, index) => (/^-(exec|ok)(dir)?$/.test(word) ? [words.slice(index + 1)] : []))
  if (!RUNS_ITS_ARGUMENTS.test(program) || (program === 'command' && /^-v$/i.test(words[1] ?? ''))) return []
  const args = words.slice(1)
  // Assignments and durations come before the program, as options do.
  const masked = args.map((word) => (/^(\w+=|[\d.]+[smhd]?$|-$)/.test(word) ? '--' : word))
  const starts = firstOperandCandidates(masked)
  const last = starts.findIndex((index) => masked[index - 1] === '--')
  const fromInput = program === 'xargs' ? [UNKNOWN_TEXT] : []
  return starts.slice(0, last < 0 ? undefined : last + 1).map((index) => [...args.slice(index), ...fromInput])
}

function codeGivenTo(words: string[]): string[] {
  const program = programOf(words)
  const args = words.slice(1)
  const operands = args.filter((word) => !isOptionWord(word))
  if (program === 'eval') return [args.join(' ')]
  if (program === 'Invoke-Expression') return [operands.join(' ')]
  if (/^(cmd|pwsh|powershell)$/i.test(program)) return codeGivenToWindowsShell(args)
  if (program === 'trap' || program === 'watch') return operands.slice(0, 1)
  if (program === 'alias') return operands.map((word) => word.replace(/^[^=]*=/, ''))
  if (program === 'env') return args.filter((_, index) => args[index - 1] === '-S')
  if (!SHELL.test(program) || args.includes('--version')) return []
  const flag = args.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word))
  if (flag >= 0)
    return args
      .slice(flag + 1)
      .filter((word) => !isOptionWord(word))
      .slice(0, 1)
  // Without a script, a shell runs whatever arrives on its input.
  return operands.length === 0 || operands[0] === '-' || operands[0] === UNKNOWN_TEXT || args.includes('-s')
    ? [UNKNOWN_TEXT]
    : []
}

function codeGivenToWindowsShell(args: string[]): string[] {
  if (args.some((word) => /^[-/](e|ec|en\w*)$/i.test(word))) return [UNKNOWN_TEXT]
  const flag = args.findIndex((word) => /^([-/]c(o\w*)?|\/k)$/i.test(word))
  const code = flag < 0 ? args.filter((word) => !isOptionWord(word)) : args.slice(flag + 1)
  return [code.length > 0 && code[0] !== '-' ? code.join(' ') : UNKNOWN_TEXT].filter(() => !/^-+v/i.test(args[0] ?? ''))
}

/** A path may be the whole word, or end it, as in `--file=a`, `if=a`, `@a` and `HEAD:a`. */
function pathsInArgument(word: string): string[] {
  const suffix = /[=@:]([^=@:]+)$/.exec(word)?.slice(1) ?? []
  return isOptionWord(word) ? suffix : [word, ...suffix]
}

/** A pattern in the last part of a path names what it matches now. A word that cannot be a path names nothing. */
async function pathsNamedBy(typed: string, cwd: string, { fs, platform }: Workspace): Promise<string[]> {
  const path = platform === 'win32' ? typed.replaceAll('\\', '/') : typed

  async function spellings(name: string): Promise<string[]> {
    const target = await fs.resolve(name.replaceAll(UNKNOWN_TEXT, '…'), { cwd }).catch(() => undefined)
    return target ? [target.requestedPath, target.targetKey] : []
  }

  const [, folder, glob] = /^(.*\/)([^/]*[*?[][^/]*)$/.exec(path.length < 1000 ? path : '') ?? []
  if (!folder || !glob || isOnAnotherServer(path, cwd)) return spellings(path)
  const entries = await fs
    .resolve(folder, { cwd })
    .then((target) => fs.listDir(target))
    .catch(() => [])
  const matches = picomatch(glob, { dot: platform === 'win32', nocase: platform === 'win32' })
  const matched = entries.filter(({ name }) => matches(name)).map(({ name }) => folder + name)
  return (await Promise.all([path, ...matched].map(spellings))).flat()
}
