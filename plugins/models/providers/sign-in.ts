import type { AuthEvent, AuthPrompt } from '@earendil-works/pi-ai'
import { BridleError, type CredentialStore, messageOf } from '#sdk'
import { saveSignIn, type Services } from './access.ts'
import type { SignInProgress } from './contract.ts'
import { scrub } from './failure.ts'
import { loadProvider } from './provider.ts'

export interface SignInOptions {
  id: string
  store: CredentialStore
  deviceId(this: void): string
  /** The questions that wait for the user, by id. */
  questions: Map<string, (answer: string) => void>
  show(this: void, progress: SignInProgress): void
  signal: AbortSignal
}

/** Runs a provider's OAuth flow and keeps its tokens. The window sees only the steps. */
export async function signIn(services: Services, options: SignInOptions): Promise<void> {
  const { id, questions, signal } = options
  const provider = await loadProvider({ id, entry: {} })
  const { oauth } = provider.pi.auth
  if (!oauth) throw new BridleError('NO_SIGN_IN', `${provider.name} takes an API key, and has no other way to sign in.`)

  let progress: SignInProgress = { done: false }
  const update = (changes: Partial<SignInProgress>): void => options.show((progress = { ...progress, ...changes }))

  function notify(event: AuthEvent): void {
    if (event.type === 'auth_url') update({ url: event.url })
    else if (event.type === 'device_code') update({ url: event.verificationUri, code: event.userCode })
    else update({ note: event.message })
  }

  async function prompt(asked: AuthPrompt): Promise<string> {
    const questionId = crypto.randomUUID()
    const withdrawn = AbortSignal.any(asked.signal ? [signal, asked.signal] : [signal])
    const choices =
      asked.type === 'select' ? asked.options.map(({ id: each, label }) => ({ id: each, label })) : undefined
    withdrawn.throwIfAborted()
    try {
      return await new Promise((resolve, reject) => {
        questions.set(questionId, resolve)
        withdrawn.addEventListener('abort', () => reject(withdrawn.reason))
        update({ question: { id: questionId, message: asked.message, isSecret: asked.type === 'secret', choices } })
      })
    } finally {
      questions.delete(questionId)
      if (progress.question?.id === questionId) update({ question: undefined })
    }
  }

  try {
    update({})
    const tokens = await oauth.login({ signal, notify, prompt }, { agentName: 'Bridle', getDeviceId: options.deviceId })
    await saveSignIn(services, id, tokens, options.store)
    options.show({ done: true })
  } catch (error) {
    throw new BridleError('AUTH', `Signing in to ${provider.name} failed: ${scrub(messageOf(error), [])}`)
  }
}
