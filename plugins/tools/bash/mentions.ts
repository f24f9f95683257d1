// The paths that a command names, and those that it complains of.
import type { Agent, ParsedCommand } from '#sdk'
import {
  foldersVisited,
  isKnownWord,
  isOptionWord,
  pathFrom,
  pathsWrittenBy,
  printsFiles,
  programOf,
} from '#sdk/shared'

const MAX_MENTIONS = 200

const READ_ONLY =
  /read-only file ?system|EROFS|os error 30\b|只读文件系统|唯讀檔案系統|resource busy|EBUSY|设备或资源忙/i
const REFUSED = /permission denied|not permitted|EACCES|EPERM|权限不够|不允许的操作/i
export const NOT_PERMITTED = /operation not permitted|\bEPERM\b/i
const MISSING = /no such file|not found|cannot find|ENOENT|does(n't| not) exist|nonexistent|没有那个文件/i
const CREATING = /mkdir|creat|writ|touch|\block|创建|写入/i
const REPLACING = /\block\b|renam|remov|unlink|删除|锁定/i
const MAKING_FOLDER = /mkdir|(create|make) ([\w-]+ ){0,4}dir|创建目录/i

const QUOTED = /['"‘“`]([^'"’”`]+)['"’”`]/g
const ABSOLUTE = /(?<=^|[\s=(:[,'"‘“`]|:\/\/)~?\/[^/\s'"’”`:,;()[\]][^\s'"’”`:,;()[\]]*/g
const BEFORE_COLON = /([^\s:'"‘“`]+)(?=: )/g
const LEAVES_FOLDER = /^[/~]|\.\./
/** Stands for a space in a path that is known to have one. */
const KEPT_SPACE = '\uE000'

const GIT_PRINTS = /^(log|show|diff|blame|grep)$/
const ONLY_SPEAKS = /^(echo|printf|true|false|exit|cd|test|\[|wc|tr)$/

const USES: Record<string, Mention['use']> = {
  mkdir: 'make-folder',
  rm: 'replace',
  rmdir: 'replace',
  unlink: 'replace',
  sed: 'replace',
  perl: 'replace',
}

export interface Site {
  agent: Agent
  cwd: string
  parsed: ParsedCommand
  command: string
}

export interface Mention {
  path: string
  /** `replace` is to remove it or put another in its place, and `redirect` to send output to it. */
  use: 'read' | 'write' | 'replace' | 'redirect' | 'make-folder' | 'git'
  /** It is among the command's words, and was not picked out of its output. */
  named?: boolean
  /** The system answered EPERM, which is all that Seatbelt says of a read and of a write. */
  mayBeRead?: boolean
}

/** Whether the output may be a file's text, such as an old log, in which a complaint says nothing of this run. */
export function outputIsQuoted({ commands }: ParsedCommand, failed: boolean): boolean {
  const prints = (words: string[]): boolean =>
    programOf(words) === 'git' ? GIT_PRINTS.test(words[1] ?? '') : printsFiles(words)
  const printsFile = (words: string[]): boolean =>
    prints(words) &&
    (words[0] === 'git' || words.slice(1).some((word) => !isOptionWord(word) && /\w\.\w|\//.test(word)))
  return (
    commands.every((words) => prints(words) || ONLY_SPEAKS.test(programOf(words))) ||
    (!failed && commands.some(printsFile))
  )
}

export function mentionsInWords(
  { cwd, command, parsed: { commands, reads, writes } }: Site,
  failed: boolean,
): Mention[] {
  const working = commands.filter((words) => !/^(echo|printf)$/.test(programOf(words)) && (failed || words[0] !== 'cd'))
  const looped = [...command.matchAll(/\bfor \w+ in ([^;\n]+)/g)].flatMap(([, list = '']) => list.split(/[\s"']+/))
  const operands = [...working.flatMap(withoutPattern), ...looped].map((word) =>
    withoutGlob(word.replace(/^--?[\w-]+=/, '')),
  )
  const runsCode = failed && working.some((words) => words.some((word) => /^-[ce]$/.test(word)))
  const inCode = runsCode ? [...command.matchAll(/(?=['"](~?\/[^'"]+)['"])/g)].map(([, path = '']) => path) : []
  const folders = foldersVisited(commands).map((folder) => pathFrom(cwd, folder))
  const place = (paths: string[], use: Mention['use']): Mention[] =>
    paths
      .filter((path) => path !== '' && path !== '/' && (failed || LEAVES_FOLDER.test(path)))
      .flatMap((path) => folders.map((folder) => pathFrom(folder, path)))
      .filter(isKnownWord)
      .slice(0, MAX_MENTIONS)
      .map((path) => ({ path, use, named: true }))
  return [
    ...place([...reads, ...operands, ...inCode], 'read'),
    ...place(writes, 'redirect'),
    ...commands.flatMap((words) => place(targetsOf(words), USES[programOf(words)] ?? 'write')),
    ...(commands.some((words) => programOf(words) === 'git') ? [{ path: cwd, use: 'git' } as const] : []),
  ]
}

/** The folder in which a pattern's matches lie. */
function withoutGlob(word: string): string {
  return word.replace(/[^/]*[*?[].*$/s, '')
}

/** What a search looks for, and a commit's message, are no paths. */
function withoutPattern(words: string[]): string[] {
  const searches = /^([ef]?grep|rg|sed|awk)$/.test(programOf(words))
  const pattern = searches ? words.findIndex((word, index) => index > 0 && !isOptionWord(word)) : -1
  return words.filter((_, index) => index !== pattern && !/^(-\w*m|--grep|-name|-path)$/.test(words[index - 1] ?? ''))
}

/** Without the operands that are only read, or are no paths at all. */
function targetsOf(words: string[]): string[] {
  const written = pathsWrittenBy(words)
  return /^(cp|install|rsync|scp)$/.test(programOf(words)) ? written.slice(0, 1) : written.slice(-1)
}

export function mentionsInOutput({ agent: { workspace }, cwd }: Site, lines: string[], failed: boolean): Mention[] {
  const spaced = [cwd, workspace.root, workspace.userHome].filter((path) => path.includes(' '))
  const joined = (line: string): string =>
    spaced.reduce((text, path) => text.replaceAll(path, () => path.replaceAll(' ', KEPT_SPACE)), line)
  return lines
    .flatMap((line) => mentionsInLine(joined(unescaped(line)), failed, workspace.platform === 'darwin'))
    .slice(-MAX_MENTIONS)
    .map(({ path, ...rest }) => ({
      path: pathFrom(cwd, path.replaceAll(KEPT_SPACE, ' ').replace(/(?<=\w)\.$/, '')),
      ...rest,
    }))
}

/** Outside a UTF-8 locale, GNU's tools print the bytes of a name as octal numbers. */
function unescaped(line: string): string {
  return line.replaceAll(/(\\[0-3][0-7]{2})+/g, (run) =>
    Buffer.from(
      run
        .split('\\')
        .slice(1)
        .map((byte) => Number.parseInt(byte, 8)),
    ).toString(),
  )
}

/** After a failure any path counts as one that it wanted to read, so the language does not matter for those. */
function mentionsInLine(line: string, failed: boolean, isSeatbelt: boolean): Mention[] {
  const wording = line.replaceAll(/\S*\/\S*/g, '')
  const [readOnly, refused, missing] = [READ_ONLY, REFUSED, MISSING].map((words) => words.test(wording))
  if (!failed && !readOnly && !refused && !missing) return []
  const quoted = [...line.matchAll(QUOTED)].map(([, text = '']) => text)
  const absolute = line.replaceAll(QUOTED, (text) => (/^.[/~]/.test(text) ? '' : text)).match(ABSOLUTE) ?? []
  const writes = readOnly || ((refused || missing) && CREATING.test(wording))
  if (!writes && !(isSeatbelt && NOT_PERMITTED.test(wording)))
    return [...quoted.filter((text) => LEAVES_FOLDER.test(text)), ...absolute].map((path) => ({
      path: withoutGlob(path) || path,
      use: 'read',
    }))

  // What stands first is who complains, as a script does with its own path.
  const culprit =
    quoted.findLast((text) => /[/.]/.test(text)) ??
    absolute.findLast((text) => !line.startsWith(text)) ??
    quoted.at(-1) ??
    [...line.matchAll(BEFORE_COLON)].at(-1)?.[1]
  const use = MAKING_FOLDER.test(wording) ? 'make-folder' : REPLACING.test(wording) ? 'replace' : 'write'
  return culprit ? [{ path: culprit, use, ...(!writes && use === 'write' && { mayBeRead: true }) }] : []
}
