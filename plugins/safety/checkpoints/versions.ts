// The versions of files that existed only while a command ran. They are no part of a turn's changes.
import { randomUUID } from 'node:crypto'
import { type Agent, BridleError } from '#sdk'
import { resolve } from '#sdk/node/paths'
import { pruned } from './blobs.ts'
import type { Disk } from './disk.ts'
import { versionsIn } from './ledger.ts'
import type { Glimpse, Store } from './store.ts'

const MAX_PER_CALL = 200

/** Logs them, and keeps their contents for as long as the turn's checkpoints. */
export function keepVersions(store: Store, disk: Disk, { id, session }: Agent, turn: number, all: Glimpse[]): void {
  const logged = new Set(versionsIn(session).map(({ path, state }) => `${state.blob} ${path}`))
  const unknown = all
    .map(({ path, state, time }) => ({ path: disk.at(path).displayPath, state, time }))
    .filter(({ path, state }) => !logged.has(`${state.blob} ${path}`))
  const versions = unknown.slice(0, MAX_PER_CALL)
  if (versions.length === 0) return
  const held = versions.map(({ path, state }) => ({ path, before: state, after: undefined }))
  store.hold({ session: id, turn, root: disk.workspace.address }, held)
  session.append('checkpoint/versions', { turn, versions, leftOut: unknown.length - versions.length })
}

/** What it replaces becomes a version too. */
export async function restoreVersion(
  store: Store,
  disk: Disk,
  agent: Agent,
  turn: number,
  wanted: { path: string; blob: string },
): Promise<void> {
  const version = versionsIn(agent.session).find(
    ({ path, state }) => path === wanted.path && state.blob === wanted.blob,
  )
  if (!version) throw new BridleError('NOT_FOUND', `This session has no such version of ${wanted.path}.`)
  const { address, root } = disk.workspace
  const path = resolve(root, version.path)
  const id = store.begin({ session: agent.id, turn, callId: randomUUID(), root: address, scans: false, named: [path] })
  try {
    if (!disk.blobs.has(version.state.blob)) throw pruned()
    const current = await disk.look(path, { isPrivate: true, generous: true })
    if (current && current.kind !== 'file')
      throw new BridleError('FS_BAD_PATH', `What is now at ${wanted.path} cannot be put aside. Move it away first.`)
    if (current) keepVersions(store, disk, agent, turn, [{ path, state: current, time: Date.now() }])
    await disk.put(path, current, version.state)
    store.touch(id)
    store.end(id, [{ path, before: current, after: version.state }])
  } catch (error) {
    store.end(id, [])
    throw error
  }
}
