import { type Confinement, type GitSetting, PACKAGE_REGISTRIES } from '#sdk'
import { isWithin } from '#sdk/node'
import { listeningPorts } from '#sdk/node/listening-ports'
import type { Access } from '#sdk/shared/access'
import { type BlockedPaths, blockedPaths } from './blocked-paths.ts'
import { mentionsInOutput, mentionsInWords, NOT_PERMITTED, outputIsQuoted, type Site } from './mentions.ts'
import type { RegistryQuestion } from './registry-question.ts'

const MAX_NAMED = 5
const SCANNED_CHARS = 20_000
const MAX_LINE_CHARS = 1000
/** npm, with more requests than sockets, answers each refused connection with a new one for ever. */
const FLOOD = { refusals: 100, ms: 20_000 }

const OUT_OF_REACH =
  /network is unreachable|ENETUNREACH|EAI_AGAIN|could not resolve host|failure in name resolution|网络不可达|(sock|connect|\bbus\b|listen).*(permission denied|EACCES)|(permission denied|EACCES).*(sock|connect)|connect(ing|ion)? to (the |your )?(\w+ )?(agent|bus|daemon)|open (X )?display|gpg failed to sign|couldn't load public key|read-only file system|只读文件系统/i

/** Beside EPERM: a name that could not be looked up, and the keychain. */
const OUT_OF_SEATBELT = /nodename nor servname|ENOTFOUND|keychain/i

const TELEMETRY = /(^|[.-])(telemetry|analytics|metrics)[.-]/
const NOT_CONNECTED = /refused|(failed|unable|could ?n.t|could not|cannot|can't) (to )?connect|拒绝连接/i
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1)\W{0,3}(?:\([^)]*\)\W{1,3})?(?:port )?(\d{2,5})\b/g

export interface Blocked {
  /** For the model. */
  notes: string[]
  /** What would let the command through, if the user may grant it. */
  offer?: Access
  /** To run with that access in place of the command, which has done the rest of its work. */
  command?: string
  /** The Git settings that this command saves. */
  settings?: string[]
}

/** Keeps account of what the sandbox refused one command. */
export class BlockLog {
  readonly confinement: Confinement
  private readonly hosts = new Set<string>()
  private readonly registries = new Set<string>()
  private readonly configs: { file: string; keys: string[]; saving: string[] }[] = []
  private readonly dropped: string[] = []
  private readonly renamed: string[] = []
  private readonly notes: string[] = []
  private readonly flood = Promise.withResolvers<void>()
  /** Settles if it is refused so often that it should be stopped. */
  readonly flooded = this.flood.promise
  private refusedAt: number[] = []
  private wordsChecked = false
  private lapse?: string

  constructor(
    given: Confinement,
    private readonly site: Site,
    private readonly deniesHost: (host: string) => boolean,
    private readonly question: RegistryQuestion,
    /** The user's variables that it did not get. */
    private readonly withheld: string[],
  ) {
    this.confinement = {
      ...given,
      onHostBlocked: (host, port) => {
        this.countRefusal()
        if (this.hosts.size < MAX_NAMED && !this.registries.has(host))
          this.hosts.add(port === 80 || port === 443 ? host : `${host}:${port}`)
      },
      onSetAside: (path, renamed) => {
        this.notes.push(`${path} is protected, so it was renamed to ${renamed}.`)
        this.renamed.push(renamed)
      },
      onLapsed: (path) => {
        this.notes.push(
          `It was stopped, as ${path} changed after it started and was open to it. Check its effects, and start it again.`,
        )
        this.lapse = path
      },
      onWriteBlocked: (path) => this.dropped.push(path),
      onGitSettingsBlocked: (file, settings) => {
        const keys = settings.slice(0, MAX_NAMED).map(({ key }) => key)
        this.notes.push(`These Git settings were not saved: ${keys.join(', ') || 'all that it changed'}.`)
        this.configs.push({
          file,
          keys,
          saving: settings.length > MAX_NAMED ? [] : settings.flatMap((each) => commandsToSave(file, each)),
        })
      },
    }
  }

  note(text: string): void {
    this.notes.push(text)
  }

  /** The sandbox has stopped it or changed files, and nobody has been told. */
  get hasIntervened(): boolean {
    return this.lapse !== undefined || this.renamed.length + this.configs.length > 0
  }

  /** Since the last time: the path that it was stopped for, and what was set aside, by its new name. */
  takeInterventions(): { lapse?: string; renamed: string[] } {
    const { lapse } = this
    this.lapse = undefined
    return { lapse, renamed: this.renamed.splice(0) }
  }

  registryBlocked(host: string): void {
    this.registries.add(host)
  }

