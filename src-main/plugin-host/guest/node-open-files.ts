// Descriptors of a workspace's files. Each is read whole on first need, and every write goes to the kernel at once.
import fs from 'node:fs'
import { bytesOf, type Options, optionsOf, workspaceFiles as files } from './node-workspace-files.ts'

interface OpenFile {
  path: string
  appends: boolean
  writes: boolean
  position: number
  content?: Buffer
}

const { O_APPEND, O_CREAT, O_EXCL, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants
const opened = new Map<number, OpenFile>()
/** Far above the real ones. */
let lastDescriptor = 2 ** 30

export function isOpenHere(descriptor: unknown): boolean {
  return opened.has(descriptor as number)
}

function lettersOf(flags: number): string {
  const start = flags & O_APPEND ? 'a' : flags & (O_TRUNC | O_EXCL) ? 'w' : 'r'
  return start + (flags & O_EXCL ? 'x' : '') + (flags & (O_RDWR | O_WRONLY) ? '+' : '')
}

export function open(path: string, flags?: string | number | null, mode?: number): number {
  const letters = typeof flags === 'number' ? lettersOf(flags) : (flags ?? 'r')
  if (!letters.startsWith('r')) files.writeFile(path, '', { flag: letters, mode })
  else if (typeof flags === 'number' && flags & O_CREAT) files.writeFile(path, '', { flag: 'a', mode })
  else files.access(path)
  const content = letters.startsWith('w') ? Buffer.alloc(0) : undefined
  opened.set(++lastDescriptor, {
    path,
    appends: letters.startsWith('a'),
    writes: /[wa+]/.test(letters),
    position: 0,
    content,
  })
  return lastDescriptor
}

function contentOf(file: OpenFile): Buffer {
  return (file.content ??= files.readFile(file.path) as Buffer)
}

type Range = { offset?: number; length?: number; position?: number | null }

function rangeOf([offset, length, position]: unknown[]): Range {
  return (
    typeof offset === 'object' && offset
      ? offset
      : { offset: offset ?? undefined, length: length ?? undefined, position }
  ) as Range
}

function read(descriptor: number, into: ArrayBufferView, ...rest: unknown[]): number {
  const file = opened.get(descriptor)!
  const { offset = 0, length = into.byteLength - offset, position } = rangeOf(rest)
  const start = Number(position ?? -1) < 0 ? file.position : Number(position)
  const count = contentOf(file)
    .subarray(start, start + length)
    .copy(bytesOf(into), offset)
  if (Number(position ?? -1) < 0) file.position += count
  return count
}

function write(descriptor: number, data: string | ArrayBufferView, ...rest: unknown[]): number {
  const file = opened.get(descriptor)!
  if (!file.writes) throw Object.assign(new Error(`${file.path} is open only for reading.`), { code: 'EBADF' })
  const isText = typeof data === 'string'
  const { offset = 0, length, position } = isText ? ({ position: rest[0] } as Range) : rangeOf(rest)
  const bytes = bytesOf(data, isText ? (rest[1] as BufferEncoding) : null).subarray(
    offset,
    length === undefined ? undefined : offset + length,
  )
  const start = position ?? file.position
  if (file.appends || start === files.stat(file.path)!.size) files.writeFile(file.path, bytes, { flag: 'a' })
  else {
    const old = contentOf(file)
    const whole = Buffer.concat([old], Math.max(old.length, start + bytes.length))
    bytes.copy(whole, start)
    files.writeFile(file.path, whole)
  }
  file.content = undefined
  if (typeof position !== 'number') file.position += bytes.length
  return bytes.length
}

function readFile(descriptor: number, given?: Options): Buffer | string {
  const file = opened.get(descriptor)!
  const rest = contentOf(file).subarray(file.position)
  file.position += rest.length
  const { encoding } = optionsOf(given)
  return encoding ? rest.toString(encoding) : rest
}

function writeFile(descriptor: number, data: string | ArrayBufferView, given?: Options): void {
  write(descriptor, bytesOf(data, optionsOf(given).encoding))
}

/** By their names in `node:fs`, without `Sync`. */
export const openFiles = {
  read,
  write,
  readFile,
  writeFile,
  appendFile: writeFile,
  writev: (descriptor: number, pieces: Buffer[], position?: number) =>
    write(descriptor, Buffer.concat(pieces), 0, undefined, position),
  fstat: (descriptor: number) => files.stat(opened.get(descriptor)!.path),
  fchmod: (descriptor: number, mode: number) => files.chmod(opened.get(descriptor)!.path, mode),
  ftruncate(descriptor: number, length = 0): void {
    const file = opened.get(descriptor)!
    files.writeFile(file.path, (file.content = Buffer.concat([contentOf(file)], length)))
  },
  fsync(): void {},
  fdatasync(): void {},
  close: (descriptor: number) => void opened.delete(descriptor),
}

/** What `open` of `node:fs/promises` gives. */
export function handleOf(fd: number): object {
  const bound = Object.entries(openFiles).map(([name, work]) => [
    name.replace(/^f/, ''),
    async (...args: unknown[]) => Reflect.apply(work, undefined, [fd, ...args]) as unknown,
  ])
  return {
    ...Object.fromEntries(bound),
    fd,
    async read(first: ArrayBufferView | (Range & { buffer?: Buffer }) = {}, ...rest: unknown[]) {
      const buffer = ArrayBuffer.isView(first) ? first : (first.buffer ?? Buffer.alloc(16_384))
      return { buffer, bytesRead: read(fd, buffer, ...(buffer === first ? rest : [first])) }
    },
    write: async (buffer: string, ...rest: unknown[]) => ({ buffer, bytesWritten: write(fd, buffer, ...rest) }),
    createReadStream: (options?: object) => fs.createReadStream('', { ...options, fd }),
    createWriteStream: (options?: object) => fs.createWriteStream('', { ...options, fd }),
  }
}
