// Where a request goes, and how it signs in, for the protocols that Bridle sends itself.
import type * as Pi from '@earendil-works/pi-ai'
import { resolveAzureBaseUrl, resolveDeploymentName } from '@earendil-works/pi-ai/api/azure-openai-config'
import { buildCopilotDynamicHeaders, hasCopilotVisionInput } from '@earendil-works/pi-ai/api/github-copilot-headers'
import { resolveCloudflareModel } from '@earendil-works/pi-ai/providers/cloudflare-stream'
import { getOpenCodeSessionHeaders } from '@earendil-works/pi-ai/utils/identity'
import { type Access, mergeHeaders } from './access.ts'
import type { ChatOptions } from './chat-body.ts'
import type { Dialect } from './dialects.ts'
import type { Exchange } from './exchange.ts'
import type { PiModel } from './provider.ts'

export interface OwnRequest extends ChatOptions {
  access: Access
  exchange: Exchange
  /** The provider's `options`. */
  env?: Record<string, string>
  signal: AbortSignal
}

type Headers = Record<string, string>

interface Endpoint {
  /** The model at its real address. */
  target: PiModel
  apiKey?: string
  env: Record<string, string>
  /** All of a request's headers, given those of its protocol. */
  headersWith(this: void, own: Record<string, string | null>): Headers
}

/** A sign-in that has run out is renewed. */
export async function endpointOf(
  model: PiModel,
  { messages }: Pi.Context,
  { access, env: options, sessionId, signal }: OwnRequest,
): Promise<Endpoint> {
  const { auth = {}, env: found } = (await access.client.getAuth(model, { env: options, signal })) ?? {}
  const env = { ...found, ...options }
  const target = resolveCloudflareModel({ ...model, baseUrl: auth.baseUrl ?? model.baseUrl }, env)
  const headersWith: Endpoint['headersWith'] = (own) =>
    mergeHeaders(
      { accept: 'application/json', 'content-type': 'application/json', 'user-agent': access.userAgent, ...own },
      model.provider === 'github-copilot'
        ? buildCopilotDynamicHeaders({ messages, hasImages: hasCopilotVisionInput(messages) })
        : undefined,
      getOpenCodeSessionHeaders(target, sessionId),
      auth.headers,
      access.headers,
    )
  return { target, apiKey: auth.apiKey, env, headersWith }
}

/** For OpenAI's chat protocol. `modelId` is what the service calls the model. */
export async function chatEndpoint(
  model: PiModel,
  dialect: Dialect,
  context: Pi.Context,
  request: OwnRequest,
): Promise<{ url: string; headers: Headers; modelId: string }> {
  const { target, apiKey, env, headersWith } = await endpointOf(model, context, request)
  const isAzure = model.provider === 'azure' && !dialect.isCustom
  return {
    url: `${isAzure ? resolveAzureBaseUrl(target, { env }) : target.baseUrl}/chat/completions`,
    headers: headersWith({
      authorization: apiKey ? `Bearer ${apiKey}` : null,
      ...affinityHeaders(dialect, request.sessionId),
    }),
    modelId: isAzure ? resolveDeploymentName(target, { env }) : model.id,
  }
}

/** These keep a session on the machine that has its prompt cached. */
function affinityHeaders(dialect: Dialect, sessionId?: string): Headers {
  if (!sessionId || !dialect.sendSessionAffinityHeaders) return {}
  if (dialect.sessionAffinityFormat === 'openrouter') return { 'x-session-id': sessionId }
  return { session_id: sessionId, 'x-client-request-id': sessionId, 'x-session-affinity': sessionId }
}
