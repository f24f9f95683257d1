// Where a path leads: to the process's own files, or to a workspace, which only the kernel can reach.
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { ScriptSetup } from '#sdk/shared/plugin-script'
import { acting } from './acting.ts'
import { dialect, folders } from './kernel.ts'

/** `process.cwd()` outside any session. A plugin may keep it as it loads, and it then means each call's own workspace. */
const ANY_WORKSPACE = '/bridle-workspace'

let own: string[] = []

function isUnder(folder: string, path: string): boolean {
  return path === folder || path.startsWith(`${folder}/`)
}

export function arrangePlaces({ home, root, mounted }: ScriptSetup & { mounted: string[] }): void {
  own = [home, root, ...mounted]
  if (!dialect.dsh) return
  const workspace = (): string | undefined => {
    const cwd = acting.current()?.cwd
    return cwd?.startsWith('/') ? cwd : undefined
  }
  let warned = false
  process.cwd = () => workspace() ?? ANY_WORKSPACE
  acting.locate = (path) => {
    if (!isUnder(ANY_WORKSPACE, path)) return path
    if (!workspace() && !warned) {
      warned = true
      console.warn('It used the current folder outside any session on this machine. That is its private home.')
    }
    return (workspace() ?? home) + path.slice(ANY_WORKSPACE.length)
  }
}

/** Nothing if the value is not a path. */
export function absolute(path: unknown): string | undefined {
  if (path instanceof URL) return absolute(fileURLToPath(path))
  return typeof path === 'string' || Buffer.isBuffer(path) ? acting.locate(resolve(String(path))) : undefined
}

export function isInWorkspace(path: string): boolean {
  return (
    own.length > 0 &&
    !own.some((folder) => isUnder(folder, path)) &&
    [...folders].some((folder) => isUnder(folder, path))
  )
}
