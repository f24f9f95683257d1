// How addresses are written by a model or a person, and how they are shown to them.
import { BridleError } from '#sdk'
import { decodeAddress, orUndefined } from '#sdk/shared'

/** Names under `.localhost` are secure contexts, and can be nobody's but ours. */
export const WORKSPACE_HOST = 'workspace.localhost'
/** For files outside the workspace, by their whole paths. */
export const FILES_HOST = 'files.localhost'
export const CARD_HOST = '.card.localhost'

const MAX_ADDRESS_CHARS = 8000
const PORT = /^:?\d{2,5}(?=$|[/?#])/
const HOST_AND_PORT = /^([\w.-]{2,}|\[[\d:a-f]+\]):\d+(?=$|[/?#])|^localhost(?=$|\/)/i
const SITE = /^(www\.[\w.-]+|[\w.-]+\.(com|org|net|edu|gov|io|dev|ai|cn))(?=$|[/?#])/i
const SERVED = /http:\/\/(?:workspace\.localhost\/|files\.localhost(?=\/)|([\w-]+)\.card\.localhost\/)([^\s"')]*)/g

/** `rest` is the query and the fragment. */
export type Address = { kind: 'file'; path: string; rest: string } | { kind: 'card' | 'web'; url: URL }

export function isServed(hostname: string): boolean {
  return hostname === WORKSPACE_HOST || hostname === FILES_HOST || hostname.endsWith(CARD_HOST)
}

export function pathIn({ hostname, pathname }: URL): string {
  const path = decodeAddress(pathname)
  const isAbsolute = hostname === FILES_HOST || hostname === ''
  return isAbsolute ? path.replace(/^\/(?=[a-z]:\/)/i, '') : path.replace(/^\/+/, '')
}

export function urlOfFile(path: string, inside: boolean): string {
  const names = path.split(/[\\/]/).filter((name) => name && name !== '.')
  return `http://${inside ? WORKSPACE_HOST : FILES_HOST}/${names.map(encodeURIComponent).join('/')}`
}

export function parseAddress(written: string): Address {
  const text = written.trim()
  if (!text || text.length > MAX_ADDRESS_CHARS)
    throw new BridleError('BAD_ADDRESS', `An address has from 1 to ${MAX_ADDRESS_CHARS} characters.`)
  const whole = withScheme(text)
  if (!whole) {
    const [, path = text, rest = ''] = /^(.*?(?:\.html?|\/))([?#].*)$/i.exec(text) ?? []
    return { kind: 'file', path, rest }
  }
  const url = URL.canParse(whole) ? new URL(whole) : undefined
  if (
    !url ||
    !(/^https?:$/.test(url.protocol) || (url.protocol === 'file:' && !url.host)) ||
    url.username ||
    url.password
  )
    throw new BridleError(
      'BAD_ADDRESS',
      `${text} cannot be opened. Give a file, a port or an http or https address, with no password in it.`,
    )
  if (url.hostname.endsWith(CARD_HOST)) return { kind: 'card', url }
  if (!url.host || isServed(url.hostname))
    return { kind: 'file', path: pathIn(url) || '.', rest: url.search + url.hash }
  if (url.hostname === '0.0.0.0') url.hostname = 'localhost'
  return { kind: 'web', url }
}

/** Nothing for a path. */
function withScheme(text: string): string | undefined {
  if (/^card:[\w-]+$/.test(text)) return `http://${text.slice('card:'.length)}${CARD_HOST}/`
  if (PORT.test(text)) return `http://localhost:${text.replace(/^:/, '')}`
  if (HOST_AND_PORT.test(text)) return `http://${text}`
  if (SITE.test(text)) return `https://${text}`
  return /^[a-z][a-z\d+-]+:/i.test(text) ? text : undefined
}

/** With each address that Bridle serves as the path or the card that it stands for. */
export function shown(text: string): string {
  return text.replaceAll(SERVED, (_, card: string | undefined, path: string) => {
    const plain = orUndefined(() => decodeURI(path)) ?? path
    return plain || (card ? `card:${card}` : './')
  })
}

/** For an address that is stored, since its query may hold a token. */
export function withoutQuery(url: string): string {
  return url.split('?')[0]!
}
