// What the two halves of this plugin say to each other.
import type { CredentialSource, CredentialStore, LocalServer, ModelInfo, NoInput } from '#sdk'
import type { ModelEntry, ProviderRef } from './entry.ts'

/** In a window below this, the prompt and a few files leave no room to work. */
export const SMALL_WINDOW = 16_000

/** How a provider is signed in: by a key from some source, or in one of the other ways. */
export type AuthState = CredentialSource | 'signed-in' | 'cloud' | 'not-needed' | 'missing'

export interface ProviderView extends ProviderRef {
  name: string
  /** False for a built-in provider that is here only because its key was found. */
  isSaved: boolean
  auth: AuthState
  models: ModelInfo[]
}

export interface CatalogItem {
  id: string
  name: string
  baseURL?: string
  /** Whether one can sign in with an account, in a browser. */
  hasSignIn: boolean
  /** Whether its endpoint can be asked for its models. */
  hasList: boolean
  models: { id: string; name: string }[]
}

/** A provider as it stands in the form. */
export interface Draft extends ProviderRef {
  /** Newly typed. Without it, the stored key applies. */
  key?: string
  /** Newly typed values, by the header's name. Each is stored as a secret, and the entry gets its name. */
  secretHeaders?: Record<string, string>
}

export interface TestResult {
  milliseconds: number
  /** What a local server gives the model. */
  window?: { contextWindow: number; server: LocalServer }
}

export interface SignInQuestion {
  id: string
  message: string
  isSecret: boolean
  choices?: { id: string; label: string }[]
}

export interface SignInProgress {
  done: boolean
  note?: string
  /** The page to open, and the code to enter there. */
  url?: string
  code?: string
  question?: SignInQuestion
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'models.catalog'(input: NoInput): CatalogItem[]
    /** Sends one small request, and throws its failure. */
    'models.test'(input: Draft & { model: string }): TestResult
    'models.discover'(input: Draft): ModelEntry[]
    /** With `isNew`, an id that is taken is refused. */
    'models.save'(input: Draft & { isNew: boolean; store?: CredentialStore }): void
    /** Also forgets its key, unless another provider uses it. */
    'models.remove'(input: { id: string }): void
    'models.answer'(input: { questionId: string; text: string }): void
  }
  interface RpcFeeds {
    'models.providers'(input: NoInput): ProviderView[]
    /** Watching starts the sign-in, and ceasing to cancels it. */
    'models.signIn'(input: { id: string; store: CredentialStore }): SignInProgress & { error?: string }
  }
}
