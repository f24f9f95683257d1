// When a file of `.claude/rules` or `.cursor/rules` applies, by the lines at its top.
import { frontMatterOf } from '#sdk/shared'

export interface RuleHead {
  body: string
  /** It applies once the agent works on a file that one of these matches. */
  globs: string[]
  description?: string
  isAlways: boolean
}

export function headOf(markdown: string): RuleHead {
  const { body, text, list, flag } = frontMatterOf(markdown)
  return {
    body,
    globs: list('paths|globs'),
    description: text('description') || undefined,
    isAlways: flag('alwaysApply') === true,
  }
}

/** The paths that a text imports with `@`, outside its code. */
export function importsIn(text: string): string[] {
  const prose = text.replaceAll(/^ *(```|~~~)[^]*?(?:^ *\1|$(?![^]))|`[^`\n]*`|<!--[^]*?-->/gm, '')
  const found = prose.matchAll(/(?<![\w@/.])@((?:\\ |[^\s，。；、（）()<>"'*])+)/g)
  return [
    ...new Set([...found].map(([, path]) => path!.replace(/#.*|[.,;:!?\]]+$/g, '').replaceAll('\\ ', ' '))),
  ].filter(Boolean)
}
