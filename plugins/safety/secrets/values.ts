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
const REFERENCE = /^\$\{?\w+\}?$|^\$\(|^<.*>$/
const ADDRESSES = new RegExp(PASSWORD_IN_ADDRESS, 'g')

export function secretsInEnvironment(env: Record<string, string | undefined>): Secret[] {
  return Object.entries(env).flatMap(([name, value = '']) => secretsOfVariable(name, value))
}

/** In a file that is there to hold secrets, a long random value is one under any name. */
export function secretsInFile(text: string, holdsSecrets: boolean): Secret[] {
  const assigned = [...text.matchAll(ASSIGNMENT)].flatMap(([, name = '', ...forms]) => {
    const value = forms.find((form) => form !== undefined) ?? ''
    const found = secretsOfVariable(name, value)
    return found.length === 0 && holdsSecrets && RANDOM.test(value) && !/PUBLIC/i.test(name) ? [{ name, value }] : found
  })
  const passwords = (text.match(ADDRESSES) ?? []).map((value) => ({ name: 'password', value }))
  return [...assigned, ...passwords, ...linesOfKeys(text)]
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
