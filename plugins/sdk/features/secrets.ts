// What counts as a secret, and how its value is kept from the model and the log.
import type { Agent } from '../agent.ts'
import type { Workspace } from '../workspace.ts'

/** For a pattern: these name a secret even at the end of a longer word, as in `PGPASSWORD`. */
export const SECRET_STEMS = 'token|secret|passw(?:or)?d|passphrase|apikey|accesskey'
/** These do only as words of their own. */
export const SECRET_WORDS = 'key|pwd|auth|authorization|cookie'

const SECRET_WORD = new RegExp(
  String.raw`(^|[_.-])(\w*(${SECRET_STEMS}|credential)s?|${SECRET_WORDS}|pass|pw|pin|pat|dsn|salt|webhook|ak|sk)([_.-]|$)`,
  'i',
)
/** Says where a secret is, or which kind, and is none. */
const ABOUT_A_SECRET =
  /[_.-](SOCK|FILE|PATH|DIR|ID|NAME|USER(NAME)?|TYPE|MODE|METHOD|HELPER|LIMIT|LENGTH|HOST|DOMAIN|HEADER|ALGORITHM|PROVIDER|TTL|EXPIR\w+)$|^PWD$|^GIT_CONFIG_KEY_|PUBLIC/i
const SETTING = /^(\d{0,5}|true|false|yes|no|on|off|none|null|(~|\.{0,2})\/[\w.-]+\/[\w./ -]*)$/i
/** Of a few plain words, with no place for a token. */
const PLAIN_ADDRESS = /^(https?:\/\/[\w.:-]+)?(\/([a-z_.-]{1,15}|v?\d[\d.]{0,3}))*\/?$/
const KNOWN_TOKEN = /^(sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|hf_|pypi-|AIza|LTAI)[\w-]{16,}$/

export const PASSWORD_IN_ADDRESS = /(?<=\w:\/\/[^\s/:@]{0,256}:)[^\s/@]+(?=@)/

/** Go's `user:password@tcp(host)` and Oracle's `jdbc:oracle:thin:user/password@host`. */
const PASSWORD_IN_DSN = /(?<=^[\w.-]{1,99}:)\S+(?=@(?:tcp|unix)\()|(?<=^jdbc:oracle:\w{1,9}:[\w$]{1,99}\/)\S+(?=@)/
/** One `name=value` of a query, of a list with semicolons, or of one with spaces. */
const PAIRS = [
  /[?&]([\w.-]{1,99})=([^&\s]+)/g,
  /(?:^|[;,]) ?(?:\w{1,20} ){0,3}([\w.-]{1,99}) ?= ?(?:"([^"]+)"|'([^']+)'|\{(.{1,256}?)\}(?=;|$)|([^;]+))/g,
  /(?:^|[\s,])([\w.-]{1,99})=(?:"([^"]+)"|'([^']+)'|([^\s;,]+))/g,
]
const PASSWORD_NAME = /(passw(or)?d|^pwd|^pass)$/i
/** Java's well-known password for its store of public certificates. */
const NO_PASSWORD = 'changeit'
const MIN_KEY_LENGTH = 12

interface SecretPart {
  /** The name that it has within the string. */
  name?: string
  value: string
}

/** The passwords and keys within an address or a connection string. */
export function secretPartsOf(text: string): SecretPart[] {
  const passwords = [PASSWORD_IN_ADDRESS, PASSWORD_IN_DSN].flatMap((pattern) => pattern.exec(text)?.[0] ?? [])
  const pairs = PAIRS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(([, name = '', ...forms]) => {
    const value = forms.find(Boolean)!.trim()
    const isSecret = PASSWORD_NAME.test(name)
      ? !/^(true|false|yes|no|)$/i.test(value) && value !== NO_PASSWORD
      : value.length >= MIN_KEY_LENGTH && (/^sig(nature)?$/i.test(name) || isSecretByName(name, value))
    return isSecret ? { name, value } : []
  })
  return [...passwords.map((value) => ({ value })), ...pairs]
}

/** By its name or its shape. It is true of an address or a connection string with a password in it. */
export function isSecretVariable(name: string, value: string): boolean {
  return KNOWN_TOKEN.test(value) || isSecretByName(name, value) || secretPartsOf(value).length > 0
}

