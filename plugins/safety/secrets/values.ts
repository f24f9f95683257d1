// Finds the secret values in a file's text, or in the environment.
import { isSecretVariable, PASSWORD_IN_ADDRESS } from '#sdk'

export interface Secret {
  name: string
  value: string
}

/** `NAME=value`, `name: value`, `"name": "value"` and netrc's `password value`, each with or without quotes. */
const ASSIGNMENT =
  /(?<![\w.-])["']?([\w.-]{1,100})["']?[ \t]*(?:[=:：]|(?<=\bpassword[ \t]))[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"'{[](?:[^\r\n]*?))(?=[ \t]+#|[ \t]*$))/gm
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([^]*?)-----END/g
const RANDOM = /^(?=.*\d)(?=.*[a-z])[\w+/=-]{24,}$/i
/** A part of a name such as `acme-prod-assets-2024-eu1`. */
const NAME_PART = /^([A-Z]?[a-z]{1,12}\d{0,2}|[A-Z]{1,4}\d{0,2}|\d{1,8}[A-Za-z]?)$/
const REFERENCE = /^\$\{?\w+\}?$|^\$\(|^<.*>$/
const TOKEN_AS_USER = /(?<=https?:\/\/)[\w-]{24,256}(?=@)/
const ADDRESSES = new RegExp(`${PASSWORD_IN_ADDRESS.source}|${TOKEN_AS_USER.source}`, 'g')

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
  const passwords = (text.match(ADDRESSES) ?? []).map((value) => ({ name: 'password', value }))
  return [...assigned, ...passwords, ...linesOfKeys(text)]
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
  const lines = [...text.matchAll(PRIVATE_KEY)].flatMap(([, body = '']) => body.split(/\s+|\\[rn]/))
  return lines.filter(({ length }) => length >= 16).map((value) => ({ name: 'private-key', value }))
}
