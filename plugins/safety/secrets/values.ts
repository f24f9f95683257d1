// Finds the secret values in a file's text, or in the environment.
import { isSecretFile, isSecretVariable, PASSWORD_IN_ADDRESS, secretPartsOf } from '#sdk'

export interface Secret {
  name: string
  value: string
  /** It is meant to be hard to guess, so it gives itself away even if it is short or made of words. */
  isPassword?: boolean
}

/** Settings, which are read unasked and may have a token among them. */
const MAY_HOLD_TOKENS =
  /(^|[\\/])(\.npmrc|\.yarnrc\.yml|hosts\.yml|\.docker[\\/]config\.json|\.git[\\/]config)$|\.tf(vars|state)$/
/** `NAME=value`, `name: value`, `"name": "value"` and netrc's `password value`, each with or without quotes. */
const ASSIGNMENT =
  /(?<![\w.-])["']?([\w.-]{1,100})["']?[ \t]*(?:[=:：]|(?<=\bpassword[ \t]))[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|`([^`]*)`|([^\s"'{[](?:[^\r\n]*?))(?=[ \t]+#|[ \t]*$))/gm
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([^]*?)-----END|^Private-Lines: \d+([\w+/=\s]*)$/gm
const PGPASS_PASSWORD = /(?<=^[^\s:#]{1,256}:(?:\d{1,5}|\*):[^\s:]{1,99}:[^\s:]{1,99}:)\S+/gm
const RANDOM = /^(?=.*\d)(?=.*[a-z])[\w+/=-]{24,}$/i
/** A part of a name such as `acme-prod-assets-2024-eu1`. */
const NAME_PART = /^([A-Z]?[a-z]{1,12}\d{0,2}|[A-Z]{1,4}\d{0,2}|\d{1,8}[A-Za-z]?)$/
const REFERENCE = /^\$\{?\w+\}?$|^\$\(|^<.*>$/
const TOKEN_AS_USER = /(?<=https?:\/\/)[\w-]{24,256}(?=@)/
const ADDRESSES = new RegExp(`${PASSWORD_IN_ADDRESS.source}|${TOKEN_AS_USER.source}`, 'g')
const PASSWORD_NAME = /(pass(w(or)?d|phrase)?|pwd|secret|token|(api|secret|access)[_.-]?key)$/i
const WEB_ADDRESS = /^https?:\/\/(?:([^/@:]+)@)?[^/]+(.*)/
/** An address that has only to be known to be used. */
const WEBHOOK = /^https?:\/\/(hooks\.|[^?]*(web)?hooks?\b)/i
const MIN_READING = 3
const TOKEN_LIKE = /^(?=.*\d|.*[a-z][A-Z])[\w+=%.~-]{16,}$/

export function mayHoldSecrets(path: string): boolean {
  return isSecretFile(path) || MAY_HOLD_TOKENS.test(path)
}

export function secretsInEnvironment(env: Record<string, string | undefined>): Secret[] {
  return Object.entries(env).flatMap(([name, value = '']) => secretsOfVariable(name, value))
}

/** In a file that is there to hold secrets, a long random value is one under any name. */
export function secretsInFile(text: string, holdsSecrets: boolean): Secret[] {
  const plain = new Set<string>()
  const assigned = [...text.matchAll(ASSIGNMENT)].flatMap(([, name = '', ...forms]) => {
    const value = forms.find((form) => form !== undefined) ?? ''
    const found = secretsOfVariable(name, value)
    if (found.length > 0) return [...found, ...otherReadingsOf(value).flatMap((each) => secretsOfVariable(name, each))]
    plain.add(value)
    const candidates = holdsSecrets && !/PUBLIC/i.test(name) ? [value, ...piecesOfAddress(value)] : []
    return candidates.filter(isRandom).map((each) => ({ name, value: each }))
  })
  const passwords = [ADDRESSES, ...(holdsSecrets ? [PGPASS_PASSWORD] : [])]
    .flatMap((pattern) => text.match(pattern) ?? [])
    .map((value) => ({ name: 'password', value, isPassword: !REFERENCE.test(value) }))
  const bareKey =
    holdsSecrets && isRandom(text.trim()) && !/=\w/.test(text) ? [{ name: 'key', value: text.trim() }] : []
  // A password that is also the name of the user or the database is all over the project.
  const isName = (value: string): boolean =>
    plain.has(value) || text.includes(`/${value}`) || text.includes(`@${value}`)
  return [...assigned, ...passwords, ...bareKey, ...linesOfKeys(text)].map((secret: Secret) =>
    secret.isPassword && isName(secret.value) ? { ...secret, isPassword: false } : secret,
  )
}

/** What programs make of a value: dotenv ends it at a `#`, and others undo its escapes or expand its `$WORD`. */
function otherReadingsOf(value: string): string[] {
  const readings = [
    value.replace(/#.*/s, ''),
    value.replaceAll(/\\([\\"$])|\$(\$)/g, '$1$2'),
    value.replaceAll(/\$\{\w+\}|\$[a-z_]\w*/gi, ''),
  ]
  return readings.filter((reading) => reading !== value && reading.length >= MIN_READING)
}

/** Its user, the parts of its path and the values of its query, which programs print apart from the rest. */
function piecesOfAddress(value: string): string[] {
  const [, user = '', rest = ''] = WEB_ADDRESS.exec(value) ?? []
  return [user, ...rest.split(/[/:#]|[?&][\w.-]*=?/)].filter(Boolean)
}

function isRandom(value: string): boolean {
  return RANDOM.test(value) && !value.split(/[-_/]/).every((part) => NAME_PART.test(part))
}

function secretsOfVariable(name: string, value: string): Secret[] {
  if (value.includes('PRIVATE KEY')) return linesOfKeys(value)
  if (REFERENCE.test(value)) return []
  const parts = secretPartsOf(value)
  const within = parts
    .filter((part) => !REFERENCE.test(part.value))
    .map((part) => ({ name: part.name ?? name, value: part.value, isPassword: true }))
  const isPassword = PASSWORD_NAME.test(name)
  const isOnlyParts = parts.length > 0 && (!isPassword || PASSWORD_IN_ADDRESS.test(value)) && !WEBHOOK.test(value)
  if (isOnlyParts) return within
  const tokens = piecesOfAddress(value).filter((piece) => TOKEN_LIKE.test(piece))
  if (!isSecretVariable(name, value) && !(WEBHOOK.test(value) && tokens.length > 0)) return []
  const lines = value.split(/\r?\n/).flatMap((line) => line.trim() || [])
  return [...[...lines, ...tokens].map((each) => ({ name, value: each, isPassword })), ...within]
}

/** Line by line, since tools number the lines of what they show. */
function linesOfKeys(text: string): Secret[] {
  const lines = [...text.matchAll(PRIVATE_KEY)].flatMap(([, pem, putty = '']) => (pem ?? putty).split(/\s+|\\[rn]/))
  return lines.filter(({ length }) => length >= 16).map((value) => ({ name: 'private-key', value }))
}