function isSecretByName(name: string, value: string): boolean {
  const words = name.replaceAll(/(?<=[a-z])(?=[A-Z])/g, '_')
  if (!SECRET_WORD.test(words) || ABOUT_A_SECRET.test(words)) return false
  if (value !== '' && /PASS[A-Z]*([_.-]?\d+)?$/i.test(name)) return !/^(true|false|\d)$/i.test(value)
  return !SETTING.test(value) && (/hook/i.test(name) || !PLAIN_ADDRESS.test(value))
}

const SECRET_NAMES = String.raw`\.env([._-].*)? \.envrc .+\.env \.flaskenv \.dev\.vars
  id_(rsa|dsa|ecdsa|ed25519)(_sk)? deploy[-_]key .+\.(pem|key|p8|p12|pfx|jks|keystore|ppk)
  [._]netrc \.pgpass \.pypirc \.git-credentials \.sentryclirc \.?credentials(\.(json|toml|ya?ml))? .*(credentials|accessKeys)\.csv
  secrets?\.(json|toml|ya?ml) (service[-_]account|client_secret|.*firebase-adminsdk).*\.json
  (.+\.)?kubeconfig(\.ya?ml)? key(store)?\.properties local\.settings\.json`
const SECRET_FILE = new RegExp(`^(${SECRET_NAMES.split(/\s+/).join('|')})$`, 'i')
const SECRET_BY_FOLDER = /(^|[\\/])(\.kube[\\/]config|\.?secrets[\\/][\w-]*(pass(word)?|key|token|secret)(\.txt)?)$/i
const SAMPLE_FILE = /[._-](example|sample|template|dist|defaults?|schema)(\.\w+)?$/i

/** Whether reading it asks. */
export function isSecretFile(path: string): boolean {
  const name = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1)
  return (SECRET_FILE.test(name) || SECRET_BY_FOLDER.test(path)) && !SAMPLE_FILE.test(path)
}

/** What a page does not get unasked. Git's own folder has credentials, and every secret that was ever committed. */
export function isKeptFromPages(path: string): boolean {
  return isSecretFile(path) || /(^|[\\/])\.git([\\/]|$)/i.test(path)
}

export interface SecretMask {
  /** Puts a placeholder in the place of each known secret. */
  apply(this: void, text: string): string
  /** Only for those too long to occur by chance, as a short password may in the code of a library. */
  applyToLong(this: void, text: string): string
  /** For text that comes in pieces: how many of its last characters could be the start of a secret. */
  unfinished(this: void, text: string): number
  /** The first of its placeholders in a text. */
  placeholderIn(text: string): string | undefined
}

interface Secrets {
  /** Of the secrets known so far in the agent's workspace and in the environment. */
  maskOf(agent: Agent): SecretMask
  /** For a patch of git's that goes to a model outside any session: of the workspace's secrets, and the patch's own. */
  maskForPatch(workspace: Workspace, patch: string): Promise<SecretMask>
  /** Learns those that a file which the user hands over could show. `text` is for one that came by upload. */
  learnFile(agent: Agent, path: string, text?: string): Promise<void>
  /** The same, for many uploaded files at once. */
  learnUploads(agent: Agent, uploads: { path: string; text: string }[]): Promise<void>
  /** The content of a secret list, with the known secrets that these files hold. */
  listOf(agent: Agent, uploads: { path: string; text: string }[]): string
}

/** A copy with every string masked. */
export function maskDeep<Value>(value: Value, mask: SecretMask | undefined): Value {
  if (!mask) return value
  if (typeof value === 'string') return mask.apply(value) as Value
  if (Array.isArray(value)) return value.map((item: unknown) => maskDeep(item, mask)) as Value
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value
  const plain = 'toJSON' in value ? (JSON.parse(JSON.stringify(value)) as Value) : undefined
  if (plain !== undefined) return maskDeep(plain, mask)
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [mask.apply(key), maskDeep(item, mask)]),
  ) as Value
}

export function maskFor(agent: Agent): SecretMask | undefined {
  return agent.ctx.get('secrets')?.maskOf(agent)
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    secrets: Secrets
  }
}
