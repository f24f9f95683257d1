// Finds the secret values in a file's text, or in the environment.
import { isSecretFile, isSecretVariable, PASSWORD_IN_ADDRESS } from '#sdk'

export interface Secret {
  name: string
  value: string
}

/** Settings, which are read unasked and may have a token among them. */
const MAY_HOLD_TOKENS =
  /(^|[\\/])(\.npmrc|\.yarnrc\.yml|hosts\.yml|\.docker[\\/]config\.json|\.git[\\/]config)$|\.tf(vars|state)$/
/** `NAME=value`, `name: value`, `"name": "value"` and netrc's `password value`, each with or without quotes. */
const ASSIGNMENT =
  /(?<![\w.-])["']?([\w.-]{1,100})["']?[ \t]*(?:[=:：]|(?<=\bpassword[ \t]))[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"'{[](?:[^\r\n]*?))(?=[ \t]+#|[ \t]*$))/gm
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([^]*?)-----END|^Private-Lines: \d+([\w+/=\s]*)$/gm
const PGPASS_PASSWORD = /(?<=^[^\s:#]{1,256}:(?:\d{1,5}|\*):[^\s:]{1,99}:[^\s:]{1,99}:)\S+/gm
const RANDOM = /^(?=.*\d)(?=.*[a-z])[\w+/=-]{24,}$/i
/** A part of a name such as `acme-prod-assets-2024-eu1`. */
const NAME_PART = /^([A-Z]?[a-z]{1,12}\d{0,2}|[A-Z]{1,4}\d{0,2}|\d{1,8}[A-Za-z]?)$/
const REFERENCE = /^\$\{?\w+\}?$|^\$\(|^<.*>$/
const TOKEN_AS_USER = /(?<=https?:\/\/)[\w-]{24,256}(?=@)/
const ADDRESSES = new RegExp(`${PASSWORD_IN_ADDRESS.source}|${TOKEN_AS_USER.source}`, 'g')

export function mayHoldSecrets(path: string): boolean {
  return isSecretFile(path) || MAY_HOLD_TOKENS.test(path)
}

export function secretsInEnvironment(env: Record<string, string | undefined>): Secret[] {
  return Object.entries(env).flatMap(([name, value = '']) => secretsOfVariable(name, value))
}

/** In a file that is there to hold secrets, a long random value is one under any name. */
export function secretsInFile(text: string, holdsSecrets: boolean): Secret[] {
  const assigned = [...text.matchAll(ASSIGNMENT)].flatMap(([, name = '', ...forms]) => {
    const value = forms.find((form) => form !== undefined) ?? ''
    const found = secretsOfVariable(name, value)
    return found.length === 0 && holdsSecrets && isRandom(value) && !/PUBLIC/i.test(name) ? [{ name, value }] : found
  })
  const passwords = [ADDRESSES, ...(holdsSecrets ? [PGPASS_PASSWORD] : [])]
    .flatMap((pattern) => text.match(pattern) ?? [])
    .map((value) => ({ name: 'password', value }))
  const bareKey =
    holdsSecrets && isRandom(text.trim()) && !/=\w/.test(text) ? [{ name: 'key', value: text.trim() }] : []
  return [...assigned, ...passwords, ...bareKey, ...linesOfKeys(text)]
}

function isRandom(value: string): boolean {
  return RANDOM.test(value) && !value.split(/[-_/]/).every((part) => NAME_PART.test(part))
}

function secretsOfVariable(name: string, value: string): Secret[] {
  if (value.includes('PRIVATE KEY')) return linesOfKeys(value)
  if (REFERENCE.test(value) || !isSecretVariable(name, value)) return []
  const password = PASSWORD_IN_ADDRESS.exec(value)?.[0]
  if (password) return REFERENCE.test(password) ? [] : [{ name, value: password }]
  return value.split(/\r?\n/).flatMap((line) => (line.trim() ? [{ name, value: line.trim() }] : []))
}

/** Line by line, since tools number the lines of what they show. */
function linesOfKeys(text: string): Secret[] {
  const lines = [...text.matchAll(PRIVATE_KEY)].flatMap(([, pem, putty = '']) => (pem ?? putty).split(/\s+|\\[rn]/))
  return lines.filter(({ length }) => length >= 16).map((value) => ({ name: 'private-key', value }))
}
