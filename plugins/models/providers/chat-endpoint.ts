import type * as Pi from '@earendil-works/pi-ai'
import { resolveAzureBaseUrl, resolveDeploymentName } from '@earendil-works/pi-ai/api/azure-openai-config'
import { buildCopilotDynamicHeaders, hasCopilotVisionInput } from '@earendil-works/pi-ai/api/github-copilot-headers'
import { resolveCloudflareModel } from '@earendil-works/pi-ai/providers/cloudflare-stream'
import { getOpenCodeSessionHeaders } from '@earendil-works/pi-ai/utils/identity'
import { mergeHeaders } from './access.ts'
import type { ChatRequest } from './chat-client.ts'
import type { Dialect } from './dialects.ts'
import type { PiModel } from './provider.ts'

interface ChatEndpoint {
  url: string
  headers: Record<string, string>
  /** What the service calls the model. */
  modelId: string
}

/** Where a request in OpenAI's chat protocol goes, and how it signs in. A sign-in that has run out is renewed. */
export async function chatEndpoint(
  model: PiModel,
  dialect: Dialect,
  { messages }: Pi.Context,
  { access, env: options, sessionId, signal }: ChatRequest,
): Promise<ChatEndpoint> {
  const { auth = {}, env: found } = (await access.client.getAuth(model, { env: options, signal })) ?? {}
  const env = { ...found, ...options }
  const target = resolveCloudflareModel({ ...model, baseUrl: auth.baseUrl ?? model.baseUrl }, env)
  const isAzure = model.provider === 'azure' && !dialect.isCustom
  const headers = mergeHeaders(
    {
      accept: 'application/json',
      'content-type': 'application/json',
      'user-agent': access.userAgent,
      authorization: auth.apiKey ? `Bearer ${auth.apiKey}` : null,
    },
    model.provider === 'github-copilot'
      ? buildCopilotDynamicHeaders({ messages, hasImages: hasCopilotVisionInput(messages) })
      : undefined,
    sessionId ? affinityHeaders(dialect, sessionId) : undefined,
    getOpenCodeSessionHeaders(target, sessionId),
    auth.headers,
    access.headers,
  )
  return {
    url: `${isAzure ? resolveAzureBaseUrl(target, { env }) : target.baseUrl}/chat/completions`,
    headers,
    modelId: isAzure ? resolveDeploymentName(target, { env }) : model.id,
  }
}

/** These keep a session on the machine that has its prompt cached. */
function affinityHeaders(dialect: Dialect, sessionId: string): Record<string, string> {
  if (!dialect.sendSessionAffinityHeaders) return {}
  if (dialect.sessionAffinityFormat === 'openrouter') return { 'x-session-id': sessionId }
  return { session_id: sessionId, 'x-client-request-id': sessionId, 'x-session-affinity': sessionId }
}
