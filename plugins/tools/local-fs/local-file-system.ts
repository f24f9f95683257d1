import { watch } from 'node:fs'
import * as disk from 'node:fs/promises'
import type { Disposer, FileSystem, FsEntry, FsNode, FsTarget } from '#sdk'
import { BaseFileSystem } from '#sdk/node/files/index'
import { inspect, inspectDir } from './inspect.ts'
import { typeOf } from './local-volume.ts'

export class LocalFileSystem extends BaseFileSystem implements FileSystem {
  async listDir({ targetKey }: FsTarget): Promise<FsEntry[]> {
    const entries = await disk.readdir(targetKey, { withFileTypes: true })
    const described = entries.map(async (entry) => {
      const linked = entry.isSymbolicLink() && (await disk.stat(`${targetKey}/${entry.name}`).catch(() => undefined))
      return { name: entry.name, type: typeOf(linked || entry) }
    })
    return (await Promise.all(described)).toSorted((a, b) => (a.name < b.name ? -1 : 1))
  }

  async inspect({ requestedPath }: FsTarget): Promise<FsNode | undefined> {
    return inspect(requestedPath)
  }

  inspectDir({ targetKey }: FsTarget): Promise<Map<string, FsNode>> {
    return inspectDir(targetKey)
  }

  async fingerprintDirs(folders: string[]): Promise<Map<string, string>> {
    return (await import('./fingerprints.ts')).fingerprintsOf(folders)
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
}
