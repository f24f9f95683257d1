import type { FilePlace } from '#sdk'

/** Where the window's state holds a file's unsaved text. */
export function backupKey({ cwd, path }: FilePlace): string {
  return `unsaved:${JSON.stringify([cwd, path])}`
}

export function placeOfBackup(key: string): FilePlace | undefined {
  const [cwd, path] = JSON.parse(/^unsaved:(\[.*\])/s.exec(key)?.[1] ?? '[]') as string[]
  return cwd && path ? { cwd, path } : undefined
}
