// A browser's throwaway folder. Its pages keep their cookies and storage in memory.
import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { isProcessRunning } from '#sdk/node/is-running'
import { join } from '#sdk/node/paths'

const PREFIX = 'bridle-browser-'
/** Chrome hands these to a program of the user's without asking. */
const PREFERENCES = { policy: { url_blocklist: ['mailto:*', 'news:*', 'snews:*'] } }

export async function makeProfile(): Promise<string> {
  removeOrphans().catch(() => undefined)
  const profile = await mkdtemp(join(tmpdir(), `${PREFIX}${process.pid}-`))
  await mkdir(join(profile, 'Default'))
  await writeFile(join(profile, 'Default', 'Preferences'), JSON.stringify(PREFERENCES))
  return profile
}

export function removeProfile(profile: string): Promise<void> {
  return rm(profile, { recursive: true, force: true, maxRetries: 5 }).catch(() => undefined)
}

/** Those of a kernel that was killed. */
async function removeOrphans(): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    const pid = name.startsWith(PREFIX) && /^(\d+)-/.exec(name.slice(PREFIX.length))?.[1]
    if (pid && !isProcessRunning(Number(pid))) await removeProfile(join(tmpdir(), name))
  }
}
