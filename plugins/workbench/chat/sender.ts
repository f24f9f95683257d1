import { codeOf, messageOf, type Submission, type Upload } from '#sdk'
import type { KernelClient } from '#sdk/ui'
import type { DraftFile } from './attachments.ts'
import { type DraftOwner, type DraftState, EMPTY_DRAFT, type Outgoing, putBack } from './draft.ts'
import type { Drafts } from './drafts.ts'
import type { SettleInterrupted } from './saved-draft.ts'

type Content = Pick<DraftState, 'text' | 'files'>

export type Send = (
  owner: DraftOwner,
  delivery: Submission['delivery'],
  onCreated: (sessionId: string) => void,
) => Promise<void>

export function hasContent({ text, files }: Content): boolean {
  return text.trim() !== '' || files.length > 0
}

function sameContent(a: Content, b: Content): boolean {
  return (
    a.text === b.text && a.files.length === b.files.length && a.files.every((file, index) => file === b.files[index])
  )
}

function uploadOf(file: DraftFile): Upload {
  return 'base64' in file ? { name: file.name, base64: file.base64 } : { name: file.name, entries: file.entries }
}

/** As after a refusal, no session is left of a first message that did not arrive. `onOpened` hears of one that did. */
export function createSettler(
  kernel: Pick<KernelClient, 'call'>,
  onOpened: (sessionId: string) => void,
): SettleInterrupted {
  async function settle(sessionId: string, id: string, opensSession = false): Promise<boolean> {
    const { arrived, sessionIsEmpty } = await kernel.call('agent.receipt', { sessionId, id })
    if (opensSession && sessionIsEmpty) await kernel.call('sessions.delete', { sessionId })
    if (opensSession && arrived) onOpened(sessionId)
    return arrived
  }
  // When in doubt, the message comes back.
  return async ({ id, sessionId, opensSession }) =>
    sessionId !== undefined && settle(sessionId, id, opensSession).catch(() => false)
}

/**
 * Sends drafts. The composer empties at once, so that the user can type on; if the send fails, the message is put back.
 * A first message creates the session, and whatever has been typed since moves over to it.
 */
export function createSender(kernel: Pick<KernelClient, 'call'>, drafts: Drafts): Send {
  const creating = new Map<string, Promise<string>>()

  /** A session whose first message is refused is deleted again. */
  async function create(
    { cwd, sessionId }: Required<DraftOwner>,
    deliver: () => Promise<void>,
    onCreated: () => void,
  ): Promise<string> {
    const draft = drafts.of({ cwd })
    const first = draft.getState().choices
    // The message is saved with its session's id first, so that no session is left that nothing knows of.
    await drafts.saved({ cwd }).sendingSaved()
    await kernel.call('sessions.create', { id: sessionId, cwd, choices: first }).catch((error: unknown) => {
      // It may or may not have been made.
      if (codeOf(error) === 'DISCONNECTED') kernel.call('sessions.delete', { sessionId }).catch(() => {})
      throw error
    })
    function moveOver(): void {
      const { text, files } = draft.getState()
      drafts.of({ cwd, sessionId }).setState({ text, files })
      onCreated()
      draft.setState({ ...EMPTY_DRAFT, problem: undefined })
    }
    try {
      await deliver()
    } catch (error) {
      if (codeOf(error) === 'DISCONNECTED') moveOver()
      else await kernel.call('sessions.delete', { sessionId })
      throw error
    }
    const { choices } = draft.getState()
    moveOver()
    // Large attachments take long enough for the user to choose again. The message has arrived whatever comes of this.
    if (choices !== first)
      await kernel
        .call('sessions.choose', { sessionId, choices })
        .catch((error: unknown) => drafts.of({ cwd, sessionId }).setState({ problem: messageOf(error) }))
    return sessionId
  }

  return async ({ cwd, sessionId }, delivery, onCreated) => {
    const saved = drafts.saved({ cwd, sessionId })
    const { draft } = saved
    const { text, files, unconfirmed, sending = [] } = draft.getState()
    if (!hasContent({ text, files })) return
    const id = unconfirmed && sameContent(unconfirmed, { text, files }) ? unconfirmed.id : crypto.randomUUID()
    const message: Outgoing = { id, text, files, sessionId }
    const replace = (...by: Outgoing[]): void =>
      draft.setState((now) => ({ sending: now.sending?.flatMap((each) => (each.id === id ? by : each)) }))
    async function deliver(to: string): Promise<void> {
      await saved.sendingSaved()
      await kernel.call('agent.send', { sessionId: to, id, text, files: files.map(uploadOf), delivery })
    }
    draft.setState({ sending: [...sending, message] })
    draft.setState({ text: '', files: [], problem: undefined, unconfirmed: undefined })
    try {
      if (!sessionId && creating.has(cwd)) {
        sessionId = await creating.get(cwd)
        replace({ ...message, sessionId })
      }
      if (sessionId) return await deliver(sessionId)
      const newId = crypto.randomUUID()
      replace({ ...message, sessionId: newId, opensSession: true })
      const created = create(
        { cwd, sessionId: newId },
        () => deliver(newId),
        () => onCreated((sessionId = newId)),
      ).finally(() => creating.delete(cwd))
      creating.set(cwd, created)
      await created
    } catch (error) {
      putBack(drafts.of({ cwd, sessionId }), message, messageOf(error))
    } finally {
      replace()
    }
  }
}
