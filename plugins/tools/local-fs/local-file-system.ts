import { type BigIntStats, type Dirent, statSync, watch } from 'node:fs'
import * as disk from 'node:fs/promises'
import {
  BridleError,
  codeOf,
  type Disposer,
  type FileSystem,
  type FsEntry,
  type FsNode,
  type FsStat,
  type FsTarget,
  type TextChange,
  type TextEdit,
  type WriteIntent,
  type WriteOptions,
} from '#sdk'
import { BOM, decode, encodeExactly, encodingOf, UTF8 } from './encoding.ts'
import { inspect, inspectDir } from './inspect.ts'
import { resolveTarget } from './paths.ts'
import { replaceFile } from './replace-file.ts'
import { applyEdit, rewrite } from './text-edit.ts'

const MIB = 1024 * 1024
/** The most that is held in memory at once. `streamText` has no limit. */
const MAX_WHOLE_FILE_BYTES = 16 * MIB
const SAMPLE_BYTES = MIB
const CHUNK_BYTES = 64 * 1024

export class LocalFileSystem implements FileSystem {
  /** Changes take turns, so that two sessions cannot both start from the same content. */
  private lastChange: Promise<unknown> = Promise.resolve()

  constructor(private readonly userHome: string) {}

  resolve(path: string, { cwd }: { cwd: string }): Promise<FsTarget> {
    return resolveTarget(path, cwd, this.userHome)
  }

  async stat({ targetKey }: FsTarget): Promise<FsStat | undefined> {
    try {
      const stats = statSync(targetKey, { bigint: true })
      return { version: `${stats.ino}:${stats.size}:${stats.mtimeNs}`, type: typeOf(stats), size: Number(stats.size) }
    } catch (error) {
      if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined
      throw error
    }
  }

  async readBytes(target: FsTarget, signal?: AbortSignal, maxBytes = MAX_WHOLE_FILE_BYTES): Promise<Buffer> {
    const { size } = requireFile(target, await this.stat(target))
    requireSize(target, size, maxBytes)
    return disk.readFile(target.targetKey, { signal })
  }

  async readText(target: FsTarget, signal?: AbortSignal): Promise<string> {
    return this.decodeText(await this.readBytes(target, signal), target.displayPath)
  }

  async decodeText(bytes: Uint8Array, name: string): Promise<string> {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    return withoutBom(decode(buffer, await encodingOf(buffer, name)))
  }

