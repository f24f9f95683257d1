// What became of each skill and command, for the set-up page.
import type { SetupItem } from '#sdk'
import { listingOf } from './catalog.ts'
import type { FoundSkill, Usable } from './folders.ts'

const ORIGINS = { workspace: 'project', home: 'personal', plugin: 'plugin' } as const

/** `commands` are the names of Bridle's own, which win. */
export function itemsOf(found: FoundSkill[], inUse: Usable[], commands: string[]): SetupItem[] {
  const offered = inUse.filter(({ kind, manual }) => kind === 'skill' && !manual)
  const described = new Set(listingOf(offered).described)
  const holders = new Map(inUse.map((skill) => [skill.name, skill]))

  function verdictOf(skill: FoundSkill): Pick<SetupItem, 'state' | 'reason'> {
    if ('error' in skill) return { state: 'passed-over', reason: skill.error }
    const { kind, name, manual, ignored = [] } = skill
    const holder = holders.get(name)!
    if (holder !== skill) return { state: 'passed-over', reason: `Another of this name comes first: ${holder.file}` }
    const isTaken = commands.includes(name)
    const taken = `Bridle has a command /${name} of its own.`
    if (isTaken && (kind === 'command' || manual)) return { state: 'passed-over', reason: taken }
    const reasons = [
      isTaken && taken,
      kind === 'skill' &&
        !manual &&
        !described.has(skill) &&
        'There are too many skills to describe all in the prompt. The agent can search for this one.',
      ignored.length > 0 && `These fields have no effect: ${ignored.join(', ')}`,
    ]
    return { state: 'on-demand', reason: reasons.filter(Boolean).join(' ') || undefined }
  }

  return found.flatMap((skill) => {
    const { kind, name, file, origin } = skill
    if (!file || origin === 'built-in') return []
    return { kind, name: kind === 'command' ? `/${name}` : name, file, origin: ORIGINS[origin], ...verdictOf(skill) }
  })
}
