// Keeps up with the files that hold secrets, where an agent can reach them.
import { text as readAll } from 'node:stream/consumers'
import { BridleError, type FsTarget, isSecretFile, type Store, type Workspace } from '#sdk'
import { FILE_NAME, ripgrep } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { createQueue, literalPattern } from '#sdk/shared'
import { History } from './history.ts'
import { KnownSecrets } from './mask.ts'
import { mayHoldSecrets, secretsAt, secretsInFile } from './values.ts'

/** Terraform's state can have megabytes. */
const MAX_FILE_BYTES = 16 * 1024 * 1024
const MAX_COPY_BYTES = 256 * 1024
const FILES_AT_ONCE = 50
/** A weak password that the project's own files have this often is an ordinary word there. */
const ORDINARY_USES = 3
const WORD_SEARCH_MS = 5000
const OTHERS_CODE = 'node_modules .venv venv site-packages vendor target .cache .cargo .rustup .npm .m2 .gradle'.split(
  ' ',
)
/** Wider than `isSecretFile`, which then decides. */
const CANDIDATES =
  `*.env .env* .flaskenv .dev.vars id_* *key *key.txt *pass *password *password.txt *token *token.txt token.json *.pem *.p8 *.ppk ?netrc .pypirc .sentryclirc
  *credentials* *accessKeys.csv secret* *secret *secret.txt client_secret* service?account* *firebase-adminsdk* *kubeconfig* key*.properties local.settings.json
  .npmrc .yarnrc.yml *.tfvars *.tfstate auth.json *mcp.json appsettings*.json wp-config.php database.yml application*.properties
  application*.y*ml`.split(/\s+/)
const IN_THE_HOME =
  `.npmrc .netrc .git-credentials .pypirc .aws/credentials .cargo/credentials.toml .config/gh/hosts.yml
  .docker/config.json .kube/config .ssh/id_rsa .ssh/id_ecdsa .ssh/id_ed25519`.split(/\s+/)

const IN_REPOSITORY = /[\\/]\.git[\\/]/

const at = (path: string): FsTarget => ({ targetKey: path, requestedPath: path, displayPath: path, inside: true })

export class SecretFiles {
  readonly known = new KnownSecrets()
  /** By real path: each file as it was last read. */
  private readonly files = new Map<string, { target: FsTarget; version?: string; holdsSecrets: boolean }>()
  private readonly inTurn = createQueue()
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

  /** Looks through whole folders, however long that takes, and at the usual files of the user's home. */
  async search(folders: string[], signal?: AbortSignal): Promise<void> {
    const { root, userHome } = this.workspace
    const usual = [join(root, '.git', 'config'), ...IN_THE_HOME.map((name) => join(userHome, name))]
    const found = await Promise.all(folders.map((folder) => this.pathsUnder(folder, signal)))
    await this.learn([...found.flat(), ...usual])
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

  async learn(paths: string[]): Promise<void> {
    const { fs, root } = this.workspace
    const wanted = paths.filter(mayHoldSecrets)
    const learning = wanted.map(async (path) => {
      const target = await fs.resolve(path, { cwd: root })
      if (!this.files.has(target.targetKey))
        this.files.set(target.targetKey, { target, holdsSecrets: isSecretFile(path) })
      await this.read(target.targetKey)
    })
    await Promise.allSettled(learning)
    await this.inTurn(async () => {
      for (const secret of this.known.weak.splice(0))
        if (!(await this.isProjectWord(secret.value).catch(() => false))) this.known.add({ ...secret, isRare: true })
    })
  }

  /** Other users can see a program's arguments, so the pattern has only the start of the word. */
  private async isProjectWord(word: string): Promise<boolean> {
    const others = [...CANDIDATES, ...OTHERS_CODE].map((name) => `--iglob=!${name}`)
    const pattern = `${literalPattern(word.slice(0, 2))}.{${word.length - 2}}`
    const args = ['--only-matching', '--no-filename', '--word-regexp', ...others, '-e', pattern, '.']
    let uses = 0
    for await (const [found] of ripgrep(args, /(.*)\n/gy, this.workspace, AbortSignal.timeout(WORD_SEARCH_MS)))
      if (found === word && ++uses === ORDINARY_USES) return true
    return false
  }

  /** What Bridle cannot read, a tool cannot show. */
  private async read(path: string): Promise<void> {
    const { fs } = this.workspace
    const file = this.files.get(path)!
    const stat = await fs.stat(file.target).catch(() => undefined)
    if (stat?.type !== 'file' || stat.size > MAX_FILE_BYTES) return void this.files.delete(path)
    if (stat.version === file.version) return
    const text = await fs.readText(file.target).catch(() => '')
    const secrets = secretsAt(path, text, file.holdsSecrets)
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

  private async pathsUnder(folder: string, signal?: AbortSignal): Promise<string[]> {
    const { subprocess, fs } = this.workspace
    // A grant may name a file, or a folder that is not made yet.
    if ((await fs.stat(at(folder)).catch(() => undefined))?.type !== 'directory') return [folder]
    // Bridle's own does not run on a machine of another kind.
    if (!(await subprocess.locate('rg').catch(() => undefined))) return this.pathsByFind(folder, signal)
    const globs = [...CANDIDATES, ...OTHERS_CODE.map((name) => `!${name}/`)].map((glob) => `--iglob=${glob}`)
    const paths: string[] = []
    const args = ['--files', '--no-ignore', ...globs, '--iglob=!.git', '--', folder]
    for await (const [path] of ripgrep(args, FILE_NAME, this.workspace, signal)) paths.push(path!)
    return paths
  }

  private async pathsByFind(folder: string, signal?: AbortSignal): Promise<string[]> {
    const { subprocess, root } = this.workspace
    const anyOf = (names: string[]): string[] => ['(', ...names.flatMap((name) => ['-o', '-iname', name]).slice(1), ')']
    const argv = [
      'find',
      `${folder}/.`,
      ...anyOf(['.git', ...OTHERS_CODE]),
      '-prune',
      '-o',
      ...anyOf(CANDIDATES),
      '-print0',
    ]
    const { stdout, stderr, exited } = await subprocess.spawn(argv, { cwd: root, signal })
    const [listed, complaint, { code }] = await Promise.all([readAll(stdout), readAll(stderr), exited])
    signal?.throwIfAborted()
    // It exits with 1 for a folder that it may not open, which no tool can read either.
    if (code !== 0 && code !== 1) throw new BridleError('SEARCH_FAILED', `The search failed: ${complaint.trim()}`)
    return listed.split('\0')
  }
}
