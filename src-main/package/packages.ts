// Which installed packages a set of names brings along, by the lock.
import { existsSync, readFileSync } from 'node:fs'

export interface LockedPackage {
  name: string
  /** Such as `node_modules/a/node_modules/b`. */
  folder: string
  version: string
  license?: string
}

interface LockEntry extends Pick<LockedPackage, 'version' | 'license'> {
  dependencies?: Record<string, string>
  optionalDependencies?: Record<string, string>
}

/** Packages for other systems are in the lock but not on the disk, and are left out. */
export function withDependencies(names: string[]): LockedPackage[] {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8')) as { packages: Record<string, LockEntry> }
  const found = new Map<string, LockedPackage>()

  function visit(name: string, from: string): void {
    const folder = `${from}node_modules/${name}`
    const entry = packages[folder]
    if (!entry) return from ? visit(name, from.slice(0, from.lastIndexOf('node_modules/'))) : undefined
    if (found.has(folder) || !existsSync(folder)) return
    found.set(folder, { name, folder, version: entry.version, license: entry.license })
    for (const needed of Object.keys({ ...entry.dependencies, ...entry.optionalDependencies }))
      visit(needed, `${folder}/`)
  }

  for (const name of names) visit(name, '')
  return [...found.values()].sort((a, b) => a.name.localeCompare(b.name, 'en'))
}
