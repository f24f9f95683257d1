import type { Provider } from '@earendil-works/pi-ai'
import { registerLazyBedrockProvider } from '@earendil-works/pi-ai/lazy-bedrock-provider'
import { registerLazyOAuthFlows } from '@earendil-works/pi-ai/lazy-oauth'
import { builtinProviders } from '@earendil-works/pi-ai/providers/all'
import { BridleError } from '#sdk'

// Without these, pi-ai loads both through specifiers that a bundler cannot follow.
registerLazyBedrockProvider()
registerLazyOAuthFlows()

const providers = new Map(builtinProviders().map((provider) => [provider.id, adapted(provider)]))

function adapted(provider: Provider): Provider {
  const { apiKey } = provider.auth
  // This sign-in works only by passing for Anthropic's own client, and Bridle goes by its own name.
  if (provider.id === 'anthropic') return { ...provider, auth: { apiKey } }
  if (provider.id !== 'amazon-bedrock' || !apiKey) return provider
  // pi-ai looks only at variables, while the AWS chain also has the default profile and the machine's role.
  const resolve: typeof apiKey.resolve = async (input) => (await apiKey.resolve(input)) ?? { auth: {} }
  return { ...provider, auth: { apiKey: { ...apiKey, resolve } } }
}

export function builtin(id: string): Provider {
  const provider = providers.get(id)
  if (!provider) throw new BridleError('NO_ADAPTER', `There is no provider "${id}". Add it in Settings, under Models.`)
  return provider
}
