import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import { BridleError, type Confinement } from '#sdk'
import { isWithin, realLocationOf } from '#sdk/node'
import { gitControlsIn, gitStoreOutside } from './git-controls.ts'

/** It holds for all that lies under the path, until a later rule says otherwise. */
export interface PathRule {
  path: string
  access: 'write' | 'read' | 'none'
}

export interface Layout {
  /** Outer folders first. */
  rules: PathRule[]
  /** What the process may not make or replace, although it can write the folder around it. */
  watched: string[]
}

export interface Places {
  bridleHome: string
  userHome: string
}

const MAX_RULES = 1000

const SECRETS = [
  ...`.ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .pypirc .pgpass .vault-token .password-store .pki
  .cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json .Xauthority
  .config/gcloud .config/gh .config/glab-cli .config/op .config/rclone .config/git/credentials
  .codex/auth.json .claude/.credentials.json .cache/huggingface/token .bash_history .zsh_history
  .local/share/keyrings .local/share/kwalletd .mozilla .config/google-chrome .config/chromium .config/microsoft-edge
  Library/Keychains Library/Cookies Library/Safari`.split(/\s+/),
  ...['Google/Chrome', 'Firefox', 'Microsoft Edge'].map((browser) => `Library/Application Support/${browser}`),
]

/** What runs later, outside the sandbox. It matters when the user's home folder is writable. */
const STARTUP_FILES =
  '.gitconfig .config/git .profile .bashrc .bash_profile .zshenv .zprofile .zshrc .config/fish .config/autostart .config/systemd Library/LaunchAgents'

export function layoutOf(confinement: Confinement, { bridleHome, userHome }: Places): Layout {
  const { level, writable, readable, readOnly, hidden, temp, background } = confinement
  const strict = level === 'strict'
  const stores = strict ? writable.flatMap(gitStoreOutside) : []
  const controls = (strict ? [...writable, ...stores].flatMap(gitControlsIn) : []).filter(
    (control) => !writable.some((path) => isWithin(control, path)),
  )
  const startup = strict ? STARTUP_FILES.split(' ').map((name) => join(userHome, name)) : []

  const given = (access: PathRule['access'], paths: string[]): PathRule[] =>
    paths.filter((path) => existsSync(path)).map((path) => ({ path: realLocationOf(path), access }))
  const openings = [...given('read', readable), ...given('write', [...writable, ...stores, temp])]
  const limits = [
    ...given('read', [...readOnly, ...controls, ...startup]),
    ...given('none', [...hidden, ...(strict ? [bridleHome, ...secretsIn(userHome)] : [])]),
  ]

  const seals = confinement.sealed ? given('none', placesOfData(userHome, openings)) : []
  limits.push(
    ...seals.filter(({ path }) => !isSystem(path) && !openings.some((opening) => isWithin(opening.path, path))),
  )

  const rules: PathRule[] = [{ path: sep, access: strict ? 'read' : 'write' }]
  for (const rule of [...openings, ...limits].toSorted((a, b) => a.path.length - b.path.length)) {
    const around = accessAt(rules, rule.path)
    const narrows = around === 'write' || (around === 'read' && rule.access === 'none')
    // A folder of its own inside a writable one would only make renames between the two fail.
    const opens = around !== 'write' || (!strict && rule.access === 'write')
    if (openings.includes(rule) ? opens : narrows) rules.push(rule)
    if (rules.length > MAX_RULES) {
      throw new BridleError(
        'SANDBOX_LIMIT',
        `The sandbox can protect ${MAX_RULES} paths, and more are denied here. In policy.yaml, deny their folders instead.`,
      )
    }
  }
  // Over the hours that a job may run, a new `.bridle` is more likely the user's work than the job's.
  const watched = [...controls, ...(background ? [] : readOnly)]
  return { rules, watched: watched.filter((path) => accessAt(rules, dirname(path)) === 'write') }
}

function isSystem(path: string): boolean {
  return (
    path === sep ||
    /^\/(bin|sbin|lib\w*|usr|etc|opt|nix|dev|proc|tmp|private|System|Library)(\/(s?bin|lib\w*|etc|tmp))?$/.test(path)
  )
}

/** Wherever a user's files may be. The temporary folder is private already, but for the folders on the way to a rule. */
function placesOfData(userHome: string, openings: PathRule[]): string[] {
  const inTemp = openings.flatMap(({ path }) => /^\/tmp\/[^/]+/.exec(path) ?? [])
  const onMac = ['/private/var/folders', '/System/Volumes/Data/Users']
  return [...readdirSync(sep).map((name) => sep + name), userHome, '/usr/src', ...inTemp, ...onMac]
}

function accessAt(rules: PathRule[], path: string): PathRule['access'] | undefined {
  return rules.findLast((rule) => isWithin(rule.path, path))?.access
}

/** The folders whose renaming would carry a protected path away from its rule. */
export function foldersToPin(rules: PathRule[]): string[] {
  const pins = new Set<string>()
  for (const [index, { path, access }] of rules.entries()) {
    const around = rules.slice(1, index).findLast((rule) => isWithin(rule.path, path))
    if (access === 'write' || around?.access !== 'write') continue
    for (let folder = dirname(path); folder.length > around.path.length; folder = dirname(folder)) pins.add(folder)
  }
  return [...pins].toSorted((a, b) => b.length - a.length)
}

function secretsIn(userHome: string): string[] {
  // Most people's .npmrc only names a mirror, which installing needs.
  const npmrc = join(userHome, '.npmrc')
  return [...SECRETS.map((name) => join(userHome, name)), '/etc/shadow', ...(holdsToken(npmrc) ? [npmrc] : [])]
}

function holdsToken(file: string): boolean {
  try {
    return /_auth|_password|\/\/[^/\s]+@/i.test(readFileSync(file, 'utf8'))
  } catch {
    return false
  }
}
