// Keeps up with the files that hold secrets, where an agent can reach them.
import { join } from 'node:path'
import { type FsTarget, isSecretFile, type Store, type Workspace } from '#sdk'
import { ripgrep } from '#sdk/node'
import { History } from './history.ts'
import { KnownSecrets } from './mask.ts'
import { mayHoldSecrets, secretsInFile } from './values.ts'

/** Terraform's state can have megabytes. */
const MAX_FILE_BYTES = 16 * 1024 * 1024
const MAX_COPY_BYTES = 256 * 1024
const FILES_AT_ONCE = 50
const SEARCH_TIMEOUT_MS = 10_000
/** A folder that took longer is searched again without keeping the call waiting. */
const SLOW_MS = 1000
const OTHERS_CODE = 'node_modules .venv venv site-packages vendor target .cache .cargo .rustup .npm .m2 .gradle'.split(
  ' ',
)
/** Wider than `isSecretFile`, which then decides. */
const CANDIDATES =
  '*.env .env* .dev.vars id_* *.pem *.key *.ppk ?netrc .pgpass .pypirc *credentials* secret* service?account* client_secret* .npmrc .yarnrc.yml *.tfvars *.tfstate'.split(
    ' ',
  )
const IN_THE_HOME =
  `.npmrc .netrc .git-credentials .pypirc .aws/credentials .cargo/credentials.toml .config/gh/hosts.yml
  .docker/config.json .ssh/id_rsa .ssh/id_ecdsa .ssh/id_ed25519`.split(/\s+/)

const IN_REPOSITORY = /[\\/]\.git[\\/]/

const at = (path: string): FsTarget => ({ targetKey: path, requestedPath: path, displayPath: path, inside: true })

export class SecretFiles {
  readonly known = new KnownSecrets()
  /** By real path: each file as it was last read. */
  private readonly files = new Map<string, { target: FsTarget; version?: string; holdsSecrets: boolean }>()
  private readonly slowFolders = new Set<string>()
  private rootVersion?: string
  private foundAny = false
  private readonly history: History

  /** `copies` has, for each workspace, the paths of other files into which a call put a secret. It holds no value. */
  constructor(
    private readonly workspace: Workspace,
    private readonly copies: Store<string[]>,
  ) {
    this.history = new History(workspace, CANDIDATES)
  }

  /** Looks through whole folders, and at the usual files of the user's home. */
  async search(folders: string[]): Promise<void> {
    const { root, userHome } = this.workspace
    const searches = folders.map(async (folder) => {
      const wasSlow = this.slowFolders.has(folder)
      const started = Date.now()
      const searching = this.pathsUnder(folder).then((paths) => this.learn(paths))
      if (!wasSlow) await searching
      if (Date.now() - started > SLOW_MS) this.slowFolders.add(folder)
    })
    const usual = [join(root, '.git', 'config'), ...IN_THE_HOME.map((name) => join(userHome, name))]
    await Promise.all([...searches, this.learn(usual)])
  }

  /** Those that an earlier run found, or that came with a folder that moved. */
  recallCopies(): void {
    for (const path of this.copies.get(this.workspace.address) ?? [])
      if (!this.files.has(path)) this.files.set(path, { target: at(path), holdsSecrets: true })
  }

  /** Quick enough for every call: the files that are known, those at the workspace's top, and these. */
  async refresh(paths: string[] = []): Promise<void> {
    const [atTop] = await Promise.all([this.newAtTop(), ...[...this.files.keys()].map((path) => this.read(path))])
    await this.learn([...atTop, ...paths])
  }

  async searchHistory(reach: 'last-commit' | 'any-commit', signal: AbortSignal): Promise<void> {
    const searches = [
      this.history.inLastCommit(),
      ...(reach === 'any-commit' ? [this.history.inNewCommits(signal)] : []),
    ]
    for (const search of await Promise.allSettled(searches))
      if (search.status === 'fulfilled') for (const secret of search.value) this.known.add(secret)
  }

  /** After `mv .env env.bak`, the new file is the only place to learn the values from at the next start. */
  async followCopies(changed: string[]): Promise<void> {
    if (!this.foundAny) return
    const { address, fs } = this.workspace
    const others = changed.filter((path) => !this.files.has(path) && !IN_REPOSITORY.test(path))
    const found: string[] = []
    const examine = async (path: string): Promise<void> => {
      const text = Buffer.from(await fs.readBytes(at(path), undefined, MAX_COPY_BYTES)).toString()
      if (!this.known.occursIn(text)) return
      if (!secretsInFile(text, true).some(({ value }) => this.known.isTelling(value))) return
      this.files.set(path, { target: at(path), holdsSecrets: true })
      found.push(path)
    }
    for (let start = 0; start < others.length; start += FILES_AT_ONCE)
      await Promise.allSettled(others.slice(start, start + FILES_AT_ONCE).map(examine))
    if (found.length === 0) return
    const kept = (this.copies.get(address) ?? []).filter((path) => this.files.has(path))
    this.copies.set(address, [...new Set([...kept, ...found])])
  }

  private async learn(paths: string[]): Promise<void> {
    const { fs, root } = this.workspace
    const wanted = paths.filter(mayHoldSecrets)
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
    const secrets = secretsInFile(text, file.holdsSecrets)
    for (const secret of secrets) this.known.add(secret)
    this.foundAny ||= secrets.length > 0
    file.version = stat.version
  }

  private async newAtTop(): Promise<string[]> {
    const { fs, root } = this.workspace
    const top = at(root)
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
    const globs = [...CANDIDATES, ...OTHERS_CODE.map((name) => `!${name}/`)].map((glob) => `--iglob=${glob}`)
    const args = ['--files', '--no-ignore', ...globs, '--glob=!.git', '--', folder]
    const paths: string[] = []
    try {
      for await (const [path = ''] of ripgrep(
        args,
        /([^\0]*)\0/gy,
        this.workspace,
        AbortSignal.timeout(SEARCH_TIMEOUT_MS),
      )) {
        if (mayHoldSecrets(path)) paths.push(path)
      }
    } catch {
      // A folder too large to search in time: the files that were found count, and so does any that a call names.
    }
    return paths
  }
}