  async *streamText(target: FsTarget, signal?: AbortSignal): AsyncIterable<string> {
    const { size } = requireFile(target, await this.stat(target))
    const file = await disk.open(target.targetKey)
    try {
      const buffer = Buffer.allocUnsafe(Math.min(Math.max(size, CHUNK_BYTES), SAMPLE_BYTES))
      const head = buffer.subarray(0, (await file.read(buffer, 0, buffer.length)).bytesRead)
      const sample = size > head.length ? upToLastCharacter(head) : head
      const decoder = (await encodingOf(sample, target.displayPath)).decoder()
      yield withoutBom(decoder.write(head))
      for (;;) {
        signal?.throwIfAborted()
        const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES)
        if (bytesRead === 0) break
        yield decoder.write(buffer.subarray(0, bytesRead))
      }
      yield decoder.end() ?? ''
    } finally {
      await file.close()
    }
  }

  async listDir({ targetKey }: FsTarget): Promise<FsEntry[]> {
    const entries = await disk.readdir(targetKey, { withFileTypes: true })
    const described = entries.map(async (entry) => {
      const linked = entry.isSymbolicLink() && (await disk.stat(`${targetKey}/${entry.name}`).catch(() => undefined))
      return { name: entry.name, type: typeOf(linked || entry) }
    })
    return (await Promise.all(described)).toSorted((a, b) => (a.name < b.name ? -1 : 1))
  }

  writeText(target: FsTarget, text: string, options: WriteOptions = {}): Promise<TextChange> {
    return this.change(target, options, (before) => (before === undefined ? text : rewrite(before, text)))
  }

  editText(target: FsTarget, edit: TextEdit, options: WriteOptions = {}): Promise<TextChange> {
    return this.change(target, options, (before) => {
      if (before === undefined) throw notFound(target)
      return applyEdit(before, edit, target.displayPath)
    })
  }

  async writeBytes(target: FsTarget, bytes: Uint8Array, { intent, dryRun }: WriteOptions = {}): Promise<void> {
    const write = async (): Promise<void> => {
      const stat = await this.stat(target)
      if (stat) requireFile(target, stat)
      if (intent) requireIntent(target, stat, intent)
      if (!dryRun) await replaceFile(target.targetKey, bytes)
    }
    await (intent ? this.inTurn(write) : write())
  }

  async mkdir({ targetKey }: FsTarget): Promise<void> {
    await disk.mkdir(targetKey, { recursive: true })
  }

  /** Like `remove`, it acts on a link itself and not on what the link leads to. */
  async rename(from: FsTarget, to: FsTarget): Promise<void> {
    await disk.rename(from.requestedPath, to.requestedPath)
  }

  async remove({ requestedPath }: FsTarget): Promise<void> {
    await disk.rm(requestedPath, { recursive: true })
  }

  async inspect({ requestedPath }: FsTarget): Promise<FsNode | undefined> {
    return inspect(requestedPath)
  }

  inspectDir({ targetKey }: FsTarget): Promise<Map<string, FsNode>> {
    return inspectDir(targetKey)
  }

  readLink({ requestedPath }: FsTarget): Promise<Uint8Array> {
    return disk.readlink(requestedPath, 'buffer')
  }

  makeLink({ requestedPath }: FsTarget, leadsTo: Uint8Array): Promise<void> {
    return disk.symlink(Buffer.from(leadsTo), requestedPath)
  }

  setMode({ targetKey }: FsTarget, mode: number): Promise<void> {
    return disk.chmod(targetKey, mode)
  }

  watch({ targetKey }: FsTarget, onChange: (name?: string) => void): Disposer {
    const watcher = watch(targetKey, { persistent: false }, (_event, name) => onChange(name ?? undefined))
    watcher.on('error', () => onChange())
    return () => watcher.close()
  }

  private change(target: FsTarget, options: WriteOptions, produce: (before?: string) => string): Promise<TextChange> {
    return this.inTurn(() => this.changeNow(target, options, produce))
  }

  private inTurn<Result>(run: () => Promise<Result>): Promise<Result> {
    const change = this.lastChange.then(run)
    this.lastChange = change.catch(() => undefined)
    return change
  }

  private async changeNow(
    target: FsTarget,
    { intent, dryRun }: WriteOptions,
    produce: (before?: string) => string,
  ): Promise<TextChange> {
    const path = target.displayPath
    const stat = await this.stat(target)
    if (stat) requireFile(target, stat)
    if (intent) requireIntent(target, stat, intent)

    const original = stat && (await this.readBytes(target))
    const encoding = original ? await encodingOf(original, path) : UTF8
    const text = original && decode(original, encoding)
    if (original && !encoding.encode(text ?? '').equals(original)) {
      throw new BridleError(
        'FS_ENCODING',
        `${path} has bytes that are not valid ${encoding.name}, and saving it would change them. Nothing was written. Repair or convert the file first.`,
      )
    }

    const before = text && withoutBom(text)
    const after = produce(before)
    const bytes = encodeExactly(text?.startsWith(BOM) ? BOM + withoutBom(after) : after, encoding, path)
    requireSize(target, bytes.length, MAX_WHOLE_FILE_BYTES)
    if (dryRun) return { before, after, version: stat?.version ?? '' }
    await replaceFile(target.targetKey, bytes)
    return { before, after, version: requireFile(target, await this.stat(target)).version }
  }
}

function typeOf(entry: Pick<Dirent | BigIntStats, 'isFile' | 'isDirectory'>): FsStat['type'] {
  if (entry.isFile()) return 'file'
  return entry.isDirectory() ? 'directory' : 'other'
}

function withoutBom(text: string): string {
  return text.startsWith(BOM) ? text.slice(1) : text
}

/** Drops the last character, which the cut may have split, so that a sample of UTF-8 stays valid. */
function upToLastCharacter(bytes: Buffer): Buffer {
  return bytes.subarray(
    0,
    bytes.findLastIndex((byte) => (byte & 0xc0) !== 0x80),
  )
}

function notFound({ displayPath }: FsTarget): BridleError {
  return new BridleError('FS_NOT_FOUND', `${displayPath} does not exist. Check the path, or search for the file.`)
}

function requireFile(target: FsTarget, stat: FsStat | undefined): FsStat {
  if (!stat) throw notFound(target)
  if (stat.type === 'file') return stat
  const what = stat.type === 'directory' ? 'a folder' : 'a device, pipe or socket'
  throw new BridleError('FS_NOT_A_FILE', `${target.displayPath} is ${what}, not a regular file.`)
}

function requireSize({ displayPath }: FsTarget, size: number, limit: number): void {
  if (size <= limit) return
  const inMib = (bytes: number): number => Math.ceil((bytes / MIB) * 10) / 10
  throw new BridleError(
    'FS_TOO_LARGE',
    `${displayPath} is ${inMib(size)} MiB, over the limit of ${inMib(limit)} MiB. Work on it with a command instead.`,
  )
}

function requireIntent({ displayPath }: FsTarget, stat: FsStat | undefined, intent: WriteIntent): void {
  if (intent.kind === 'create' && stat) {
    throw new BridleError('FS_NOT_READ', `${displayPath} exists and has not been read. Read it before changing it.`)
  }
  if (intent.kind === 'replace' && stat && stat.version !== intent.version) {
    throw new BridleError('FS_STALE', `${displayPath} has changed since it was read. Read it again before changing it.`)
  }
}
