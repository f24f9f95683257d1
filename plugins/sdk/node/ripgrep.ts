import { text } from 'node:stream/consumers'
import { BridleError } from '../errors.ts'
import type { Workspace } from '../workspace.ts'

const COMMON_FLAGS = ['--no-config', '--no-messages', '--no-require-git', '--hidden', '--glob=!.git', '--null']

/** The record of a search that prints only names. */
export const FILE_NAME = /([^\0]*)\0/gy
/** So many fit on a command line. */
export const FILES_PER_RUN = 100

/** Ripgrep's output, cut into records by a sticky pattern. Leaving the loop early stops the search. */
export async function* ripgrep(
  args: string[],
  record: RegExp,
  { subprocess, root }: Workspace,
  signal?: AbortSignal,
): AsyncIterable<string[]> {
  const argv = [await subprocess.locate('rg'), ...COMMON_FLAGS, ...args]
  const search = await subprocess.spawn(argv, { cwd: root, signal })
  const complaint = text(search.stderr)
  try {
    let rest = ''
    for await (const piece of search.stdout) {
      rest += piece
      // A record ends in one of these, and a long one would otherwise be scanned again for each piece.
      if (!/[\0\n]/.test(piece)) continue
      let used = 0
      for (const match of rest.matchAll(record)) {
        used = match.index + match[0].length
        yield match.slice(1)
      }
      rest = rest.slice(used)
    }
    const { code } = await search.exited
    signal?.throwIfAborted()
    // It exits with 1 for no match, and with 2 but in silence for a file that it may not open.
    const message = (await complaint).trim()
    if (code !== 0 && code !== 1 && (message || code !== 2)) {
      throw new BridleError('SEARCH_FAILED', `The search failed: ${message.slice(0, 2000) || 'ripgrep was stopped.'}`)
    }
  } finally {
    search.kill()
  }
}
