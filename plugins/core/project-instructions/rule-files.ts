// When a file of `.claude/rules` or `.cursor/rules` applies, by the lines at its top.
export interface RuleHead {
  body: string
  /** It applies once the agent works on a file that one of these matches. */
  globs: string[]
  description?: string
  isAlways: boolean
}

const unquoted = (text: string): string => text.trim().replace(/^(["'])(.*)\1$/, '$2')

/** Cursor writes its globs without quotes, which is no YAML. So the lines are read one by one. */
export function headOf(text: string): RuleHead {
  const [whole = '', head = ''] = /^---[ \t]*\n([^]*?)\n?---[ \t]*(?:\n|$)/.exec(text) ?? []
  const field = (name: string): string =>
    new RegExp(String.raw`^(?:${name})[ \t]*:(.*(?:\n(?:[ \t]+\S|-|\]).*)*)`, 'm').exec(head)?.[1] ?? ''
  const listed = unquoted(field('paths|globs').replaceAll(/\s#.*/g, '')).replace(/^\[([^]*)\]$/, '$1')
  const globs = (listed.match(/(?:\{[^}]*\}|[^,\n])+/g) ?? [])
    .map((each) =>
      each
        .replace(/^\s*-\s/, '')
        .replaceAll(/["']/g, '')
        .trim(),
    )
    .filter(Boolean)
  return {
    body: text.slice(whole.length).trim(),
    globs,
    description: unquoted(field('description').replace(/^\s*[>|]-?/, '')).replaceAll(/\s+/g, ' ') || undefined,
    isAlways: /^true\b/i.test(unquoted(field('alwaysApply'))),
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
