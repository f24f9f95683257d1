import { text } from 'node:stream/consumers'
import { BridleError } from '../errors.ts'
import type { Workspace } from '../workspace.ts'

// A submodule has a configuration of its own, so git must not look into its files.
const PLAIN_DIFF = ['--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty', '--submodule=short']

/** The commands that are known to run nothing else, given these flags. */
const SAFE_FLAGS = {
  'ls-files': [],
  'rev-parse': [],
  status: ['--ignore-submodules=dirty'],
  diff: PLAIN_DIFF,
  log: PLAIN_DIFF,
  show: PLAIN_DIFF,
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

type Setting = [key: string, value: string]
type GitPlace = Pick<Workspace, 'root' | 'subprocess'>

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

async function run(place: GitPlace, args: string[], settings: Setting[], signal?: AbortSignal): Promise<string> {
  const env: Record<string, string | undefined> = {
    ...Object.fromEntries(INHERITED.map((name) => [name, undefined])),
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_OPTIONAL_LOCKS: '0',
    // Unlike `-c`, these take a key with any character in it.
    GIT_CONFIG_COUNT: String(settings.length),
  }
  for (const [index, [key, value]] of settings.entries()) {
    env[`GIT_CONFIG_KEY_${index}`] = key
    env[`GIT_CONFIG_VALUE_${index}`] = value
  }
  const argv = ['git', '--no-pager', '-c', 'core.fsmonitor=', ...args]
  const git = await place.subprocess.spawn(argv, { cwd: place.root, env, signal })
  const [output, complaint, { code }] = await Promise.all([text(git.stdout), text(git.stderr), git.exited])
  signal?.throwIfAborted()
  if (code !== 0) throw new BridleError('GIT_FAILED', `git ${args[0]} failed in ${place.root}: ${complaint.trim()}`)
  return output
}
