import { type Host, messageOf, type SandboxStatus } from '#sdk'
import { inSystem32 } from '#sdk/node/programs'
import { WriteGuard } from './write-guard.ts'
import { tryWrites } from './write-trial.ts'

/** The guard is given only if it has passed its trial on this machine. */
export async function probeWriteGuard(host: Host): Promise<{ guard?: WriteGuard; status: SandboxStatus }> {
  const guard = new WriteGuard(host)
  try {
    await tryWrites(host, {
      confine: (argv, confinement) => guard.confine(argv, confinement),
      interpret: (script) => [inSystem32(host.env, 'cmd.exe'), '/d', '/c', `.\\${script}`],
    })
    const reason = 'On Windows, Bridle can hold only where a command writes. For a full sandbox, open a folder in WSL.'
    return { guard, status: { available: false, fault: 'platform', reason, detail: 'Windows', holdsWrites: true } }
  } catch (error) {
    const detail = messageOf(error).slice(0, 500)
    const reason = `The write guard failed its trial (${detail}). Keep Bridle's home on an NTFS drive, or open a folder in WSL.`
    return { status: { available: false, fault: 'unguarded', reason, detail } }
  }
}
