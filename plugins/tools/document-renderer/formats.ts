import type { DocumentBytes, DrawnFormat, FsTarget, Workspace } from '#sdk'
import { BridleError, codeOf } from '#sdk/errors'

const MAX_FILE_BYTES = 64 * 2 ** 20

const FORMATS: [RegExp, DrawnFormat][] = [
  [/\.pdf$/i, 'pdf'],
  [/\.do[ct][xm]$/i, 'docx'],
  [/\.xl[st][xm]$/i, 'xlsx'],
  [/\.p(pt|ot|ps)[xm]$/i, 'pptx'],
  [/\.doc$/i, 'doc'],
  [/\.xls$/i, 'xls'],
  [/\.ppt$/i, 'ppt'],
  [/\.ods$/i, 'ods'],
]

export function kindOf(format: DrawnFormat): 'pages' | 'slides' | 'sheets' {
  if (format === 'pptx' || format === 'ppt') return 'slides'
  return format === 'xlsx' || format === 'xls' || format === 'ods' ? 'sheets' : 'pages'
}

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b
}

/** The container of the old Office formats, and of an encrypted file. */
export function isCompound(bytes: Uint8Array): boolean {
  return bytes[0] === 0xd0 && bytes[1] === 0xcf && bytes[2] === 0x11
}

export async function documentAt({ fs }: Workspace, file: FsTarget, signal: AbortSignal): Promise<DocumentBytes> {
  const path = file.displayPath
  const format = FORMATS.find(([name]) => name.test(file.targetKey) || name.test(file.requestedPath))?.[1]
  if (!format) throw new BridleError('USAGE', `${path} is not a PDF, docx, pptx, xlsx, doc, ppt, xls or ods file.`)
  const bytes = await fs.readBytes(file, signal, MAX_FILE_BYTES).catch((error: Error) => {
    throw codeOf(error) === 'FS_TOO_LARGE' ? new BridleError('DOCUMENT_TOO_LARGE', error.message) : error
  })
  return { path, format, bytes }
}
