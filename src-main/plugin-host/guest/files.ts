import type { FileSystem, FsEntry, FsStat, FsTarget, TextChange, WriteOptions } from '#sdk'
import { acting } from './acting.ts'
import { dialect, kernel } from './kernel.ts'

const call = (method: string, ...args: unknown[]): Promise<never> =>
  kernel.call(`fs.${method}`, acting.current(), ...args) as Promise<never>
const on =
  (method: string) =>
  ({ requestedPath }: FsTarget, ...args: unknown[]): Promise<never> =>
    call(method, requestedPath, ...args.filter((each) => !(each instanceof AbortSignal)))

/** dsh passes the intent itself, under other names. */
type Options = WriteOptions & { kind?: string; version?: string }

function optionsOf(given?: Options): WriteOptions {
  if (given?.kind === 'createIfAbsent') return { intent: { kind: 'create' } }
  if (given?.version) return { intent: { kind: 'replace', version: given.version } }
  return { intent: given?.intent, dryRun: given?.dryRun }
}

async function writeText({ requestedPath }: FsTarget, text: string, options?: Options): Promise<TextChange> {
  const change: TextChange = await call('writeText', requestedPath, text, optionsOf(options))
  return Object.assign(change, { operation: change.before === undefined ? 'create' : 'update' })
}

async function writeBytes(target: FsTarget, bytes: Uint8Array, options?: Options): Promise<never> {
  const stat = (): Promise<FsStat | undefined> => call('stat', target.requestedPath)
  const [{ intent }, before] = [optionsOf(options), await stat()]
  if (intent?.kind === 'create' && before) throw new Error(`${target.displayPath} exists already.`)
  if (intent?.kind === 'replace' && intent.version !== before?.version)
    throw new Error(`${target.displayPath} has changed since it was read.`)
  await call('writeBytes', target.requestedPath, bytes)
  return { operation: before ? 'update' : 'create', version: (await stat())?.version } as never
}

/** In dsh, each entry comes with its target. */
async function listDir(folder: FsTarget): Promise<FsEntry[]> {
  const entries: FsEntry[] = await call('listDir', folder.requestedPath)
  const targetOf = (name: string): FsTarget => ({
    ...folder,
    targetKey: `${folder.targetKey}/${name}`,
    requestedPath: `${folder.requestedPath}/${name}`,
    displayPath: `${folder.displayPath}/${name}`.replace(/^\.?\/(?=[^/]+$)/, folder.inside ? '' : '/'),
  })
  return entries.map((entry) => (dialect.dsh ? { ...entry, target: targetOf(entry.name) } : entry))
}

/** Only the path of a target crosses. The kernel resolves it again, and judges where it leads. */
export const files = {
  resolve: (path, options) => call('resolve', acting.locate(path), options?.cwd && acting.locate(options.cwd)),
  stat: on('stat'),
  readText: on('readText'),
  readBytes: ({ requestedPath }, _, maxBytes) => call('readBytes', requestedPath, maxBytes),
  listDir,
  streamText: (target) => {
    const pieces = (async function* () {
      yield await call('readText', target.requestedPath)
    })()
    // dsh gives them in a promise.
    return Object.assign(Promise.resolve(pieces), { [Symbol.asyncIterator]: () => pieces })
  },
  writeText,
  editText: ({ requestedPath }, edit, options) => call('editText', requestedPath, edit, optionsOf(options)),
  writeBytes,
  mkdir: on('mkdir'),
  remove: on('remove'),
  rename: (from, to) => call('rename', from.requestedPath, to.requestedPath),
  processPath: ({ targetKey }: FsTarget) => targetKey,
  contains: (parent: FsTarget, child: FsTarget) =>
    `${child.targetKey}/`.replaceAll('\\', '/').startsWith(`${parent.targetKey}/`.replaceAll('\\', '/')),
} satisfies Partial<FileSystem> & Record<'processPath' | 'contains', unknown>