  /** What was blocked since the last time. */
  async take(output: string, failed: boolean): Promise<Blocked> {
    const lines = (outputIsQuoted(this.site.parsed, failed) ? '' : output)
      .slice(-SCANNED_CHARS)
      .split('\n')
      .filter(({ length }) => length < MAX_LINE_CHARS)
    const named = this.wordsChecked && !failed ? [] : mentionsInWords(this.site, failed)
    const mentions = [...named, ...mentionsInOutput(this.site, lines, failed)]
    const paths = await blockedPaths(this.site, this.confinement, mentions, failed ? lines : [], failed)
    // A program that has done its work is not run again for its reports home.
    if (!failed) for (const host of this.hosts) if (TELEMETRY.test(host)) this.hosts.delete(host)
    const said = [this.wordsChecked ? '' : this.site.command, ...(failed ? lines : [])].join('\n')
    const words = new Set(this.withheld.length > 0 ? said.split(/\W+/) : [])
    const env = this.withheld.filter(
      (name) => words.has(name) && (failed || new RegExp(`\\$\\{?${name}\\b`).test(said)),
    )
    this.wordsChecked = true
    const servers = this.confinement.level === 'strict' ? await serversOfThisMachineIn(lines) : []
    const blocked = this.explain({ ...paths, sockets: [...paths.sockets, ...servers] }, env, failed)
    const { notes, offer } = blocked
    if (offer || !failed || notes.length > 0 || this.confinement.level !== 'strict') return blocked
    const isSeatbelt = this.site.agent.workspace.platform === 'darwin'
    const signs = isSeatbelt ? [OUT_OF_REACH, NOT_PERMITTED, OUT_OF_SEATBELT] : [OUT_OF_REACH]
    if (!lines.some((line) => signs.some((sign) => sign.test(line)))) return { notes }
    return {
      notes: [
        "The sandbox may be the cause: it blocks this machine's sockets and keys, direct connections and writing elsewhere.",
      ],
      offer: { unconfined: true },
    }
  }

  private countRefusal(): void {
    const now = Date.now()
    this.refusedAt = [...this.refusedAt.filter((time) => now - time < FLOOD.ms), now]
    if (this.refusedAt.length !== FLOOD.refusals) return
    this.flood.resolve()
  }

  private explain(paths: BlockedPaths, env: string[], failed: boolean): Blocked {
    const { level, readOnly, hidden, background } = this.confinement
    const { bridleHome } = this.site.agent.workspace
    const [configs, dropped] = [this.configs.splice(0), this.dropped.splice(0)]
    const refused = {
      ...paths,
      hosts: [...this.hosts],
      write: [
        ...paths.write.filter((path) => !dropped.some((folder) => isWithin(folder, path))),
        ...dropped,
        ...configs.map(({ file }) => file),
      ],
    }
    const registries = [...this.registries]
    this.hosts.clear()
    this.registries.clear()

    const under = (folders: string[]) => (path: string) => folders.some((denied) => isWithin(denied, path))
    const forbidden = [
      ...refused.hosts.filter((host) => this.deniesHost(host.replace(/:\d+$/, ''))),
      ...refused.read.filter(under([...hidden, bridleHome])),
      ...refused.write.filter(under([...readOnly, ...hidden])),
    ]
    const grantable = (all: string[]): string[] =>
      [...new Set(all)].filter((each) => level === 'strict' && !forbidden.includes(each)).slice(0, MAX_NAMED)
    const inRepository = (background ? refused.write : []).filter(
      (path) => /\/\.git(\/|$)/.test(path) && !configs.some(({ file }) => file === path),
    )
    const [hosts, read] = [grantable(refused.hosts), grantable(refused.read)]
    const write = grantable(refused.write.filter((path) => !inRepository.includes(path)))
    const [sockets, beyondGrants] = [grantable(refused.sockets), grantable(refused.beyondGrants)]

    const notes = this.notes.splice(0)
    const say = (subjects: string[], text: string): void => {
      if (subjects.length > 0) notes.push(text.replace('%', () => subjects.join(', ')))
    }
    say(forbidden, 'The sandbox blocked %, which no approval can open.')
    say([...registries, ...hosts, ...sockets], 'The sandbox blocked connecting to %.')
    say(read, 'The sandbox blocked reading %: it is there, and out of sight.')
    say([...write, ...beyondGrants], 'The sandbox blocked writing to %.')
    say(inRepository.slice(0, 1), 'A background job cannot change a repository (%). Run that in the foreground.')
    say(env, 'The sandbox withheld the variable %.')
    if (registries.length > 0 && this.question.refusal) return { notes: [...notes, this.question.refusal] }
    if (sockets.length > 0) return { notes, offer: { unconfined: true } }

    const wanted = Object.entries({
      hosts: [...(registries.length > 0 ? [PACKAGE_REGISTRIES] : []), ...hosts],
      read,
      write,
      env,
    })
    const offered = wanted.filter(([, subjects]) => subjects.length > 0)
    if (offered.length === 0)
      return { notes, offer: failed && beyondGrants.length > 0 ? { unconfined: true } : undefined }
    const onlySettings =
      offered.length === 1 &&
      configs.length === write.length &&
      configs.length > 0 &&
      configs.every(({ saving }) => saving.length > 0)
    const command = onlySettings ? configs.flatMap(({ saving }) => saving).join(' && ') : undefined
    return {
      notes,
      offer: Object.fromEntries(offered),
      command,
      settings: onlySettings ? configs.flatMap(({ keys }) => keys) : undefined,
    }
  }
}

/** Running the command again might not set them: an install does its setting up only once. */
function commandsToSave(file: string, { key, values }: GitSetting): string[] {
  const quoted = (word: string): string => (/^[\w./:@=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)
  const config = (...words: string[]): string => ['git', 'config', '--file', file, ...words].map(quoted).join(' ')
  if (values.length === 0) return [config('--unset-all', key)]
  return values.map((value, index) => config(index === 0 ? '--replace-all' : '--add', key, value))
}

/** The local servers that it could not reach, and that are there on the machine's own loopback. */
async function serversOfThisMachineIn(lines: string[]): Promise<string[]> {
  const complaints = lines.filter((line) => NOT_CONNECTED.test(line))
  const ports = complaints.flatMap((line) => [...line.matchAll(LOCAL_PORT)].map(([, port]) => Number(port)))
  const open = ports.length > 0 ? await listeningPorts(process.pid) : undefined
  return ports.filter((port) => open?.has(port)).map((port) => `this machine's localhost:${port}`)
}
