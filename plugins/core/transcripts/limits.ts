import { UsageError } from '#sdk'

const MIB = 1024 * 1024
const MAX_FILE_MIB = 256
/** What fits in one message to the kernel. */
const MAX_UPLOAD_MIB = 50

export const MAX_FILE_BYTES = MAX_FILE_MIB * MIB
export const MAX_UPLOAD_BYTES = MAX_UPLOAD_MIB * MIB

export function tooLarge(name: string): UsageError {
  return new UsageError(`${name} is larger than ${MAX_FILE_MIB} MiB, which is the limit for a recording.`)
}
