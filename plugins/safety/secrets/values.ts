// Finds the secret values in a file's text, or in the environment.
import { z } from 'zod'
import { isSecretFile, isSecretVariable, PASSWORD_IN_ADDRESS, SECRET_LIST_ENDING, secretPartsOf } from '#sdk'
import { parseJson } from '#sdk/shared'

export interface Secret {
  name: string
  value: string
  /** It is meant to be hard to guess, so it gives itself away even if it is short or made of words. */
  isPassword?: boolean
  /** It looks like an ordinary word, and has been found not to be one in this project. */
  isRare?: boolean
}

/** Settings, which are read unasked and may have a token among them. */
const MAY_HOLD_TOKENS =
  /(^|[\\/])(\.npmrc|\.yarnrc\.yml|hosts\.yml|\.docker[\\/]config\.json|\.git[\\/]config)$|\.tf(vars|state)$/
/** Mostly other things: `auth.json` may be a page's translations. Only a value that looks like a real secret counts. */
const CONFIG_FILE =
  /(^|[\\/])((auth|token|\.?mcp|appsettings[\w.]*)\.json|wp-config\.php|database\.yml|application[\w-]*\.(properties|ya?ml))$/i
const LOOKS_REAL = /^(?=.*\d)(?=.*[a-z])(?!.*(\$\{|<%|\{\{))[!-~]{8,}$/i
/** `NAME=value`, `name: value`, `"name": "value"` and netrc's `password value`, each with or without quotes. */
const ASSIGNMENT =
  /(?<![\w.-])["']?([\w.-]{1,100})["']?[ \t]*(?:[=:：]|(?<=\bpassword[ \t]))[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|`([^`]*)`|([^\s"'{[](?:[^\r\n]*?))(?=[ \t]+#|[ \t]*$))/gm
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([^]*?)-----END|^Private-Lines: \d+([\w+/=\s]*)$/gm
const PGPASS_PASSWORD = /(?<=^[^\s:#]{1,256}:(?:\d{1,5}|\*):[^\s:]{1,99}:[^\s:]{1,99}:)\S+/gm
const RANDOM = /^(?=.*\d)(?=.*[a-z])[\w+/=-]{24,}$/i
/** A part of a name such as `acme-prod-assets-2024-eu1`. */
const NAME_PART = /^([A-Z]?[a-z]{1,12}\d{0,2}|[A-Z]{1,4}\d{0,2}|\d{1,8}[A-Za-z]?)$/
/** It stands for a secret that is elsewhere, or is yet to be filled in. */
const REFERENCE = /^\$\{?\w+\}?$|^\$\(|^<.*>$|^your[-_ ][a-z_ -]+$|^[a-z_ -]+[-_ ](here|api.key|client.secret)$/i
const NAMES_NO_SECRET = /PUBLIC|(^|[_.-])(SHA|COMMIT|REVISION)$/i
/** A value in a list, or on a line of its own. */
const LOOSE_VALUE = /(?<=^|[\s"',[])[\w+/-]{24,}={0,2}(?=$|[\s"',\]])/g
/** All that a file holds, as with a Docker secret. */
const LONE_VALUE = /^(?!#)[^\s:=]{6,999}={0,2}$/
const EMPTY_VARIABLE = /^[A-Z\d_]+=$/
const PEM_BLOCK = /-----BEGIN [^]*?(-----END|$)|^(Public|Private)-Lines: \d+[\w+/=\s]*/g
const KEY_START = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?=\s|\\[rn])/g
const KEY_LINE = /(?<=\\n|[^\w+/\\])([A-Za-z\d+/]{32,}={0,2}|[A-Za-z\d+/]{14,}={1,2})(?=\s|\\[rn]|$)/g
const MAX_KEY_CHARS = 16_000
const TOKEN_SHAPES =
  /\b(gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{50,}|glpat-[\w-]{20,}|xox[abprs]-\d[\w-]{20,}|npm_[A-Za-z\d]{36}|[sr]k_live_[A-Za-z\d]{20,}|sk-([a-z\d]+-){0,2}(?=[\w-]{0,99}[A-Za-z\d]{20})[\w-]{32,})/g
const TOKEN_AS_USER = /(?<=https?:\/\/)[\w-]{24,256}(?=@)/
const ADDRESSES = new RegExp(`${PASSWORD_IN_ADDRESS.source}|${TOKEN_AS_USER.source}`, 'g')
const PASSWORD_NAME = /(pass(w(or)?d|phrase)?|pwd|(?<![a-z])(pw|pin)|secret|token|(api|secret|access)[_.-]?key)$/i
const WEB_ADDRESS = /^https?:\/\/(?:([^/@:]+)@)?[^/]+(.*)/
/** An address that has only to be known to be used. */
const WEBHOOK = /^https?:\/\/(hooks\.|[^?]*(web)?hooks?\b)/i
/** An attached file that came from a backup or an export has these in place of its secrets. */
const PLACEHOLDER = /\[secret:[^\]\s]{1,120}\]/g
const MIN_READING = 3
const TOKEN_LIKE = /^(?=.*\d|.*[a-z][A-Z])[\w+=%.~-]{16,}$/

export function mayHoldSecrets(path: string): boolean {
  return isSecretFile(path) || MAY_HOLD_TOKENS.test(path) || CONFIG_FILE.test(path)
}

export function secretsAt(path: string, text: string, holdsSecrets = isSecretFile(path)): Secret[] {
  const listed = path.endsWith(SECRET_LIST_ENDING) && secretsInList(text)
  if (listed) return listed
  // Composer's names each token after its host.
  const found = secretsInFile(text.replaceAll(PLACEHOLDER, ''), holdsSecrets || path.endsWith('auth.json'))
  return CONFIG_FILE.test(path) ? found.filter(({ value }) => LOOKS_REAL.test(value)) : found
}

function secretsInList(text: string): Secret[] | undefined {
  const flag = z.boolean().optional()
  const list = z.array(z.object({ name: z.string(), value: z.string(), isPassword: flag, isRare: flag }))
  return list.safeParse(parseJson(text)).data
}

/** Those that are known by their form in any text, such as a tool's numbered lines: private keys and some providers' tokens. */
export function secretsByShape(text: string): Secret[] {
  const bodies = [...text.matchAll(KEY_START)].map(
    ({ index }) => text.slice(index, index + MAX_KEY_CHARS).split('-----END')[0]!,
  )
  const lines = bodies
    .flatMap((body) => body.match(KEY_LINE) ?? [])
    .filter((line) => [/[a-z]/, /[A-Z]/, /[\d+]/].every((kind) => kind.test(line)))
  // A sample such as `ghp_xxxx…` has few kinds of characters.
  const tokens = (text.match(TOKEN_SHAPES) ?? []).filter((token) => new Set(token).size > 12)
  return [
    ...lines.map((value) => ({ name: 'private-key', value })),
    ...tokens.map((value) => ({ name: 'token', value })),
  ]
}

/** Where a private key starts whose end has not come yet. */
export function openKeyIn(text: string): number | undefined {
  const start = [...text.matchAll(KEY_START)].at(-1)?.index
  return start === undefined || text.includes('-----END', start) || text.length - start > MAX_KEY_CHARS
    ? undefined
    : start
}

export function secretsInEnvironment(env: Record<string, string | undefined>): Secret[] {
  return Object.entries(env).flatMap(([name, value = '']) => secretsOfVariable(name, value))
}

/** In a file that is there to hold secrets, a long random value is one under any name. */
export function secretsInFile(text: string, holdsSecrets: boolean): Secret[] {
  const plain = new Set<string>()
  const assigned = [...asAssignments(text).matchAll(ASSIGNMENT)].flatMap(([, name = '', ...forms]) => {
    const value = forms.find((form) => form !== undefined) ?? ''
    const found = secretsOfVariable(name, value)
    if (found.length > 0) return [...found, ...otherReadingsOf(value).flatMap((each) => secretsOfVariable(name, each))]
    plain.add(value)
    const candidates = holdsSecrets && !NAMES_NO_SECRET.test(name) ? [value, ...piecesOfAddress(value)] : []
    return candidates.filter(isRandom).map((each) => ({ name, value: each }))
  })
  const passwords = [ADDRESSES, ...(holdsSecrets ? [PGPASS_PASSWORD] : [])]
    .flatMap((pattern) => text.match(pattern) ?? [])
    .map((value) => ({ name: 'password', value, isPassword: !REFERENCE.test(value) }))
  const loose = (text.replaceAll(PEM_BLOCK, '').match(LOOSE_VALUE) ?? []).filter(isRandom)
  const unnamed = (holdsSecrets ? [...(LONE_VALUE.exec(text.trim()) ?? []), ...loose] : [])
    .filter((value) => !plain.has(value) && !EMPTY_VARIABLE.test(value))
    .map((value) => ({ name: 'key', value, isPassword: true }))
  // A password that is also the name of the user or the database is all over the project.
  const isName = (value: string): boolean =>
    plain.has(value) || text.includes(`/${value}`) || text.includes(`@${value}`)
  return [...assigned, ...passwords, ...linesOfKeys(text), ...unnamed].map((secret: Secret) =>
    secret.isPassword && isName(secret.value) ? { ...secret, isPassword: false } : secret,
  )
}

/** Rewrites YAML's block values, PHP's `define` and a CSV with a header. */
function asAssignments(text: string): string {
  const [header = '', ...rows] = text.split(/\r?\n/)
  if (!/^[\w ]+(,[\w ]+)+$/.test(header))
    return text.replaceAll(/:[ \t]*[>|][+-]?\r?\n[ \t]+/g, ': ').replaceAll(/\bdefine\(\s*(['"]\w+['"])\s*,/g, '$1=')
  const names = header.replaceAll(' ', '_').split(',')
  return rows.flatMap((row) => row.split(',').map((value, index) => `${names[index]}=${value}`)).join('\n')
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
