import { BridleError, codeOf, type Documents, type FileSystem, type FsTarget } from '#sdk'
import { formatOf, MAX_FILE_BYTES } from './formats.ts'
import { runJob } from './threads.ts'

export const readDocument: Documents['read'] = async ({ fs }, file, { signal, ...query } = {}) => {
  const format = formatOf(file.targetKey)
  const options = { path: file.displayPath, signal }
  if (format === 'text' || format === 'csv')
    return runJob('read', { format, text: await fs.readText(file, signal).catch(rethrow), ...query }, options)
  const bytes = await bytesOf(fs, file, signal)
  return format === 'pdf'
    ? runJob('readPdf', { bytes, ...query }, options)
    : runJob('read', { format, bytes, ...query }, options)
}

export function bytesOf(fs: FileSystem, file: FsTarget, signal?: AbortSignal): Promise<Uint8Array> {
  return fs.readBytes(file, signal, MAX_FILE_BYTES).catch(rethrow)
}

function rethrow(error: Error): never {
  throw codeOf(error) === 'FS_TOO_LARGE' ? new BridleError('DOCUMENT_TOO_LARGE', error.message) : error
}

export const readPdf: Documents['readPdf'] = (path, bytes, { signal, ...query } = {}) =>
  runJob('readPdf', { bytes, ...query }, { path, signal })
