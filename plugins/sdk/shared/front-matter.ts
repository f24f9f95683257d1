export interface FrontMatter {
  body: string
  /** A field's text, on one line. Several names may be given as `a|b`. */
  text(this: void, name: string): string
  /** A field's items, whether it is written as a list or with commas. */
  list(this: void, name: string): string[]
}

const unquoted = (text: string): string => text.trim().replace(/^(["'])([^]*)\1$/, '$2')

/** The lines between `---` at the top of Markdown. People and Cursor write what is no YAML there, so each field is read by itself. */
export function frontMatterOf(markdown: string): FrontMatter {
  const all = markdown.replaceAll(/\r\n?/g, '\n').trimStart()
  const [whole = '', head = ''] = /^---[ \t]*\n([^]*?)\n?^---[ \t]*$/m.exec(all.startsWith('---') ? all : '') ?? []
  const field = (name: string): string =>
    new RegExp(String.raw`^(?:${name})[ \t]*[:：](.*(?:\n+(?:[ \t]+\S|-|\]).*)*)`, 'm').exec(head)?.[1] ?? ''
  return {
    body: all.slice(whole.length).trim(),
    text: (name) => unquoted(field(name).replace(/^\s*[>|][+-]?/, '')).replaceAll(/\s+/g, ' '),
    list(name) {
      const listed = unquoted(field(name).replaceAll(/\s#.*/g, '')).replace(/^\[([^]*)\]$/, '$1')
      return (listed.match(/(?:\{[^}]*\}|\([^)]*\)|[^,\n])+/g) ?? [])
        .map((each) =>
          each
            .replace(/^\s*-\s/, '')
            .replaceAll(/["']/g, '')
            .trim(),
        )
        .filter(Boolean)
    },
  }
}
