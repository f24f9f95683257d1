// What counts as a secret, and how its value is kept from the model and the log.
import type { Agent } from './agent.ts'

/** For a pattern: these name a secret even at the end of a longer word, as in `PGPASSWORD`. */
export const SECRET_STEMS = 'token|secret|passw(?:or)?d|passphrase|apikey|accesskey'
/** These do only as words of their own. */
export const SECRET_WORDS = 'key|pwd|auth|authorization|cookie'

const SECRET_WORD = new RegExp(
  String.raw`(^|[_.-])(\w*(${SECRET_STEMS}|credential)s?|${SECRET_WORDS}|pass|pat|dsn|salt|webhook|ak|sk)([_.-]|$)`,
  'i',
)
/** Says where a secret is, or which kind, and is none. */
const ABOUT_A_SECRET =
  /[_.-](SOCK|FILE|PATH|DIR|ID|NAME|USER(NAME)?|TYPE|MODE|METHOD|HELPER|LIMIT|TTL|EXPIR\w+)$|^PWD$|^GIT_CONFIG_KEY_|PUBLIC/i
const SETTING = /^(\d{0,5}|true|false|yes|no|on|off|none|null|(~|\.{0,2})\/[\w.-]+\/[\w./ -]*)$/i
const KNOWN_TOKEN = /^(sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|hf_|pypi-|AIza|LTAI)[\w-]{16,}$/

export const PASSWORD_IN_ADDRESS = /(?<=\w:\/\/[^\s/:@]{0,256}:)[^\s/@]+(?=@)/

/** By its name or its shape. It is true of an address with a password in it. */
export function isSecretVariable(name: string, value: string): boolean {
  if (KNOWN_TOKEN.test(value) || PASSWORD_IN_ADDRESS.test(value)) return true
  const words = name.replaceAll(/(?<=[a-z])(?=[A-Z])/g, '_')
  return (
    SECRET_WORD.test(words) &&
    !ABOUT_A_SECRET.test(words) &&
    (value !== '' && /PASS/i.test(name) ? !/^(true|false|\d)$/i.test(value) : !SETTING.test(value))
  )
}

const SECRET_FILE =
  /(^|[\\/])(\.env([._-][^\\/]*)?|\.envrc|[^\\/]+\.env|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[^\\/]+\.(pem|key|p12|pfx|jks|keystore|ppk)|[._]netrc|\.pgpass|\.pypirc|\.git-credentials|\.?credentials(\.(json|toml|ya?ml))?|secrets?\.(json|toml|ya?ml)|(service[-_]account|client_secret)[^\\/]*\.json)$/i
const SAMPLE_FILE = /[._-](example|sample|template|dist|defaults?|schema)(\.\w+)?$/i

/** Whether reading it asks. */
export function isSecretFile(path: string): boolean {
  return SECRET_FILE.test(path) && !SAMPLE_FILE.test(path)
}

export interface SecretMask {
  /** Puts a placeholder in the place of each known secret. */
  apply(this: void, text: string): string
  /** For text that comes in pieces: how many of its last characters could be the start of a secret. */
  unfinished(this: void, text: string): number
  /** The first of its placeholders in a text. */
  placeholderIn(text: string): string | undefined
}

export interface Secrets {
  /** Of the secrets known so far in the agent's workspace and in the environment. */
  maskOf(agent: Agent): SecretMask
  /** Learns those that a file which the user hands over could show. `text` is for one that came by upload. */
  learnFile(agent: Agent, path: string, text?: string): Promise<void>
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
