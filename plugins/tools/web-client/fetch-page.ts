import dns from 'node:dns/promises'
import type { LookupAddress } from 'node:dns'
import { isIP } from 'node:net'
import ipaddr from 'ipaddr.js'
import { Agent, fetch as fetchWith } from 'undici'
import { BridleError, type Documents, type Http, isLoopback, type Web, type WebAnswer } from '#sdk'
import { pdfText } from './pdf-text.ts'
import type { readable } from './readable.ts'
import { bodyOf, reaching } from './transfer.ts'

const MAX_REDIRECTS = 10
const READABLE = /^(text\/|application\/([\w.-]+\+)?(json|xml|javascript|yaml)$|$)/
const UNTYPED = /^(\w+\/(octet-stream|(force-|x-)?download))?$/
const MAX_PDF_BYTES = 32 * 2 ** 20

type Request = Parameters<Web['fetch']>[1]

function isPrivate({ address }: LookupAddress): boolean {
  // Proxy tools that work at the level of DNS give every public name an address in this range.
  return ipaddr.process(address).range() !== 'unicast' && !/^198\.1[89]\./.test(address)
}

/** Connects to the addresses that were judged, whatever the name leads to a moment later. */
function pinnedTo(addresses: LookupAddress[]): Agent {
  const [{ address, family }] = addresses as [LookupAddress]
  return new Agent({
    connect: { lookup: (_, { all }, done) => (all ? done(null, addresses) : done(null, address, family)) },
  })
}

export async function fetchPage(
  client: { http: Http; version: string; documents?: Documents },
  url: URL,
  request: Request,
  hops = 0,
): Promise<WebAnswer> {
  const { signal } = request
  const init = {
    redirect: 'manual',
    signal,
    headers: {
      'User-Agent': `Mozilla/5.0 (compatible; Bridle/${client.version})`,
      Accept: 'text/markdown, text/html;q=0.9, */*;q=0.5',
    },
  } as const

  // An address or `localhost` says where it leads, and behind a proxy it is the proxy that looks a name up.
  const named =
    !isIP(url.hostname.replaceAll(/[[\]]/g, '')) && !isLoopback(url) && !(await client.http.proxyFor(url.href))
  const found = named ? await reaching(url, dns.lookup(url.hostname, { all: true })) : []
  const allowed = found.filter((each) => !isPrivate(each) || each.address === request.address)
  if (named && allowed.length === 0) return { kind: 'private', url: url.href, address: found[0]!.address }

  const dispatcher = named ? pinnedTo(allowed) : undefined
  try {
    const response = await reaching(
      url,
      dispatcher
        ? (fetchWith(url, { ...init, dispatcher }) as unknown as Promise<Response>)
        : client.http.fetch(url, init),
    )
    const location = response.status >= 301 && response.status <= 308 && response.headers.get('location')
    const page = location ? undefined : await pageOf(response, url, request, client.documents)
    if (page && !page.movedTo) return { kind: 'page', url: url.href, ...page }

    if (location) await response.body?.cancel()
    // Servers put raw UTF-8 here, which arrives a byte to a character.
    const next = page?.movedTo ?? new URL(Buffer.from(location || '', 'latin1').toString(), url)
    if (next.host !== url.host || !/^https?:$/.test(next.protocol)) return { kind: 'redirect', url: next.href }
    if (hops === MAX_REDIRECTS) throw new BridleError('WEB_REDIRECTS', `${url.href} redirects in circles.`)
    return await fetchPage(client, next, request, hops + 1)
  } finally {
    void dispatcher?.destroy()
  }
}

async function pageOf(
  response: Response,
  url: URL,
  { whole, signal }: Request,
  documents?: Documents,
): ReturnType<typeof readable> {
  const [type = '', charset] = (response.headers.get('content-type') ?? '')
    .toLowerCase()
    .split(/\s*;(?:.*charset="?([\w-]+))?/)
  const fileName = `${url.pathname} ${response.headers.get('content-disposition')}`
  const isPdf = /^application\/(x-)?pdf$/.test(type) || (UNTYPED.test(type) && /\.pdf\b/i.test(fileName))
  if (response.ok && isPdf && documents)
    return { markdown: await pdfText(documents, url, await bodyOf(response, url, MAX_PDF_BYTES), signal) }
  if (!response.ok || !READABLE.test(type)) {
    await response.body?.cancel()
    const why = response.ok
      ? `is ${type}, not a page or text. Download it with a command, then read the file.`
      : `answered ${response.status} ${response.statusText}`
    throw new BridleError('WEB_REFUSED', `${url.href} ${why}`)
  }
  return (await import('./readable.ts')).readable(await bodyOf(response, url), { type, charset, url, whole })
}
