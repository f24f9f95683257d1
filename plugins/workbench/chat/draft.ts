import type { StoreApi } from 'zustand'
import type { SessionChoices } from '#sdk'
import type { DraftFile } from './attachments.ts'

/** A message that has left the composer. */
export interface Outgoing extends Pick<DraftState, 'text' | 'files'> {
  id: string
  /** Absent while it waits for the session that an earlier message opens. */
  sessionId?: string
  /** The session is created for it, and may not exist yet. */
  opensSession?: boolean
}

export interface DraftState {
  text: string
  files: readonly DraftFile[]
  /** What was chosen for a session that does not exist yet. */
  choices: SessionChoices
  /** Why the last thing that the user tried was refused. It is not saved. */
  problem?: string
  /** What is still being read. Only the names are saved, to say what is missing if the app closes meanwhile. */
  reading?: readonly { name: string }[]
  /** This window's messages that are on their way. They stay saved until they have arrived. */
  sending?: readonly Outgoing[]
  /** A send whose answer was lost may have arrived. Under the same id, sending it again does no harm. */
  unconfirmed?: Outgoing
}

export type Draft = StoreApi<DraftState>

/** A session, or the next new session in a folder. */
export interface DraftOwner {
  cwd: string
  sessionId?: string
}

export const EMPTY_DRAFT: DraftState = { text: '', files: [], choices: {} }

export function appendText(draft: Draft, addition: string): void {
  const gap = addition.includes('\n') ? '\n' : ' '
  draft.setState(({ text }) => ({ text: /\S$/.test(text) ? text + gap + addition : text + addition }))
}

export function putBack(draft: Draft, message: Outgoing, problem: string): void {
  draft.setState(({ text, files }) => ({
    // The app may have closed before the composer was saved as empty.
    text: text === message.text ? text : [message.text, text].filter(Boolean).join('\n'),
    files: [...message.files, ...files.filter(({ id }) => !message.files.some((file) => file.id === id))],
    unconfirmed: message,
    problem,
  }))
}
