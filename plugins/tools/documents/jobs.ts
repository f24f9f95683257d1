import { parentPort, workerData } from 'node:worker_threads'
import type { DocumentQuery, DocumentText } from '#sdk'
import { BridleError, messageOf } from '#sdk/errors'
import type { WriteArgs } from './arguments.ts'
import type { EditArgs } from './edit-arguments.ts'
import { damaged } from './formats.ts'
import type { Contents } from './write-contents-pages.ts'

export type OfficeFormat = 'docx' | 'xlsx' | 'pptx'

export interface Written {
  bytes: Uint8Array
  /** What the model should know of the result. */
  remarks: string[]
}

export type WriteInput = WriteArgs & {
  format: OfficeFormat
  /** By their paths as written. */
  pictures: Map<string, Uint8Array>
  templateBytes?: Uint8Array
  /** That a document with contents is only written to find the pages of its headings. */
  isTrial?: boolean
  /** The page of each entry of the contents. */
  headingPages?: number[]
}

export type WrittenDocument = Written & { contents?: Contents }

/** `before` and `after` are the text of what changed. */
export type Edited = Written & { before: string; after: string }

export interface Jobs {
  write(input: WriteInput): Promise<WrittenDocument>
  edit(input: EditArgs & { format: OfficeFormat; bytes: Uint8Array }): Promise<Edited>
  /** `toDraw` are the pages that only a picture can show. */
  readPdf(input: DocumentQuery & { bytes: Uint8Array }): Promise<DocumentText & { toDraw: number[] }>
  read(
    input: DocumentQuery &
      ({ format: OfficeFormat; bytes: Uint8Array } | { format: 'csv' | 'text' | 'xlsx'; text: string }),
  ): Promise<DocumentText>
}

/** Does the one job that this thread was started for. */
export async function serve(jobs: Partial<Jobs>, explain: (reason: string) => BridleError = damaged): Promise<void> {
  const { name, input } = workerData as { name: keyof Jobs; input: never }
  try {
    const value = await jobs[name]!(input)
    // A file is handed over, not copied, unless it shares its memory with others.
    const isOwn = 'bytes' in value && value.bytes.length === value.bytes.buffer.byteLength
    parentPort!.postMessage({ value }, isOwn ? [value.bytes.buffer as ArrayBuffer] : [])
  } catch (error) {
    const { code, message } = error instanceof BridleError ? error : explain(messageOf(error))
    parentPort!.postMessage({ code, message })
  }
}
