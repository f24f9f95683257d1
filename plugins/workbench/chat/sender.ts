import { messageOf, type Submission } from '#sdk'
import type { KernelClient } from '#sdk/ui'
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

/**
 * Sends drafts. The composer empties at once, so that the user can type on; if the send fails, the message is put back.
 * A first message creates the session, and whatever has been typed since moves over to it.
 */
export function createSender(kernel: Pick<KernelClient, 'call'>, drafts: Drafts): Send {
  const creating = new Map<string, Promise<string>>()
  /** A send whose answer was lost may have arrived. Under the same id, sending it again does no harm. */
  let unconfirmed: (Content & { id: string }) | undefined

  async function create(cwd: string, onCreated: (sessionId: string) => void): Promise<string> {
    const draft = drafts.of({ cwd })
    try {
      const { id: sessionId } = await kernel.call('sessions.create', { cwd, choices: draft.getState().choices })
      drafts.of({ cwd, sessionId }).setState({ ...draft.getState(), choices: {} })
      onCreated(sessionId)
      draft.setState(EMPTY_DRAFT, true)
      return sessionId
    } finally {
      creating.delete(cwd)
    }
  }

  return async ({ cwd, sessionId }, delivery, onCreated) => {
    const draft = drafts.of({ cwd, sessionId })
    const { text, files } = draft.getState()
    if (!hasContent({ text, files })) return
    const id = unconfirmed && sameContent(unconfirmed, { text, files }) ? unconfirmed.id : crypto.randomUUID()
    unconfirmed = undefined
    draft.setState({ text: '', files: [], problem: undefined })
    try {
      if (!sessionId && !creating.has(cwd)) creating.set(cwd, create(cwd, onCreated))
      sessionId ??= (await creating.get(cwd))!
      await kernel.call('agent.send', {
        sessionId,
        id,
        text,
        files: files.map(({ name, base64 }) => ({ name, base64 })),
        delivery,
      })
    } catch (error) {
      unconfirmed = { id, text, files }
      drafts.of({ cwd, sessionId }).setState((now) => ({
        text: [text, now.text].filter(Boolean).join('\n'),
        files: [...files, ...now.files],
        problem: messageOf(error),
      }))
    }
  }
}
