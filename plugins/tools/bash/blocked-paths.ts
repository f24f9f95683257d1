// The system tells only the program what it refused, and a file that is out of sight looks missing. So every path that
// the command names or prints is held against what the sandbox really showed it.
import { dirname, join } from 'node:path'
import {
  type Agent,
  type Confinement,
  foldersVisited,
  type FsStat,
  isKnownWord,
  pathFrom,
  pathsWrittenBy,
  programOf,
  type SandboxView,
} from '#sdk'
import { resolveFor } from '#sdk/call-target'
import { isWithin } from '#sdk/node'

const MAX_MENTIONS = 200

const READ_ONLY =
  /read-only file ?system|EROFS|os error 30\b|只读文件系统|唯讀檔案系統|resource busy|EBUSY|设备或资源忙/i
const REFUSED = /permission denied|not permitted|EACCES|EPERM|权限不够|不允许的操作/i
const MISSING = /no such file|not found|cannot find|ENOENT|does(n't| not) exist|nonexistent|没有那个文件/i
const CREATING = /mkdir|creat|writ|touch|\block|创建|写入/i
const MAKING_FOLDER = /mkdir|(create|make) (\w+ )?dir|创建目录/i
const COMPLAINT = /error|fail|cannot|can't|unable|错误|无法/i
const NEEDS_TOKEN = /\b(E40[13]|ENEEDAUTH)\b|FETCH_40[13]|401 (Unauthorized|Client Error|Error)|status code: 401/

const QUOTED = /['"‘“`]([^'"’”`]+)['"’”`]/g
const BEFORE_COLON = /(?:^|: )([^:'"‘“`]+)(?=: )/g
const ABSOLUTE = /(?<=^|[\s=(:[,]|:\/\/)~?\/[^/\s'"’”`:,;()[\]][^\s'"’”`:,;()[\]]*/g
const LEAVES_FOLDER = /^[/~]|\.\./

export interface Site {
  agent: Agent
  cwd: string
  command: string
}

export type BlockedPaths = Record<'read' | 'write' | 'sockets', string[]>

interface Evidence {
  lines: string[]
  failed: boolean
  /** The command's own words count too. */
  withWords: boolean
}

interface Mention {
  path: string
  /** `unknown`: the program failed over it, in words that say neither. */
  use: 'read' | 'write' | 'make-folder' | 'unknown' | 'git'
}

export async function blockedPaths(site: Site, confinement: Confinement, evidence: Evidence): Promise<BlockedPaths> {
  const { agent, cwd } = site
  const { lines, failed, withWords } = evidence
  const blocked: BlockedPaths = { read: [], write: [], sockets: [] }
  const named = withWords || failed ? await mentionsInWords(site, failed) : []
  const printed = lines.flatMap((line) => mentionsInLine(line, cwd, failed)).slice(-MAX_MENTIONS)
  const needsToken = failed && lines.some((line) => NEEDS_TOKEN.test(line))
  let viewing: Promise<SandboxView> | undefined
  const view = (): Promise<SandboxView> => (viewing ??= agent.workspace.sandbox!.viewOf(confinement))

  for (const mention of new Map([...named, ...printed].map((each) => [`${each.use} ${each.path}`, each])).values()) {
    const found = await judge(mention, site, confinement, view).catch(() => [])
    for (const [kind, path] of found) blocked[kind].push(path)
  }
  if (needsToken) blocked.read.push(...(await view()).redacted)
  return { ...blocked, read: blocked.read.filter((path) => !blocked.write.some((folder) => isWithin(folder, path))) }
}

async function mentionsInWords({ agent, cwd, command }: Site, failed: boolean): Promise<Mention[]> {
  const { commands, reads, writes } = await agent.workspace.shell.parse(command)
  const working = commands.filter((words) => failed || !/^(echo|printf|cd|pushd)$/.test(programOf(words)))
  const operands = working.flat().map((word) => word.replace(/^--?[\w-]+=/, '').replace(/[^/]*[*?[].*$/s, ''))
  const inCode = failed
    ? [...[...command.matchAll(QUOTED)].map(([, text = '']) => text), ...(command.match(ABSOLUTE) ?? [])]
    : []
  const folders = foldersVisited(commands).map((folder) => pathFrom(cwd, folder))
  const place = (paths: string[], use: Mention['use']): Mention[] =>
    paths
      .filter((path) => path !== '' && path !== '/' && (failed || LEAVES_FOLDER.test(path)))
      .flatMap((path) => folders.map((folder) => pathFrom(folder, path)))
      .filter(isKnownWord)
      .slice(0, MAX_MENTIONS)
      .map((path) => ({ path, use }))
  return [
    ...place([...reads, ...operands, ...inCode], 'read'),
    ...place(writes, 'write'),
    ...commands.flatMap((words) => place(targetsOf(words), words[0] === 'mkdir' ? 'make-folder' : 'write')),
    ...(commands.some((words) => programOf(words) === 'git') ? [{ path: cwd, use: 'git' } as const] : []),
  ]
}

/** Without the operands that are only read, or are no paths at all. */
function targetsOf(words: string[]): string[] {
  const written = pathsWrittenBy(words)
  return /^(cp|install|rsync|scp)$/.test(programOf(words)) ? written.slice(0, 1) : written.slice(-1)
}

function mentionsInLine(line: string, cwd: string, failed: boolean): Mention[] {
  const [readOnly, refused, missing] = [READ_ONLY, REFUSED, MISSING].map((words) => words.test(line))
  if (!failed && !readOnly && !refused && !missing && !COMPLAINT.test(line)) return []
  const wording = line.replaceAll(/\S*\/\S*/g, '')
  const creating = readOnly || ((refused || missing) && CREATING.test(wording))
  const writing = MAKING_FOLDER.test(wording) ? 'make-folder' : 'write'
  const use = creating ? writing : missing || !failed ? 'read' : 'unknown'

  const set = [...line.matchAll(QUOTED)].map(([, text = '']) => text)
  const beforeColon = [...line.matchAll(BEFORE_COLON)].map(([, text = '']) => text)
  const absolute = [...set, ...beforeColon, ...(line.match(ABSOLUTE) ?? [])].filter((text) => LEAVES_FOLDER.test(text))
  // "program: file: complaint". What stands first is who complains, as a script does with its own path.
  const culprit =
    set.at(-1) ?? (absolute.findLast((text) => !line.startsWith(text)) || beforeColon.at(-1)?.split(' ').at(-1))
  if (creating) return culprit ? [{ path: pathFrom(cwd, culprit), use }] : []
  return absolute.map((path) => ({ path: pathFrom(cwd, path.replace(/\.$/, '')), use }))
}

type Finding = [kind: keyof BlockedPaths, path: string]

async function judge(
  { path, use }: Mention,
  { agent }: Site,
  confinement: Confinement,
  view: () => Promise<SandboxView>,
): Promise<Finding[]> {
  const { fs, root, userHome } = agent.workspace
  const typeAt = async (at: string): Promise<FsStat['type'] | undefined> =>
    (await fs.stat(await fs.resolve(at, { cwd: root })))?.type
  if (use === 'git') return hiddenRepository(path, typeAt, confinement, view)
  if (/^\/(dev|proc)(\/|$)/.test(path)) return []

  const { targetKey, inside } = await resolveFor(agent, path)
  const writes = use === 'write' || use === 'make-folder'
  if (inside && !writes && confinement.hidden.length === 0) return []
  const type = await typeAt(targetKey)
  if (!type && !writes && (use === 'read' || !isWithin(userHome, targetKey))) return []

  const access = (await view()).accessAt(targetKey)
  if (access === 'write' || (access === 'read' && !writes)) return []
  if (type === 'other') return [['sockets', targetKey]]
  if (type && !writes) return [['read', targetKey]]
  // A new file needs its folder.
  const itself = type || use === 'make-folder' || confinement.readOnly.some((denied) => isWithin(denied, targetKey))
  return [['write', itself ? targetKey : dirname(targetKey)]]
}

/** The repository around a folder, where the workspace is only a part of it. */
async function hiddenRepository(
  folder: string,
  typeAt: (path: string) => Promise<FsStat['type'] | undefined>,
  confinement: Confinement,
  view: () => Promise<SandboxView>,
): Promise<Finding[]> {
  const store = join(folder, '.git')
  if (!(await typeAt(store)))
    return dirname(folder) === folder ? [] : hiddenRepository(dirname(folder), typeAt, confinement, view)
  if (confinement.readable.includes(folder) || (await view()).accessAt(folder) !== 'none') return []
  return [['read', folder], ...(confinement.writable.length > 0 ? [['write', store] satisfies Finding] : [])]
}
