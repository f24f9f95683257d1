import { isUtf8 } from 'node:buffer'
import {
  BridleError,
  codeOf,
  type DocumentQuery,
  type DocumentRenderer,
  type DocumentText,
  type FileSystem,
  type FsTarget,
  messageOf,
  type Workspace,
} from '#sdk'
import { bufferOf, containerOf, formatOf, MAX_FILE_BYTES } from './formats.ts'
import { listed } from './parts.ts'
import { runJob } from './threads.ts'

type Options = DocumentQuery & { signal?: AbortSignal }

export async function readDocument(
  renderer: DocumentRenderer | undefined,
  { fs }: Workspace,
  file: FsTarget,
  { signal, ...query }: Options = {},
): Promise<DocumentText> {
  const format = formatOf(file.targetKey)
  const options = { path: file.displayPath, signal }
  if (format === 'text' || format === 'csv') {
    const found = await runJob(
      'read',
      { format, text: await fs.readText(file, signal).catch(rethrow), ...query },
      options,
    )
    const encoding = file.encoding ?? (await fs.encodingOf(file))
    return file.encoding || encoding.startsWith('UTF') ? found : { ...found, guessedEncoding: encoding }
  }
  const bytes = await bytesOf(fs, file, signal)
  if (format === 'pdf') return readPdf(renderer, file.displayPath, bytes, { signal, ...query })
  const exported =
    format === 'xlsx' && bytes.length > 0 && !containerOf(bytes) ? await exportedText(fs, file, bytes) : undefined
  if (!exported) return runJob('read', { format, bytes, ...query }, options)
  const { text, ...guess } = exported
  return { ...(await runJob('read', { format: 'xlsx', text, ...query }, options)), ...guess }
}

/** Nothing if it is not text. What an export says of its own encoding counts, unless its bytes show UTF-8 or UTF-16. */
async function exportedText(
  fs: FileSystem,
  file: FsTarget,
  bytes: Uint8Array,
): Promise<{ text: string; guessedEncoding?: string } | undefined> {
  const head = bufferOf(bytes).toString('latin1', 0, 2048)
  const isUnicode = isUtf8(bytes) || /^(\xFF\xFE|\xFE\xFF)/.test(head)
  const declared = isUnicode
    ? undefined
    : /(?:charset|encoding)\s*=\s*["']?(?!utf|iso-8859-1\b)([\w-]+)/i.exec(head)?.[1]
  const decode = (encoding?: string): Promise<string> => fs.decodeText(bytes, file.displayPath, encoding)
  if (file.encoding) return { text: await decode(file.encoding) }
  const asDeclared = declared && (await decode(declared).catch(() => undefined))
  if (asDeclared) return { text: asDeclared }
  const text = await decode().catch(() => undefined)
  return text === undefined ? undefined : { text, ...(!isUnicode && { guessedEncoding: await fs.encodingOf(file) }) }
}

export async function readPdf(
  renderer: DocumentRenderer | undefined,
  path: string,
  bytes: Uint8Array,
  { signal, maxPictures: wanted = 0, ...query }: Options = {},
): Promise<DocumentText> {
  const maxPictures = renderer ? wanted : 0
  const { toDraw, ...found } = await runJob('readPdf', { bytes, ...query, maxPictures }, { path, signal })
  if (!renderer || maxPictures === 0 || toDraw.length === 0) return found
  const rest = toDraw.slice(maxPictures)
  try {
    const { pages, gaps } = await renderer.draw({ path, format: 'pdf', bytes }, toDraw.slice(0, maxPictures), signal)
    const more =
      rest.length > 0 ? [`Not shown yet: page ${listed(rest)}. Read part "picture ${rest[0]}-${rest.at(-1)}".`] : []
    const pictures = pages.map(({ number, png }) => ({ name: `page ${number}`, bytes: png }))
    return { ...found, gaps: [...found.gaps, ...gaps, ...more], pictures }
  } catch (error) {
    signal?.throwIfAborted()
    if (found.passages.length === 0) throw error
    return { ...found, gaps: [...found.gaps, `Page ${listed(toDraw)} could not be drawn. ${messageOf(error)}`] }
  }
}

export function bytesOf(fs: FileSystem, file: FsTarget, signal?: AbortSignal): Promise<Uint8Array> {
  return fs.readBytes(file, signal, MAX_FILE_BYTES).catch(rethrow)
}

function rethrow(error: Error): never {
  throw codeOf(error) === 'FS_TOO_LARGE' ? new BridleError('DOCUMENT_TOO_LARGE', error.message) : error
}
