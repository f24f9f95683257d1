import type { FileSystem, FsTarget } from '#sdk'
import { kernel } from './kernel.ts'

const call = (method: string, ...args: unknown[]): Promise<never> =>
  kernel.call(`fs.${method}`, ...args) as Promise<never>
const on =
  (method: string) =>
  ({ requestedPath }: FsTarget, ...args: unknown[]): Promise<never> =>
    call(method, requestedPath, ...args.filter((each) => !(each instanceof AbortSignal)))

/** Only the path of a target crosses. The kernel resolves it again, and judges where it leads. */
export const files = {
  resolve: (path, options) => call('resolve', path, options?.cwd),
  stat: on('stat'),
  readText: on('readText'),
  readBytes: ({ requestedPath }, _, maxBytes) => call('readBytes', requestedPath, maxBytes),
  listDir: on('listDir'),
  writeText: on('writeText'),
  editText: on('editText'),
  writeBytes: on('writeBytes'),
  mkdir: on('mkdir'),
  remove: on('remove'),
  rename: (from, to) => call('rename', from.requestedPath, to.requestedPath),
} satisfies Partial<FileSystem>
