import { parentPort, workerData } from 'node:worker_threads'
import type { DocumentQuery, DocumentText } from '#sdk'
import { BridleError, messageOf } from '#sdk/errors'
import { damaged } from './formats.ts'

export type OfficeFormat = 'docx' | 'xlsx' | 'pptx'

export interface Jobs {
  readPdf(input: DocumentQuery & { bytes: Uint8Array }): Promise<DocumentText>
  read(
    input: DocumentQuery & ({ format: OfficeFormat; bytes: Uint8Array } | { format: 'csv' | 'text'; text: string }),
  ): Promise<DocumentText>
}

export type Outcome = { value: unknown } | { code: string; message: string }

/** Does the one job that this thread was started for. */
export async function serve(jobs: Partial<Jobs>, explain: (reason: string) => BridleError = damaged): Promise<void> {
  const { name, input } = workerData as { name: keyof Jobs; input: never }
  try {
    parentPort!.postMessage({ value: await jobs[name]!(input) })
  } catch (error) {
    const { code, message } = error instanceof BridleError ? error : explain(messageOf(error))
    parentPort!.postMessage({ code, message })
  }
}
