import { z } from 'zod'
import { afterMove, type Context, type FolderMove, type Json, type PluginStatus } from '#sdk'

export const name = 'host-rpc'
export const inject = ['host', 'desktop', 'storage', 'rpc']

/** What is a folder's has the key `kind:ADDRESS`, `kind:ADDRESS:more` or `kind:["ADDRESS",…]`. */
function keyAfterMove(move: FolderMove, key: string): string {
  const start = key.indexOf(':') + 1
  const [kind, rest] = [key.slice(0, start), key.slice(start)]
  const opened = (address: string): string => JSON.stringify([address]).slice(0, -2)
  const { from, to } = rest.startsWith('["') ? { from: opened(move.from), to: opened(move.to) } : move
  const endsThere = rest.startsWith(`${from}:`) || rest.startsWith(`${from}"`)
  return kind + (endsThere ? to + rest.slice(from.length) : afterMove({ from, to }, rest))
}

/** Tells a window about the kernel that it is connected to, and keeps what the window wants to remember. */
export function apply(ctx: Context): void {
  const { host, desktop, rpc } = ctx
  const uiState = ctx.storage.open<Json>('ui-state')
  const followers = new Set<{ key: string; window: string; push(value: Json): void }>()
  const none = z.strictObject({})
  const key = z.string().min(1)
  const isActive = ({ state }: PluginStatus): boolean => state === 'active'

  rpc.method('host.info', none, () => ({
    version: host.version,
    home: host.home,
    platform: process.platform,
    kind: desktop.kind,
  }))
  rpc.method('host.plugins', none, () => [
    ...new Set(
      host
        .plugins()
        .filter(isActive)
        .map((plugin) => plugin.name),
    ),
  ])
  rpc.method('host.faults', none, () => host.plugins().filter((plugin) => !isActive(plugin)))

  rpc.method('uiState.get', z.object({ key }), (input) => uiState.get(input.key) ?? null)
  function set(input: { key: string; value: Json; window?: string }): void {
    if (input.value === null) uiState.delete(input.key)
    else uiState.set(input.key, input.value)
    for (const follower of followers)
      if (follower.key === input.key && follower.window !== input.window) follower.push(input.value)
  }
  rpc.method('uiState.set', z.object({ key, value: z.json(), window: z.string().optional() }), set)
  // Nothing that was written in the new place is replaced.
  ctx.on('folder/moved', (move) => {
    for (const [old, value] of uiState.entries()) {
      const moved = keyAfterMove(move, old)
      if (uiState.get(moved) !== undefined) continue
      set({ key: moved, value })
      uiState.delete(old)
    }
  })
  rpc.feed('uiState.changes', z.object({ key, window: z.string() }), (input, sink) => {
    const follower = { ...input, push: (value: Json) => sink.push(value) }
    followers.add(follower)
    sink.push(uiState.get(input.key) ?? null)
    return () => void followers.delete(follower)
  })
}
