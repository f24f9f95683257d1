export type WebAnswer =
  /** `url` is after the redirects that stayed on its host. */
  | { kind: 'page'; url: string; title?: string; markdown: string }
  /** Nothing was sent to the other host, or to the private address that the name leads to. Each has to be judged first. */
  | { kind: 'redirect'; url: string }
  | { kind: 'private'; url: string; address: string }

export interface WebResult {
  title: string
  url: string
  snippet: string
}

export interface Web {
  /** `address` is the private one that the URL's name may lead to. With `whole`, a page is not cut down to its main content. */
  fetch(url: string, request: { signal: AbortSignal; address?: string; whole?: boolean }): Promise<WebAnswer>
  /** The host that a search would go to, or nothing while no back end is set up. */
  searchHost(): string | undefined
  search(query: string, request: { signal: AbortSignal }): Promise<WebResult[]>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    web: Web
  }
}
