import { readdirSync, statfsSync, statSync } from 'node:fs'

/**
 * Linux's numbers for ext4, XFS, Btrfs, F2FS, ZFS, tmpfs and overlayfs. On these, a folder's time of change moves
 * whenever an entry comes or goes. FAT, network and FUSE file systems make no such promise.
 */
const TIMES_FOLLOW_ENTRIES = new Set([0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x2fc12fc1, 0x01021994, 0x794c7630])
/** A folder that changed within a tick of the file system's clock can change again with the same time. */
const CLOCK_TICK_MS = 2000
const MAX_FOLDERS = 50_000

/** Lists folders, and reads one again only if its entries may have changed. */
export class FolderNames {
  private readonly known = new Map<string, { version: string; names: string[] }>()

  of(folder: string): string[] {
    if (process.platform !== 'linux') return readdirSync(folder)
    const now = Date.now()
    const { dev, ino, ctimeMs } = statSync(folder)
    const version = `${dev}:${ino}:${ctimeMs}`
    const known = this.known.get(folder)
    if (known?.version === version) return known.names
    const names = readdirSync(folder)
    if (this.known.size >= MAX_FOLDERS) this.known.clear()
    if (ctimeMs < now - CLOCK_TICK_MS && TIMES_FOLLOW_ENTRIES.has(statfsSync(folder).type))
      this.known.set(folder, { version, names })
    return names
  }
}
