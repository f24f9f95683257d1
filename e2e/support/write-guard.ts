// Stands in for Windows' write guard on Linux: bubblewrap shows the whole machine, and lets only some folders be written.
import { mkdirSync } from 'node:fs'
import type { ConfinedCommand, Confinement, Context } from '#sdk'

export const name = 'write-guard'
export const inject = ['sandbox']

export async function holdWrites(argv: string[], { writable, temp }: Confinement): Promise<ConfinedCommand> {
  mkdirSync(temp, { recursive: true })
  const open = [...writable, temp].flatMap((path) => ['--bind-try', path, path])
  return {
    argv: ['bwrap', '--ro-bind', '/', '/', '--dev', '/dev', ...open, '--', ...argv],
    env: { TMPDIR: temp },
    release: async () => undefined,
  }
}

export function apply({ sandbox }: Context): void {
  const probe = sandbox.status
  sandbox.status = async () => {
    await probe()
    return { available: false, fault: 'platform', reason: 'Only writes are held.', detail: '', holdsWrites: true }
  }
  sandbox.confine = async (argv, _, confinement) => {
    if (confinement.level !== 'writes') throw new Error('There is no sandbox to run this in.')
    return holdWrites(argv, confinement)
  }
}
