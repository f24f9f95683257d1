import { codeOf, type FsNode } from '#sdk'
import type { Ownership, Volume } from '#sdk/node/files/index'
import type { Link } from './link.ts'
import { quote } from './sections.ts'

/** The name comes last, and the two slashes after it are in no path. */
const GNU_STAT = `stat -c '%f|%s|%i|%h|%u|%g|%Z|%y|%z|%n//'`
const BSD_STAT = `stat -f '%Xp|%z|%i|%l|%u|%g|%c|%Fm|%Fc|%N//'`
const TYPES: Record<number, FsNode['type']> = { 0o100000: 'file', 0o040000: 'directory', 0o120000: 'link' }

export interface Entry extends Ownership {
  name: string
  node: FsNode
  /** Unlike that of the node, it stays when only attributes change. */
  version: string
  links: number
}

/**
 * A machine's disk, through the shell at the end of its link. SFTP would do without that shell, but it tells time in
 * whole seconds and knows no inodes, which is too little to notice that a file has changed.
 */
export class RemoteVolume implements Volume {
  constructor(
    private readonly link: Link,
    private readonly onChange: () => void,
  ) {}

  async userHome(): Promise<string> {
    return (await this.link.connect()).userHome
  }

  async realPath(path: string): Promise<string> {
    return String(await this.link.run(`realpath -- ${quote(path)}`)).slice(0, -1)
  }

  async linkAt(path: string): Promise<string | undefined> {
    return String(await this.link.run(`[ ! -L ${quote(path)} ] || readlink -n -- ${quote(path)}`)) || undefined
  }

  async stat(path: string): ReturnType<Volume['stat']> {
    const [entry] = await this.entries((stat) => `${stat} -L -- ${quote(path)}`).catch(noneIfMissing)
    if (!entry) return undefined
    const { node, name: _name, ...rest } = entry
    return { ...rest, size: node.size, type: node.type === 'link' ? 'other' : node.type }
  }

  async inspect(path: string): Promise<FsNode | undefined> {
    return (await this.entries((stat) => `${stat} -- ${quote(path)}`).catch(noneIfMissing))[0]?.node
  }

  /** An entry that vanishes meanwhile is no failure. */
  list(folder: string): Promise<Entry[]> {
    const inside = quote(`${folder}/.`)
    return this.entries((stat) => `find ${inside} ! -name . -prune -exec ${stat} {} + || [ -r ${inside} ]`)
  }

  read(path: string): Promise<Buffer> {
    return this.link.run(`cat -- ${quote(path)}`)
  }

  async *pieces(path: string, _size: number, first: number): AsyncIterable<Buffer> {
    for (let index = 0; ; index++) {
      const piece = await this.link.run(`dd if=${quote(path)} bs=${first} skip=${index} count=1`)
      if (piece.length > 0) yield piece
      if (piece.length < first) return
    }
  }

  async requireWritable(path: string): Promise<void> {
    await this.link.run(`true >> ${quote(path)}`)
  }

  create(path: string, bytes: Uint8Array, like?: Ownership & { path: string }): Promise<void> {
    const file = quote(path)
    const write = `set -C && true > ${file} && ${pour(bytes, path)}`
    if (!like) return this.change(write)
    const mode = (like.mode & 0o7777).toString(8)
    const attributes = `{ cp --attributes-only --preserve=mode,xattr -- ${quote(like.path)} ${file} 2>/dev/null || true; }`
    const owner = `chown ${like.uid}:${like.gid} ${file} && chmod ${mode} ${file}`
    return this.change(`umask 077 && ${write} && ${attributes} && ${owner}`)
  }

  writeInPlace(path: string, bytes: Uint8Array): Promise<void> {
    return this.change(`${pour(bytes, path)} && dd if=/dev/null of=${quote(path)} bs=1 seek=${bytes.length}`)
  }

  makeFolders(path: string): Promise<void> {
    return this.change(`mkdir -p -- ${quote(path)}`)
  }

  /** Given a folder, `mv` would move into it. */
  rename(from: string, to: string): Promise<void> {
    const refuse = `printf '%s: File exists' ${quote(to)} >&2; false`
    return this.change(`if [ -d ${quote(to)} ]; then ${refuse}; else mv -f -- ${quote(from)} ${quote(to)}; fi`)
  }

  remove(path: string): Promise<void> {
    return this.change(`rm -r -- ${quote(path)}`)
  }

  readLink(path: string): Promise<Buffer> {
    return this.link.run(`readlink -n -- ${quote(path)}`)
  }

  /** What a link leads to need not be text. */
  makeLink(path: string, leadsTo: Uint8Array): Promise<void> {
    const target = Buffer.from(quote(Buffer.from(leadsTo).toString('latin1')), 'latin1')
    return this.change(Buffer.concat([Buffer.from('ln -sn -- '), target, Buffer.from(` ${quote(path)}`)]))
  }

  setMode(path: string, mode: number): Promise<void> {
    return this.change(`chmod -- ${mode.toString(8)} ${quote(path)}`)
  }

  private async change(script: string | Buffer): Promise<void> {
    await this.link.run(script)
    this.onChange()
  }

  private async entries(script: (stat: string) => string): Promise<Entry[]> {
    const { connection, gnuStat, clockOffsetMs } = await this.link.connect()
    const records = String(await connection.run(script(gnuStat ? GNU_STAT : BSD_STAT))).split('//\n')
    return records.slice(0, -1).map((record) => entryOf(record, clockOffsetMs))
  }
}

function pour(bytes: Uint8Array, path: string): string {
  const text = Buffer.from(bytes).toString('base64')
  return `printf %s '${text}' | base64 -d | dd of=${quote(path)} bs=65536 conv=notrunc,fsync`
}

function entryOf(record: string, clockOffsetMs: number): Entry {
  const [rawMode = '', size, inode, links, uid, gid, changedSeconds, modified, changed] = record.split('|')
  const mode = Number.parseInt(rawMode, 16)
  const version = `${inode}:${size}:${modified}`
  const node = {
    type: TYPES[mode & 0o170000] ?? 'other',
    version: `${version}:${changed}`,
    size: Number(size),
    mode: mode & 0o777,
    changedAt: (Number(changedSeconds) + 1) * 1000 + clockOffsetMs,
  }
  const name = record.slice(record.lastIndexOf('/') + 1)
  return { name, node, version, mode, links: Number(links), uid: Number(uid), gid: Number(gid) }
}

function noneIfMissing(error: unknown): Entry[] {
  if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return []
  throw error
}
