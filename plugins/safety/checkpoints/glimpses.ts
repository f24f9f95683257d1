// A command can destroy a save from elsewhere that neither the look before it nor the look after it sees.
import { basename } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { filesAsInIndex } from './authorship.ts'
import type { CommandReading } from './command-reading.ts'
import type { Disk } from './disk.ts'
import type { Scanner } from './scanner.ts'
import { compare, sightingAt } from './snapshot-lookups.ts'
import { blobOf } from './states.ts'
import type { Glimpse } from './store.ts'

/** The shortest pause between two looks, and the share of the time that looking may take. */
const PACE = { call: { pauseMs: 200, share: 0.1 }, jobs: { pauseMs: 1000, share: 0.02 } }
const VERSIONS_PER_FILE = 20
/** A file that is rewritten all the time would fill the disk. Past the allowance, each copy makes it wait longer. */
const ALLOWANCE_BYTES = 8 * 1024 * 1024
const REST_MS_PER_BYTE = 0.01
/** What editors and SQLite keep beside a file. */
const COMPANION = /^(\.#|\.~lock\.|~\$)|(\.sw[a-p]|-wal|-shm|-journal)$/

interface Watching {
  /** The snapshot from before the command. */
  tree: string
  command: CommandReading
  isBetweenCalls: boolean
  /** With all that has been seen so far, oldest first for each file. */
  onSeen(glimpses: Glimpse[]): void
}

/** Looks again and again, until the function that it returns is called. */
export function watchFiles(disk: Disk, scanner: Scanner, watching: Watching): () => Promise<void> {
  const { blobs, workspace } = disk
  const { command, isBetweenCalls } = watching
  const { pauseMs, share } = PACE[isBetweenCalls ? 'jobs' : 'call']
  const stop = new AbortController()
  const files = new Map<string, { glimpses: Glimpse[]; bytes: number; restsUntil: number }>()
  const rests = (path: string): boolean => performance.now() < (files.get(path)?.restsUntil ?? 0)
  let { tree } = watching

  /** Unless a program may have written it, or the command says that it does, it is someone's save. */
  function doubtAbout(path: string): Glimpse['doubt'] {
    if (command.fillers.some(({ names, followsSlow }) => names(path) && (followsSlow || !files.has(path))))
      return undefined
    if (command.discardsLate) return command.runsUnknown ? 'contested' : 'unsure'
    // Git runs hooks, and even `cp` and `sed` make files that they do not name.
    const wasThere = blobOf(sightingAt(blobs, workspace.root, watching.tree, path))
    return wasThere && !command.runsUnknown && !command.changesRepository ? 'unsure' : undefined
  }

  async function glance(): Promise<void> {
    const next = await scanner.glimpse(disk, tree, rests, stop.signal)
    const fresh = [...compare(blobs, workspace.root, tree, next)].filter(({ after }) => after?.kind === 'file')
    const byGit = new Set(command.checksOut && fresh.length > 0 ? await filesAsInIndex(workspace, fresh) : [])
    for (const { path, after: state } of fresh) {
      if (state?.kind !== 'file') continue
      const glimpse = { path, state, time: Date.now(), doubt: doubtAbout(path) }
      const file = files.get(path) ?? { glimpses: [], bytes: 0, restsUntil: 0 }
      files.set(path, file)
      file.bytes += (await workspace.fs.inspect(disk.at(path)))?.size ?? 0
      file.restsUntil = performance.now() + (file.bytes - ALLOWANCE_BYTES) * REST_MS_PER_BYTE
      if (byGit.has(path) || COMPANION.test(basename(path))) continue
      // The first is kept too, since a program that goes on rewriting a file may have begun with a save.
      if (file.glimpses.push(glimpse) > VERSIONS_PER_FILE) file.glimpses.splice(1, 1)
    }
    tree = next
    if (fresh.length > 0) watching.onSeen([...files.values()].flatMap(({ glimpses }) => glimpses))
  }

  async function watch(): Promise<void> {
    let tookMs = 0
    while (
      await sleep(Math.max(pauseMs, tookMs / share), true, { signal: stop.signal, ref: false }).catch(() => false)
    ) {
      const started = performance.now()
      // The command changes files under a look, which may fail for that. The next one makes up for it.
      await glance().catch(() => undefined)
      tookMs = performance.now() - started
    }
  }

  const watched = watch()
  return () => {
    stop.abort()
    return watched
  }
}
