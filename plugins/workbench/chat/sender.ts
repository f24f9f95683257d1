import { codeOf, messageOf, type Submission, type Upload } from '#sdk'
import type { KernelClient } from '#sdk/ui'
import type { DraftFile } from './attachments.ts'
import { type DraftOwner, type Drafts, type DraftState, EMPTY_DRAFT } from './drafts.ts'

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

/**
 * Sends drafts. The composer empties at once, so that the user can type on; if the send fails, the message is put back.
 * A first message creates the session, and whatever has been typed since moves over to it.
 */
export function createSender(kernel: Pick<KernelClient, 'call'>, drafts: Drafts): Send {
  const creating = new Map<string, Promise<string>>()
  /** A send whose answer was lost may have arrived. Under the same id, sending it again does no harm. */
  let unconfirmed: (Content & { id: string }) | undefined

  /** A session whose first message is refused is deleted again. */
  async function create(
    cwd: string,
    deliver: (sessionId: string) => Promise<void>,
    onCreated: (sessionId: string) => void,
  ): Promise<string> {
    const draft = drafts.of({ cwd })
    const first = draft.getState().choices
    const { id: sessionId } = await kernel.call('sessions.create', { cwd, choices: first })
    function moveOver(): void {
      const { text, files } = draft.getState()
      drafts.of({ cwd, sessionId }).setState({ text, files })
      onCreated(sessionId)
      draft.setState({ ...EMPTY_DRAFT, problem: undefined })
    }
    try {
      await deliver(sessionId)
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
    const draft = drafts.of({ cwd, sessionId })
    const { text, files } = draft.getState()
    if (!hasContent({ text, files })) return
    const id = unconfirmed && sameContent(unconfirmed, { text, files }) ? unconfirmed.id : crypto.randomUUID()
    const deliver = (to: string): Promise<void> =>
      kernel.call('agent.send', { sessionId: to, id, text, files: files.map(uploadOf), delivery })
    const count = (by: number): void => {
      if (files.length > 0) draft.setState(({ uploading = 0 }) => ({ uploading: Math.max(uploading + by, 0) }))
    }
    unconfirmed = undefined
    draft.setState({ text: '', files: [], problem: undefined })
    count(1)
    try {
      if (!sessionId && creating.has(cwd)) sessionId = await creating.get(cwd)
      if (sessionId) return await deliver(sessionId)
      const created = create(cwd, deliver, (made) => onCreated((sessionId = made))).finally(() => creating.delete(cwd))
      creating.set(cwd, created)
      await created
    } catch (error) {
      unconfirmed = { id, text, files }
      drafts.of({ cwd, sessionId }).setState((now) => ({
        text: [text, now.text].filter(Boolean).join('\n'),
        files: [...files, ...now.files],
        problem: messageOf(error),
      }))
    } finally {
      count(-1)
    }
  }
}
