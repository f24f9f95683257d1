// Keeps up with the files that hold secrets, where an agent can reach them.
import { join } from 'node:path'
import { type FsTarget, isSecretFile, type Workspace } from '#sdk'
import { ripgrep } from '#sdk/node'
import { KnownSecrets } from './mask.ts'
import { secretsInFile } from './values.ts'

const MAX_FILE_BYTES = 256 * 1024
const MAX_FILES = 500
const SEARCH_TIMEOUT_MS = 10_000
/** A folder that took longer is searched again without keeping the call waiting. */
const SLOW_MS = 1000
const OTHERS_CODE = 'node_modules .venv venv site-packages vendor target .cache .cargo .rustup .npm .m2 .gradle'.split(
  ' ',
)
/** Wider than `isSecretFile`, which then decides. */
const CANDIDATES =
  '*.env .env* .dev.vars id_* *.pem *.key *.ppk ?netrc .pgpass .pypirc *credentials* secret* service?account* client_secret* .npmrc .yarnrc.yml'
/** Settings, which are read unasked and may have a token among them. */
const MAY_HOLD_TOKENS = /(^|[\\/])(\.npmrc|\.yarnrc\.yml|hosts\.yml|\.docker[\\/]config\.json)$/
const IN_THE_HOME =
  `.npmrc .netrc .git-credentials .pypirc .aws/credentials .cargo/credentials.toml .config/gh/hosts.yml
  .docker/config.json .ssh/id_rsa .ssh/id_ecdsa .ssh/id_ed25519`.split(/\s+/)

export class SecretFiles {
  readonly known = new KnownSecrets()
  /** By real path: each file as it was last read. */
  private readonly files = new Map<string, { target: FsTarget; version?: string; holdsSecrets: boolean }>()
  private readonly slowFolders = new Set<string>()
  private rootVersion?: string

  constructor(private readonly workspace: Workspace) {}

  /** Looks through whole folders, and at the usual files of the user's home. */
  async search(folders: string[]): Promise<void> {
    const { userHome } = this.workspace
    const searches = folders.map(async (folder) => {
      const wasSlow = this.slowFolders.has(folder)
      const started = Date.now()
      const searching = this.pathsUnder(folder).then((paths) => this.learn(paths))
      if (!wasSlow) await searching
      if (Date.now() - started > SLOW_MS) this.slowFolders.add(folder)
    })
    await Promise.all([...searches, this.learn(IN_THE_HOME.map((name) => join(userHome, name)))])
  }

  /** Quick enough for every call: the files that are known, those at the workspace's top, and these. */
  async refresh(paths: string[] = []): Promise<void> {
    const [atTop] = await Promise.all([this.newAtTop(), ...[...this.files.keys()].map((path) => this.read(path))])
    await this.learn([...atTop, ...paths])
  }

  private async learn(paths: string[]): Promise<void> {
    const { fs, root } = this.workspace
    const wanted = paths.filter((path) => isSecretFile(path) || MAY_HOLD_TOKENS.test(path))
    const learning = wanted.map(async (path) => {
      const target = await fs.resolve(path, { cwd: root })
      if (!this.files.has(target.targetKey))
        this.files.set(target.targetKey, { target, holdsSecrets: isSecretFile(path) })
      await this.read(target.targetKey)
    })
    await Promise.allSettled(learning)
  }

  /** What Bridle cannot read, a tool cannot show. */
  private async read(path: string): Promise<void> {
    const { fs } = this.workspace
    const file = this.files.get(path)!
    const stat = await fs.stat(file.target).catch(() => undefined)
    if (stat?.type !== 'file' || stat.size > MAX_FILE_BYTES) return void this.files.delete(path)
    if (stat.version === file.version) return
    const text = await fs.readText(file.target).catch(() => '')
    for (const secret of secretsInFile(text, file.holdsSecrets)) this.known.add(secret)
    file.version = stat.version
  }

  private async newAtTop(): Promise<string[]> {
    const { fs, root } = this.workspace
    const top: FsTarget = { targetKey: root, requestedPath: root, displayPath: '.', inside: true }
    try {
      const version = (await fs.stat(top))?.version
      const names = version === this.rootVersion ? [] : (await fs.listDir(top)).map(({ name }) => join(root, name))
      this.rootVersion = version
      return names
    } catch {
      return []
    }
  }

  private async pathsUnder(folder: string): Promise<string[]> {
    const globs = [...CANDIDATES.split(' '), ...OTHERS_CODE.map((name) => `!${name}/`)].map((glob) => `--iglob=${glob}`)
    const args = ['--files', '--no-ignore', ...globs, '--glob=!.git', '--', folder]
    const paths: string[] = []
    try {
      for await (const [path = ''] of ripgrep(
        args,
        /([^\0]*)\0/gy,
        this.workspace,
        AbortSignal.timeout(SEARCH_TIMEOUT_MS),
      )) {
        if (isSecretFile(path) || MAY_HOLD_TOKENS.test(path)) paths.push(path)
        if (paths.length === MAX_FILES) break
      }
    } catch {
      // A folder too large to search in time: the files that were found count, and so does any that a call names.
    }
    return paths
  }
}
