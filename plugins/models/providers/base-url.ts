/** The URL may hold a secret, so no fault repeats it. */
export function faultInBaseUrl(text: string): string | undefined {
  if (!/^https?:\/\/\S+$/i.test(text) || !URL.canParse(text))
    return 'Give a full URL that starts with https:// or http://, such as https://example.com/v1.'
  const { username, password, search } = new URL(text)
  if (username || password) return 'Take the user name and password out of the URL. A key is named by "credential".'
  return search ? 'Take the "?" and what follows it out of the URL.' : undefined
}

const ENDPOINT = /\/(chat\/completions|responses|messages|models(\/[^/]+:\w+)?)$/

/** What a protocol's client needs, from a base URL in any of the forms that providers publish. */
export function normalizeBaseUrl(text: string, api: string): string {
  const { origin, pathname } = new URL(text)
  const typed = pathname.replace(/\/+$/, '')
  const path = typed.replace(ENDPOINT, '')
  switch (api) {
    case 'anthropic-messages':
      return origin + path.replace(/\/v1$/, '')
    case 'google-generative-ai':
      return origin + (typed ? path : '/v1beta')
    case 'openai-completions':
    case 'openai-responses':
      return origin + (typed ? path : '/v1')
    default:
      return origin + path
  }
}
