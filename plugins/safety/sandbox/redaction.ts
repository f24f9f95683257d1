// A settings file as a command may see it: with its mirrors and names, and without passwords, tokens or proxies.
import { SECRET_STEMS, SECRET_WORDS } from '#sdk'

/** Wider than for a variable, as a line too many is only left out. */
const SECRET = String.raw`(${SECRET_STEMS}|(?:${SECRET_WORDS})\b|auth(?!or(?!iz))|pwd|cookie|extraheader)[\w.-]*`
const ELEMENT = new RegExp(String.raw`<(servers|[\w.-]{0,80}${SECRET})>[^]*?</\1>`, 'gi')
const INLINE_FIELD = new RegExp(String.raw`,\s*[\w.-]{0,80}${SECRET}\s*[=:]\s*("[^"\n]*"|'[^'\n]*')`, 'gi')
const ASSIGNMENT = new RegExp(String.raw`${SECRET}(["']?\s*[=:]\s*[^\s/]|[\s(]+["'])`, 'i')
const IN_ADDRESS = /(?<=https?:\/\/)[^/\s"'<]+@/gi
/** Gradle's properties are where people keep secrets, under any name. */
const GRADLE_OWN = /^\s*((org\.gradle|kotlin|android)\.|$)/

export function withoutSecrets(file: string, text: string): string {
  const bare = text.replaceAll(IN_ADDRESS, '')
  if (file.endsWith('.xml')) return bare.replaceAll(ELEMENT, '')
  const keeps = (line: string): boolean =>
    !ASSIGNMENT.test(line) && (!file.endsWith('gradle.properties') || GRADLE_OWN.test(line))
  return bare.replaceAll(INLINE_FIELD, '').split('\n').filter(keeps).join('\n')
}

/** The user's own proxy is out of reach, and a program would prefer it to the sandbox's. */
export function withoutProxies(text: string): string {
  return text.replaceAll(/<proxies>[^]*?<\/proxies>|^[ \t]*(https?[-_]?)?proxy\b.*$/gim, '')
}
