// Which of the skills that were found hold, and how the prompt lists them.
import { clip } from '#sdk/shared'
import type { FoundSkill, Usable } from './folders.ts'

const INTRO = 'Skills are instructions for particular tasks. When one fits the task, load it with `skill` first.'
/** The longest of these at which all descriptions fit is used. */
const DESCRIPTION_CHARS = [1024, 400, 200, 100] as const
const DESCRIBED_CHARS = 8000
const NAMED_CHARS = 4000
const MAX_MATCHES = 20

/** The first of each name. */
export function usable(found: FoundSkill[]): Usable[] {
  const first = new Map<string, Usable>()
  for (const skill of found) if ('content' in skill && !first.has(skill.name)) first.set(skill.name, skill)
  return [...first.values()]
}

/** `tools:git:commit` also answers to `git:commit` and `commit`, where nothing nearer does. */
export function named(skills: Usable[], name: string): Usable | undefined {
  return skills.find((skill) => skill.name === name) ?? skills.find((skill) => skill.name.endsWith(`:${name}`))
}

export function summaryOf({ description }: Usable, most: number = DESCRIPTION_CHARS[0]): string {
  return clip(description.replaceAll(/\s+/g, ' ').trim(), most).toWellFormed()
}

const lineOf = (skill: Usable, most: number): string => `- ${skill.name}: ${summaryOf(skill, most)}`
const byName = (a: Usable, b: Usable): number => (a.name < b.name ? -1 : 1)

function fitting(skills: Usable[], room: number, textOf: (skill: Usable) => string): Usable[] {
  let used = 0
  return skills.filter((skill) => (used += textOf(skill).length + 2) <= room)
}

export interface Listing {
  described: Usable[]
  most: number
  /** By their names alone. */
  mentioned: Usable[]
  unlisted: number
}

/** The project's and Bridle's own are the last to lose their descriptions. Nothing depends on the order of loading. */
export function listingOf(offered: Usable[]): Listing {
  const rank = ({ origin }: Usable): number => ['built-in', 'workspace', 'plugin', 'home'].indexOf(origin)
  const skills = offered.toSorted((a, b) => rank(a) - rank(b) || byName(a, b))
  const describedAt = (most: number): Usable[] => fitting(skills, DESCRIBED_CHARS, (skill) => lineOf(skill, most))
  const most = DESCRIPTION_CHARS.find((each) => describedAt(each).length === skills.length) ?? DESCRIPTION_CHARS[3]
  const described = describedAt(most)
  const mentioned = fitting(skills.slice(described.length), NAMED_CHARS, ({ name }) => name)
  return { described, most, mentioned, unlisted: skills.length - described.length - mentioned.length }
}

export function promptOf({ described, most, mentioned, unlisted }: Listing): string {
  const more = [...mentioned.map(({ name }) => name), ...(unlisted > 0 ? [`and ${unlisted} others`] : [])]
  return [
    INTRO,
    ...described.toSorted(byName).map((skill) => lineOf(skill, most)),
    ...(more.length > 0
      ? [`More skills, which \`skill\` searches if you give it keywords as the name: ${more.join(', ')}`]
      : []),
  ].join('\n')
}

/** What the model is told when it gives no skill's name. */
export function searchFor(skills: Usable[], query: string): { text: string; isFound: boolean } {
  const words = query
    .toLowerCase()
    .split(/[\s,:-]+/)
    .filter(Boolean)
    .slice(0, 20)
  const matches = skills
    .map((skill) => {
      const text = `${skill.name} ${skill.description}`.toLowerCase()
      return { skill, score: words.filter((word) => text.includes(word)).length }
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
  if (skills.length > MAX_MATCHES && matches.length > 0) {
    const lines = matches.slice(0, MAX_MATCHES).map(({ skill }) => lineOf(skill, DESCRIPTION_CHARS[1]))
    const head = `No skill is called "${query}". The nearest ${lines.length} of ${matches.length} matches:`
    return { isFound: true, text: [head, ...lines].join('\n') }
  }
  const names = skills.toSorted(byName).map((skill) => skill.name)
  const known = skills.length > MAX_MATCHES ? '' : ` The skills are: ${names.join(', ')}.`
  return {
    isFound: false,
    text: `There is no skill "${query}".${known} If none fits, do the task with the other tools.`,
  }
}
