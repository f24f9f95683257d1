import type { GrantRule } from '../approvals.ts'
import type { NoInput } from '../rpc.ts'
import { splitAddress } from '../workspace.ts'

/** Two workspace addresses. */
export interface FolderMove {
  from: string
  to: string
}

/** Where a path or an address is after the move. One that was not in the folder stays. */
export function afterMove({ from, to }: FolderMove, place: string): string {
  return place.startsWith(from) && /^($|[\\/])/.test(place.slice(from.length)) ? to + place.slice(from.length) : place
}

/** The same move, for paths on the workspace's machine. */
export function moveOfRoots({ from, to }: FolderMove): FolderMove {
  return { from: splitAddress(from).root, to: splitAddress(to).root }
}

/** On another machine, a path outside the folder would name something that was never granted. */
export function rulesAfterMove(move: FolderMove, rules: GrantRule[]): GrantRule[] {
  const sameMachine = splitAddress(move.from).origin === splitAddress(move.to).origin
  const roots = moveOfRoots(move)
  return rules.flatMap((rule): GrantRule[] => {
    if (!('path' in rule)) return [rule]
    const wasInside = afterMove({ from: roots.from, to: '' }, rule.path) !== rule.path
    return wasInside || sameMachine ? [{ ...rule, path: afterMove(roots, rule.path) }] : []
  })
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    /** The user has named the new place of a folder that is gone. What is kept by its address follows it. */
    'folder/moved'(move: FolderMove): void
  }
}

declare module '../rpc.ts' {
  interface RpcFeeds {
    /** The folders of this machine that sessions work in and that no longer exist. */
    'sessions.goneFolders'(input: NoInput): string[]
  }
}
