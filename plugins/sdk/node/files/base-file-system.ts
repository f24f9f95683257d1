import { BridleError } from '../../errors.ts'
import type { FsStat, FsTarget, TextChange, TextEdit, WriteIntent, WriteOptions } from '../../workspace.ts'
import { BOM, decode, encodeExactly, type Encoding, encodingOf, requireSureEncoding, UTF8 } from './encoding.ts'
import { resolveTarget } from './paths.ts'
import { replaceFile } from './replace-file.ts'
import { applyEdit, rewrite } from './text-edit.ts'
import type { Volume } from './volume.ts'
import { createQueue } from '../../shared/promises.ts'

const MIB = 1024 * 1024
/** The most that is held in memory at once. `streamText` has no limit. */
const MAX_WHOLE_FILE_BYTES = 16 * MIB
const SAMPLE_BYTES = MIB

/** What every `FileSystem` does alike: paths, encodings, line endings, edits and safe writes. */
export class BaseFileSystem {
  /** Changes take turns, so that two sessions cannot both start from the same content. */
  private readonly inTurn = createQueue()

  constructor(private readonly volume: Volume) {}

  resolve(path: string, { cwd }: { cwd: string }): Promise<FsTarget> {
    return resolveTarget(this.volume, path, cwd)
  }

  async stat({ targetKey }: FsTarget): Promise<FsStat | undefined> {
    const found = await this.volume.stat(targetKey)
    return found && { version: found.version, type: found.type, size: found.size }
  }

  async readBytes(target: FsTarget, signal?: AbortSignal, maxBytes = MAX_WHOLE_FILE_BYTES): Promise<Buffer> {
    const { size } = requireFile(target, await this.stat(target))
    requireSize(target, size, maxBytes)
    return this.volume.read(target.targetKey, signal, size)
  }

  async readText(target: FsTarget, signal?: AbortSignal): Promise<string> {
    return this.decodeText(await this.readBytes(target, signal), target.displayPath, target.encoding)
  }

  async decodeText(bytes: Uint8Array, name: string, encoding?: string): Promise<string> {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    return withoutBom(decode(buffer, await encodingOf(buffer, name, encoding)))
  }

  async encodingOf(target: FsTarget): Promise<string> {
    const { size } = requireFile(target, await this.stat(target))
    for await (const piece of this.volume.pieces(target.targetKey, size, SAMPLE_BYTES))
      return (await encodingOfStart(piece, size, target)).name
    return target.encoding ?? UTF8.name
  }

  async *streamText(target: FsTarget, signal?: AbortSignal): AsyncIterable<string> {
    const { size } = requireFile(target, await this.stat(target))
    let decoder: ReturnType<Encoding['decoder']> | undefined
    for await (const piece of this.volume.pieces(target.targetKey, size, SAMPLE_BYTES)) {
      signal?.throwIfAborted()
      if (decoder) yield decoder.write(piece)
      else {
        decoder = (await encodingOfStart(piece, size, target)).decoder()
        yield withoutBom(decoder.write(piece))
      }
    }
    yield decoder?.end() ?? ''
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
      if (!dryRun) await replaceFile(this.volume, target.targetKey, bytes)
    }
    await (intent ? this.inTurn(write) : write())
  }

  async mkdir({ targetKey }: FsTarget): Promise<void> {
    await this.volume.makeFolders(targetKey)
  }

  /** Like `remove`, it acts on a link itself and not on what the link leads to. */
  async rename(from: FsTarget, to: FsTarget): Promise<void> {
    await this.volume.rename(from.requestedPath, to.requestedPath)
  }

  async remove({ requestedPath }: FsTarget): Promise<void> {
    await this.volume.remove(requestedPath)
  }

  private change(target: FsTarget, options: WriteOptions, produce: (before?: string) => string): Promise<TextChange> {
    return this.inTurn(() => this.changeNow(target, options, produce))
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
    const encoding = original ? await encodingOf(original, path, target.encoding) : UTF8
    const text = original && decode(original, encoding)
    if (original && !encoding.encode(text ?? '').equals(original)) {
      throw new BridleError(
        'FS_ENCODING',
        `${path} has bytes that are not valid ${encoding.name}, and saving it would change them. Nothing was written. Read it in another encoding, or repair it first.`,
      )
    }

    const before = text && withoutBom(text)
    const after = produce(before)
    const bytes = encodeExactly(text?.startsWith(BOM) ? BOM + withoutBom(after) : after, encoding, path)
    requireSureEncoding(encoding, before ?? '', after, path)
    requireSize(target, bytes.length, MAX_WHOLE_FILE_BYTES)
    if (dryRun && stat) await this.volume.requireWritable(target.targetKey)
    if (dryRun) return { before, after, version: stat?.version ?? '' }
    await replaceFile(this.volume, target.targetKey, bytes)
    return { before, after, version: requireFile(target, await this.stat(target)).version }
  }
}

function encodingOfStart(start: Buffer, size: number, { displayPath, encoding }: FsTarget): Promise<Encoding> {
  return encodingOf(size > start.length ? upToLastCharacter(start) : start, displayPath, encoding)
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
