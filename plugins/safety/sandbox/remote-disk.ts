// A layout is worked out without waiting, so another machine's files are fetched first. Which ones are needed shows
// only as the work runs: it is run again with the answers, until it has no more questions and nothing to change.
import { basename, dirname } from 'node:path/posix'
import { BridleError } from '#sdk'
import { join } from '#sdk/node/paths'
import { type Link, quote } from '#sdk/node/remote/index'
import { type Disk, type DiskEntry, type DiskStats, onDisk } from './disk.ts'

const MAX_ROUNDS = 60
const TYPE = { mask: 0o170000, file: 0o100000, folder: 0o040000, link: 0o120000, socket: 0o140000 }

/** A question is a letter and a path. Its answer is a line of fields. Both are in hexadecimal. */
const ANSWERER = String.raw`use Cwd;
sub stats { @_ ? "@_[2, 7, 3, 1, 10]" : '' }
while (<STDIN>) {
  chomp; my ($kind, $path, @fields) = unpack 'a a*', pack 'H*', $_;
  if ($kind eq 'i') { @fields = (stats(lstat $path), stats(stat $path), readlink $path, -e $path ? Cwd::realpath($path) : '') }
  if ($kind eq 'l' && opendir my $folder, $path) { @fields = map { (lstat "$path/$_")[2] . " $_" } grep !/\A\.\.?\z/, readdir $folder }
  if ($kind eq 'r' && -f $path && open my $file, '<', $path) { read $file, $fields[0], 1e6 }
  print join(' ', map { unpack 'H*', $_ // '' } @fields), "\n";
}`

export class RemoteDisk {
  /** What each kind of work last needed, which it will most likely need again. */
  private readonly usual = new Map<string, string[]>()

  constructor(private readonly link: Link) {}

  /** The work must have no effect but through `disk`, and change nothing once it has had its way. */
  async look<Result>(work: () => Result, kind = ''): Promise<Result> {
    const known = new Map<string, Buffer[]>()
    let questions = this.usual.get(kind) ?? []
    for (let round = 0; round < MAX_ROUNDS; round++) {
      await this.ask(questions, known)
      const view = new KnownFiles(known)
      const attempt = (async () => onDisk(view, work))()
      await attempt.catch(() => undefined)
      questions = [...view.asked].filter((question) => !known.has(question))
      if (questions.length > 0) continue
      questions = [...view.asked]
      if (view.changes.length === 0) return (this.usual.set(kind, questions), attempt)
      await this.link.run(view.changes.join(' && '))
      known.clear()
    }
    throw new BridleError(
      'SANDBOX_LIMIT',
      `The files on ${this.link.origin} kept changing while the sandbox was laid out.`,
    )
  }

  private async ask(questions: string[], known: Map<string, Buffer[]>): Promise<void> {
    if (questions.length === 0) return
    const words = questions.map((question) => Buffer.from(question).toString('hex')).join(' ')
    const lines = String(await this.link.run(`printf '%s\\n' ${words} | perl -e ${quote(ANSWERER)}`)).split('\n')
    for (const [index, question] of questions.entries())
      known.set(question, lines[index] ? lines[index].split(' ').map((field) => Buffer.from(field, 'hex')) : [])
  }
}

/** What is not known yet looks missing. Changes are only noted, as a script. */
class KnownFiles implements Disk {
  readonly asked = new Set<string>()
  readonly changes: string[] = []

  constructor(private readonly known: Map<string, Buffer[]>) {}

  exists(path: string): boolean {
    return this.stat(path) !== undefined
  }

  lstat(path: string): DiskStats | undefined {
    return statsIn(this.answer('i', path)[0])
  }

  stat(path: string): DiskStats | undefined {
    return statsIn(this.answer('i', path)[1])
  }

  readLink(path: string): string {
    return String(this.answer('i', path)[2] ?? '')
  }

  realLocationOf(path: string): string {
    const real = String(this.answer('i', path)[3] ?? '')
    return real || (dirname(path) === path ? path : join(this.realLocationOf(dirname(path)), basename(path)))
  }

  list(folder: string): DiskEntry[] {
    return this.answer('l', folder).map((field) => {
      const [, mode, name = ''] = /^(\d*) (.*)$/s.exec(String(field))!
      return { name, ...typeOf(Number(mode)) }
    })
  }

  read(file: string): Buffer {
    return this.answer('r', file)[0] ?? Buffer.alloc(0)
  }

  makeFolder(path: string, mode = 0o755): void {
    if (!this.exists(path)) this.changes.push(`mkdir -p -m ${mode.toString(8)} -- ${quote(path)}`)
  }

  makeFile(path: string, bytes: Buffer, mode = 0o600): void {
    const write = `(set -C; umask ${(0o777 & ~mode).toString(8)}; base64 -d > ${quote(path)})`
    this.changes.push(`printf %s '${bytes.toString('base64')}' | ${write}`)
  }

  makeLink(path: string, target: string): void {
    this.changes.push(`ln -sfT -- ${quote(target)} ${quote(path)}`)
  }

  rename(from: string, to: string): void {
    this.changes.push(`mv -fT -- ${quote(from)} ${quote(to)}`)
  }

  unlink(path: string): void {
    this.changes.push(`rm -f -- ${quote(path)}`)
  }

  /** Only the removal of unused caches reads that time, and it is not done there. */
  touch(): void {}

  private answer(kind: 'i' | 'l' | 'r', path: string): Buffer[] {
    this.asked.add(kind + path)
    return this.known.get(kind + path) ?? []
  }
}

function typeOf(mode: number): Pick<DiskStats, 'isFile' | 'isDirectory' | 'isSymbolicLink' | 'isSocket'> {
  const is = (type: number) => (): boolean => (mode & TYPE.mask) === type
  return {
    isFile: is(TYPE.file),
    isDirectory: is(TYPE.folder),
    isSymbolicLink: is(TYPE.link),
    isSocket: is(TYPE.socket),
  }
}

/** Perl does not know when a file was made. Its last change also tells it from one that has taken its place. */
function statsIn(field: Buffer | undefined): DiskStats | undefined {
  if (!field?.length) return undefined
  const [mode = 0, size = 0, nlink = 0, ino = 0, changed = 0] = String(field).split(' ').map(Number)
  const type = typeOf(mode)
  return {
    mode,
    size,
    nlink,
    ino,
    ctimeMs: changed * 1000,
    birthtimeMs: type.isDirectory() ? 0 : changed * 1000,
    ...type,
  }
}
