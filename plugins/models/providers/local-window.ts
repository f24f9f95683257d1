import { type Http, isLoopback, type LocalServer, type ModelInfo } from '#sdk'
import { orUndefined } from '#sdk/shared'
import { mergeHeaders, openAccess, type Services, type TypedSecrets } from './access.ts'
import type { ProviderRef } from './entry.ts'
import type { Get, ServerReport } from './local-servers.ts'
import { describeModel, loadProvider, type PiModel, type Provider } from './provider.ts'

const ASK_MS = 3000
const LOAD_MS = 240_000
/** A server may be started again with another window at any time. One that would not tell is asked less often. */
const FRESH_MS = { told: 5000, silent: 300_000 }
const PRIVATE_HOST =
  /^(10|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(\.\d+)+$|^\[f[cd]|^[\w-]+$|\.(local|lan|internal|home\.arpa|ts\.net)$/
/** These drop part of a prompt that is too long. Each has its usual port. */
const CUTTING: Partial<Record<LocalServer, string>> = { ollama: '11434', lmstudio: '1234' }

interface Asking {
  typed?: TypedSecrets
  /** Of a request that is to follow. With it, a model that is not loaded is loaded. */
  signal?: AbortSignal
}

interface Memo {
  report?: ServerReport
  until: number
  /** Whether loading the model could tell more. */
  isUnloaded: boolean
}

const memos = new WeakMap<Http, Map<string, Memo>>()

export async function describe(
  services: Services,
  ref: ProviderRef,
  modelId: string,
  asking: Asking,
): Promise<ModelInfo | undefined> {
  const provider = await loadProvider(ref)
  const model = orUndefined(() => provider.model(modelId))
  return model && { ...describeModel(model), ...(await localWindow(services, provider, model, asking)) }
}

/** The window that a local server gives the model. A smaller one in the settings stands. */
export async function localWindow(
  services: Services,
  provider: Provider,
  model: PiModel,
  asking: Asking,
): Promise<Pick<ModelInfo, 'contextWindow' | 'server' | 'cutsSilently'> | undefined> {
  const declared = provider.entry.models?.find(({ id }) => id === model.id)?.contextWindow
  if (!provider.entry.api || !isWorthAsking(provider.id, new URL(model.baseUrl), declared)) return undefined

  const known = memos.get(services.http) ?? new Map<string, Memo>()
  memos.set(services.http, known)
  const key = `${model.baseUrl} ${model.id}`
  let memo = known.get(key)
  if (!memo || Date.now() >= memo.until || (memo.isUnloaded && asking.signal)) {
    // The request that follows explains a missing key or a server that is down.
    memo = await ask(services, provider, model, asking, memo?.report).catch(() => memo)
    if (memo) known.set(key, memo)
  }
  const { server, window } = memo?.report ?? {}
  if (!server || !window || (declared && declared < window)) return undefined
  return { contextWindow: window, server, cutsSilently: server in CUTTING }
}

/** A window in the settings saves the question, except where a wrong one would go unnoticed. */
function isWorthAsking(id: string, url: URL, declared: number | undefined): boolean {
  const isCutting = Object.entries(CUTTING).some(([server, port]) => url.port === port || id.includes(server))
  return isCutting || (!declared && (isLoopback(url) || PRIVATE_HOST.test(url.hostname)))
}

async function ask(
  services: Services,
  provider: Provider,
  model: PiModel,
  { typed, signal }: Asking,
  before?: ServerReport,
): Promise<Memo> {
  const [{ PROBES }, access] = await Promise.all([import('./local-servers.ts'), openAccess(services, provider, typed)])
  const { auth } = (await access.client.getAuth(model)) ?? {}
  const headers = mergeHeaders({ authorization: `Bearer ${auth?.apiKey}` }, auth?.headers, access.headers)
  const root = model.baseUrl.replace(/\/v1$/, '')

  async function send(path: string, milliseconds: number, init?: RequestInit): Promise<Response> {
    const limits = [AbortSignal.timeout(milliseconds), ...(signal ? [signal] : [])]
    return services.http.fetch(root + path, { headers, ...init, signal: AbortSignal.any(limits) })
  }

  let wasAnswered = true
  const get: Get = async (path) => {
    const response = await send(path, ASK_MS).catch(() => undefined)
    if (!response || response.status >= 500 || response.status === 401) wasAnswered = false
    return response?.json().catch(() => undefined)
  }

  let report = before && (await PROBES[before.server](get, model.id))
  report ??= (await Promise.all(Object.values(PROBES).map((probe) => probe(get, model.id)))).find(Boolean)
  // A server that is too busy to answer still has its window.
  if (!report && !wasAnswered) report = before
  if (report && !report.window && !signal)
    return {
      report: before?.server === report.server ? before : report,
      until: Date.now() + FRESH_MS.told,
      isUnloaded: true,
    }

  if (report && !report.window) {
    // The smallest request loads the model just as the real one would.
    const body = JSON.stringify({ model: model.id, messages: [{ role: 'user', content: 'Hi' }], max_tokens: 1 })
    const init = { method: 'POST', body, headers: { ...headers, 'content-type': 'application/json' } }
    const response = await send('/v1/chat/completions', LOAD_MS, init)
    await response.text()
    wasAnswered = response.ok
    report = await PROBES[report.server](get, model.id)
  }
  const isSilent = wasAnswered && !report?.window
  return { report, until: Date.now() + FRESH_MS[isSilent ? 'silent' : 'told'], isUnloaded: false }
}
