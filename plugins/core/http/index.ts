import type { Dispatcher, RequestInit as ProxiedInit } from 'undici'
import { type Context, isLoopback, type TextPost, type TextResponse, wholeText } from '#sdk'
import { asResponse, asText, postText } from './post-text.ts'
import { isExempt, proxyFromEnvironment } from './proxy-rules.ts'
import { trustSystemCertificates } from './system-certificates.ts'

export const name = 'http'
export const inject = ['host', 'desktop']

const directFetch = globalThis.fetch

async function sendDirect(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  if (input instanceof Request || init?.method !== 'POST' || typeof init.body !== 'string')
    return directFetch(input, init)
  const url = String(input)
  const headers = Object.fromEntries(new Headers(init.headers))
  const incoming = await postText(url, { body: init.body, headers, signal: init.signal ?? undefined })
  return incoming ? asResponse(url, incoming) : directFetch(input, init)
}

async function* decoded({ body }: Response): AsyncGenerator<string> {
  if (body) yield* body.pipeThrough(new TextDecoderStream())
}

export function apply(ctx: Context): void {
  const { host, desktop } = ctx
  const agents = new Map<string, Dispatcher>()

  async function proxyFor(address: string): Promise<string | undefined> {
    const url = new URL(address)
    const isDirect = !url.protocol.startsWith('http') || isLoopback(url) || isExempt(host.env, url)
    const proxy = isDirect ? undefined : (proxyFromEnvironment(host.env, url) ?? (await desktop.resolveProxy(url.href)))
    // Whatever connects asks this first. Reading the store takes tens of milliseconds, so it waits for the first need.
    if (url.protocol === 'https:' || proxy?.startsWith('https:'))
      await trustSystemCertificates((error) => ctx.logger.warn('The system’s certificates could not be read:', error))
    return proxy
  }

  async function fetch(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
    const proxy = await proxyFor(typeof input === 'object' && 'url' in input ? input.url : String(input))
    if (!proxy) return sendDirect(input, init)

    const undici = await import('undici')
    const dispatcher = agents.get(proxy) ?? new undici.ProxyAgent(proxy)
    agents.set(proxy, dispatcher)
    // The runtime's Request and Response are not this undici's classes, so each is rebuilt as it crosses.
    const request = new Request(input, init)
    const response = await undici.fetch(request.url, {
      method: request.method,
      headers: [...request.headers],
      body: request.body && (await request.arrayBuffer()),
      redirect: request.redirect,
      signal: init?.signal ?? request.signal,
      dispatcher,
    } as ProxiedInit)
    const { status, statusText, url, redirected } = response
    const native = new Response(response.body as ReadableStream | null, {
      status,
      statusText,
      headers: [...response.headers],
    })
    return Object.defineProperties(native, { url: { value: url }, redirected: { value: redirected } })
  }

  async function post(url: string, request: TextPost): Promise<TextResponse> {
    const isDirect = !(await proxyFor(url))
    const incoming = isDirect && (await postText(url, request))
    if (incoming) return asText(url, incoming)
    const response = await (isDirect ? directFetch : fetch)(url, {
      ...request,
      body: wholeText(request.body),
      method: 'POST',
    })
    const headers = Object.fromEntries(response.headers)
    return { url: response.url, status: response.status, headers, text: decoded(response) }
  }

  ctx.provide('http', { fetch, post, proxyFor })

  // Libraries that cannot be given a fetch, such as sign-in flows, need the proxy too.
  ctx.effect(() => {
    globalThis.fetch = fetch
    return () => {
      if (globalThis.fetch === fetch) globalThis.fetch = directFetch
      for (const agent of agents.values()) void agent.destroy()
    }
  })
}
