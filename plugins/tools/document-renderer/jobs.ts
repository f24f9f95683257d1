import { parentPort, workerData } from 'node:worker_threads'
import type { DocumentBytes, DocumentRenderer, Passage } from '#sdk'
import { BridleError, messageOf } from '#sdk/errors'

export type Converted = Awaited<ReturnType<DocumentRenderer['toPdf']>>
export type Drawn = Awaited<ReturnType<DocumentRenderer['draw']>>

/** With the first page of each sheet, where that is known. */
export type LaidOut = Converted & { sheets?: { name: string; firstPage: number }[] }

/** Takes a PDF of the first pages, where the rest will be a while. */
export type OnStart = (pdf: Uint8Array) => void

/** Content that not every way of drawing can show. */
export type Feature =
  | 'equations'
  | 'styledEquations'
  | 'newCharts'
  | 'media'
  | 'ink'
  | 'controls'
  | 'insertedFiles'
  | 'oddPictures'
  | 'emptyDiagrams'
  | 'sheetHeaders'
export type Prepared = Converted & { features: Feature[] }

/** For each sheet. */
export interface SheetLimits {
  maxRows: number
  maxCells: number
  /** Once rows are cut, a program that calculates would get other values. */
  dropsFormulas?: boolean
}

/** By sheet and address. */
export type SheetValues = Map<string, Map<string, number | string>>

export interface Jobs {
  draw(input: { bytes: Uint8Array; numbers: number[]; fonts: string[] }): Promise<Drawn>
  /** A copy that is safe to hand to a program that lays it out. */
  prepare(input: DocumentBytes): Prepared
  /** One PDF of several that the browser printed. */
  join(input: Uint8Array[]): Promise<{ bytes: Uint8Array; count: number }>
  trim(input: SheetLimits & { bytes: Uint8Array; values?: SheetValues }): Converted & { uncomputed: string[] }
  /** An xlsx file with these cells and no formatting. */
  plainWorkbook(input: { sheets: string[]; passages: Passage[] }): Uint8Array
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
