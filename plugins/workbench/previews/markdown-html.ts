import { Marked } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'
import { maskFormulas } from '#sdk/ui'

const marked = new Marked({ gfm: true }, cjkFriendly())
const FRONT_MATTER = /^---\n([\w-]+:[^]*?)\n---(?=\n|$)/

/** A file's Markdown and its own HTML as one page, with the formulas masked. It is not safe to show as it is. */
export function htmlOf(text: string): string {
  return marked.parse(maskFormulas(text.replace(FRONT_MATTER, '````yaml\n$1\n````')), { async: false })
}

/** Names headings as GitHub does. A name that is taken gets a number. */
export function createSlugger(): (heading: string) => string {
  const taken = new Set<string>()
  return (heading) => {
    const base = heading
      .trim()
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc} -]/gu, '')
      .replaceAll(' ', '-')
    let slug = base
    for (let number = 1; taken.has(slug); number++) slug = `${base}-${number}`
    taken.add(slug)
    return slug
  }
}
