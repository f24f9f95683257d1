import { parentPort, workerData } from 'node:worker_threads'
import type { DocumentBytes, DocumentRenderer } from '#sdk'
import { BridleError, messageOf } from '#sdk/errors'

export type Converted = Awaited<ReturnType<DocumentRenderer['toPdf']>>
export type Drawn = Awaited<ReturnType<DocumentRenderer['draw']>>

export interface Jobs {
  draw(input: { bytes: Uint8Array; numbers: number[]; fonts: string[] }): Promise<Drawn>
  /** A copy that is safe to hand to a program that lays it out. */
  prepare(input: DocumentBytes): Converted
}

/** Inside a thread, a message starts with its verb. The file's name is put before it on the way out. */
export function damaged(reason: string): BridleError {
  return new BridleError('DOCUMENT_DAMAGED', `is damaged: ${reason.replace(/\.$/, '')}. Ask for another copy.`)
}

export function encrypted(): BridleError {
  return new BridleError('DOCUMENT_ENCRYPTED', 'is encrypted. Ask for a copy saved without a password.')
}

/** Does the one job that this thread was started for. */
export async function serve(jobs: Partial<Jobs>): Promise<void> {
  const { name, input } = workerData as { name: keyof Jobs; input: never }
  try {
    parentPort!.postMessage({ value: await jobs[name]!(input) })
  } catch (error) {
    const { code, message } = error instanceof BridleError ? error : damaged(messageOf(error))
    parentPort!.postMessage({ code, message })
  }
}
