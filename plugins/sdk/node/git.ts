import { text } from 'node:stream/consumers'
import { stripVTControlCharacters } from 'node:util'
import { BridleError } from '../errors.ts'
import { MAX_COMPARED_BYTES } from '../shared/comparison.ts'
import type { SpawnOptions, Workspace } from '../workspace.ts'

// A submodule has a configuration of its own, so git must not look into its files.
const PLAIN_DIFF = ['--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty', '--submodule=short']

/** The commands that are known to run nothing else, given these flags. */
const SAFE_FLAGS = {
  'cat-file': ['-s'],
  config: ['--null', '--get-regexp'],
  'for-each-ref': [],
  'ls-files': [],
  'ls-remote': ['--get-url'],
  'rev-list': [],
  'rev-parse': [],
  status: ['--ignore-submodules=dirty'],
  diff: PLAIN_DIFF,
  'diff-tree': PLAIN_DIFF,
  log: PLAIN_DIFF,
  show: PLAIN_DIFF,
  worktree: ['list', '--porcelain'],
} satisfies Record<string, string[]>

const SAFE_SETTINGS: Setting[] = [
  ['core.fsmonitor', ''],
  ['core.hooksPath', '/dev/null'],
  ['core.quotePath', 'false'],
  ['color.ui', 'false'],
  ['status.submoduleSummary', 'false'],
  ['log.showSignature', 'false'],
  ['gpg.program', ''],
  ['gpg.ssh.program', ''],
  ['gpg.x509.program', ''],
]

/** Inherited from a hook or an alias, these would point git at another repository or override the settings above. */
const INHERITED = [
  'GIT_DIR',
  'GIT_WORK_TREE',
  'GIT_COMMON_DIR',
  'GIT_INDEX_FILE',
  'GIT_OBJECT_DIRECTORY',
  'GIT_ALTERNATE_OBJECT_DIRECTORIES',
  'GIT_NAMESPACE',
  'GIT_CONFIG',
  'GIT_CONFIG_PARAMETERS',
]

const MAX_COMPLAINT_CHARS = 4000
const PROGRESS = /^(remote: )?(\w+ (objects|deltas|files): +\d|Delta compression using|Total \d+ \(delta)/

type Setting = [key: string, value: string]
export type GitPlace = Pick<Workspace, 'root' | 'subprocess'>

interface GitOptions extends Omit<SpawnOptions, 'cwd'> {
  /** Hears each line of git's complaints and progress. */
  onProgress?(this: void, line: string): void
}

/** One version of a file in git's store. */
export interface GitVersion {
  mode: string
  hash: string
}

/** Takes the user, the password and any token out of each address in a text. */
export function withoutCredentials(shown: string): string {
  return shown
    .replaceAll(/(?<=\w:\/\/)(?:[^\s/:]{0,999}:(?!\d+\/)\S{0,999}|(?<!ssh:\/\/)[^\s/]{0,999})@/g, '')
    .replaceAll(/(?<=[?&]\w{0,20}(?:token|password|key)=)[^\s&'"]+/gi, '…')
}

/**
 * The output of a git command that reads the workspace's repository. It runs no program that the repository names
 * (fsmonitor, hooks, filters, diff drivers, signature checkers) and fetches nothing. Needs git 2.31. Throws GIT_FAILED.
 */
export async function readGit(
  place: GitPlace,
  command: keyof typeof SAFE_FLAGS,
  args: string[] = [],
  signal?: AbortSignal,
): Promise<string> {
  const keys = await run(place, ['config', '--list', '--name-only', '-z'], SAFE_SETTINGS, signal)
  const filters = keys.split('\0').filter((key) => /^filter\..*\.(clean|smudge|process|required)$/s.test(key))
  const settings = [...SAFE_SETTINGS, ...filters.map((key): Setting => [key, ''])]
  return run(place, [command, ...SAFE_FLAGS[command], ...args], settings, signal)
}

/** The bytes of a blob, under the same guarantees. */
export async function readGitBlob(place: GitPlace, hash: string): Promise<Buffer> {
  const env = guarded(SAFE_SETTINGS)
  return Buffer.from(await spawnGit(place, ['cat-file', 'blob', hash], { env, encoding: 'latin1' }), 'latin1')
}

/** The bytes of a version, or why it cannot be compared. */
export async function readGitVersion(
  place: GitPlace,
  version: GitVersion | undefined,
): Promise<Uint8Array | undefined | 'too-large' | 'special'> {
  if (!version) return undefined
  if (!version.mode.startsWith('100')) return 'special'
  const size = Number(await readGit(place, 'cat-file', [version.hash]))
  return size > MAX_COMPARED_BYTES ? 'too-large' : readGitBlob(place, version.hash)
}

/** Runs git as the user would, with the repository's hooks and filters. Only for what the user has just asked for. */
export function runGitForUser(
  place: GitPlace,
  args: string[],
  signal?: AbortSignal,
  options: Pick<GitOptions, 'env' | 'onProgress'> = {},
): Promise<string> {
  return spawnGit(place, args, { ...options, signal })
}

function run(place: GitPlace, args: string[], settings: Setting[], signal?: AbortSignal): Promise<string> {
  return spawnGit(place, args, { env: guarded(settings), signal }, ['-c', 'core.fsmonitor='])
}

function guarded(settings: Setting[]): Record<string, string> {
  const env: Record<string, string> = {
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_OPTIONAL_LOCKS: '0',
    // Unlike `-c`, these take a key with any character in it.
    GIT_CONFIG_COUNT: String(settings.length),
  }
  for (const [index, [key, value]] of settings.entries()) {
    env[`GIT_CONFIG_KEY_${index}`] = key
    env[`GIT_CONFIG_VALUE_${index}`] = value
  }
  return env
}

async function spawnGit(
  place: GitPlace,
  args: string[],
  { onProgress, ...options }: GitOptions,
  flags: string[] = [],
): Promise<string> {
  const env = { ...Object.fromEntries(INHERITED.map((name) => [name, undefined])), ...options.env }
  const git = await place.subprocess.spawn(['git', '--no-pager', ...flags, ...args], {
    ...options,
    cwd: place.root,
    env,
  })
  const [output, complaint, { code }] = await Promise.all([
    text(git.stdout),
    readComplaint(git.stderr, onProgress),
    git.exited,
  ])
  options.signal?.throwIfAborted()
  if (code === 0) return output
  const reason = code === 127 ? 'git was not found. Install it, or add it to PATH.' : complaint.trim() || output.trim()
  const plain = withoutCredentials(stripVTControlCharacters(reason)).slice(-MAX_COMPLAINT_CHARS)
  throw new BridleError('GIT_FAILED', `git ${args[0]} failed in ${place.root}: ${plain}`)
}

/** Without the lines of progress. Only whole lines are told, as half an address could hide that it has a password. */
async function readComplaint(stream: AsyncIterable<string>, onProgress: GitOptions['onProgress']): Promise<string> {
  if (!onProgress) return text(stream)
  const kept: string[] = []
  let rest = ''
  for await (const piece of stream) {
    const lines = piece.split(/\r\n?|\n/)
    lines[0] = rest + lines[0]
    rest = lines.pop()!
    for (const line of lines) if (!PROGRESS.test(line)) kept.push(line)
    const latest = lines.findLast((line) => line.trim())
    if (latest) onProgress(withoutCredentials(stripVTControlCharacters(latest)).trim())
  }
  return [...kept, rest].join('\n')
}
