import { type Finding, messageOf, parseModelName } from '#sdk'
import { openAccess, type Services } from './access.ts'
import { CATALOG } from './catalog.ts'
import type { AuthState, CatalogItem, ProviderView } from './contract.ts'
import { hasModelList } from './discovery.ts'
import { catalogFactsOf, credentialOf, secretName } from './entry.ts'
import { describeModel, loadProvider, type Provider } from './provider.ts'
import type { Providers } from './schema.ts'

type Ready = Exclude<AuthState, 'missing'>

export async function listCatalog(): Promise<CatalogItem[]> {
  const providers = await Promise.all([...CATALOG.keys()].map((id) => loadProvider({ id, entry: {} })))
  return providers
    .map((provider) => ({
      id: provider.id,
      name: provider.name,
      baseURL: provider.pi.baseUrl,
      hasSignIn: Boolean(provider.pi.auth.oauth),
      hasList: hasModelList(provider),
      models: provider.pi.getModels().map(({ id, name }) => ({ id, name })),
    }))
    .toSorted((a, b) => a.name.localeCompare(b.name, 'en'))
}

/** The providers in the settings, then the built-in ones that need no entry and show signs of use. */
export async function listProviders(services: Services, saved: Providers, defaultModel = ''): Promise<ProviderView[]> {
  const { credentials, host } = services
  // The keychain is not searched for every key in the catalog, as each lookup may bring up a dialog.
  const hasDeepSeekKey = await credentials.sourceOf('DEEPSEEK_API_KEY').catch(() => undefined)
  const inUse = [...CATALOG].filter(
    ([id, { credential = '' }]) =>
      host.env[credential] || id === parseModelName(defaultModel)?.provider || (id === 'deepseek' && hasDeepSeekKey),
  )
  const ids = new Set([...Object.keys(saved), ...inUse.map(([id]) => id)])
  return Promise.all(
    [...ids].map(async (id) => {
      const entry = saved[id] ?? {}
      const provider = await loadProvider({ id, entry })
      const auth = await authStateOf(services, provider).catch((): AuthState => 'missing')
      return {
        id,
        entry,
        auth,
        name: provider.name,
        isSaved: id in saved,
        models: provider.models().map(describeModel),
      }
    }),
  )
}

/** Throws, with the remedy, if the provider cannot sign in. */
async function authStateOf(services: Services, provider: Provider): Promise<Ready> {
  await openAccess(services, provider)
  const { credentials } = services
  const keyName = credentialOf(provider)
  const source = keyName && (await credentials.sourceOf(keyName))
  if (source) return source
  if (provider.entry.api) return 'not-needed'
  if (catalogFactsOf(provider)?.chain) return 'cloud'
  return (await credentials.sourceOf(secretName(provider.id, 'SIGN_IN'))) ? 'signed-in' : 'environment'
}

const READY: Record<Ready, string> = {
  environment: 'has its key in the environment.',
  keychain: 'has its key in the keychain.',
  memory: 'has a key that lasts until Bridle quits.',
  'signed-in': 'is signed in.',
  cloud: "uses this machine's cloud credentials, which were not checked.",
  'not-needed': 'needs no key.',
}

/** Whether a request to the chosen model could be sent. It sends none. */
export async function checkModel(services: Services, saved: Providers, name: string | undefined): Promise<Finding> {
  const topic = 'Model'
  const route = parseModelName(name ?? '')
  if (!route) {
    const detail =
      'No model is chosen. Pick one in Settings, or write "model: deepseek/deepseek-flash" in settings.yaml.'
    return { topic, status: 'warning', detail }
  }
  try {
    const provider = await loadProvider({ id: route.provider, entry: saved[route.provider] ?? {} })
    provider.model(route.model)
    const state = await authStateOf(services, provider)
    return { topic, status: 'ok', detail: `${name} ${READY[state]}` }
  } catch (error) {
    return { topic, status: 'error', detail: messageOf(error) }
  }
}
