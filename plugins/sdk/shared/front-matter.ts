import { parseJson } from './json.ts'

export interface FrontMatter {
  body: string
  /** The names of its fields. Absent if the text has no head. */
  names?: string[]
  /** A field's text, on one line. Several names may be given as `a|b`. */
  text(this: void, name: string): string
  /** A field's items, whether it is written as a list or with commas. */
  list(this: void, name: string): string[]
  /** Nothing if the field says neither yes nor no. */
  flag(this: void, name: string): boolean | undefined
}

const isFence = (line: string): boolean => line.trimEnd() === '---'

function unquoted(text: string): string {
  const [, double, single] = /^(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)')(?:\s+#.*)?$/s.exec(text) ?? []
  if (double === undefined) return single?.replaceAll("''", "'") ?? text
  return (parseJson(`"${double}"`) as string | undefined) ?? double
}

/** A line belongs to the field above it if it is indented further, or is an item of a list. */
function fieldsIn(lines: string[]): Map<string, string[]> {
  const fields = new Map<string, string[]>()
  const written = lines.filter((line) => line.trim())
  const margin = written.find((line) => !line.trimStart().startsWith('#'))?.search(/\S/) ?? 0
  let open: string[] = []
  for (const line of written) {
    if (line.search(/\S/) > margin || /^\s*[\]-]/.test(line)) open.push(line)
    else if (!line.trimStart().startsWith('#')) {
      const [, name, value = ''] = /^\s*["']?([\w-]+)["']?\s*[:：](.*)/s.exec(line) ?? []
      open = [value]
      if (name && !fields.has(name)) fields.set(name, open)
    }
  }
  return fields
}

/** The lines between `---` at the top of Markdown. People and Cursor write what is no YAML there, so each field is read by itself. */
export function frontMatterOf(markdown: string): FrontMatter {
  const lines = markdown.trimStart().split(/\r\n?|\n/)
  const end = isFence(lines[0]!) ? lines.findIndex((line, index) => index > 0 && isFence(line)) : -1
  const fields = fieldsIn(lines.slice(1, Math.max(end, 0)))
  const field = (name: string): string[] => name.split('|').flatMap((each) => fields.get(each) ?? [])
  const flat = (text: string): string => text.replaceAll(/\s+/g, ' ').trim()

  function text(name: string): string {
    const [first = '', ...rest] = field(name)
    if (/^\s*[>|][+\d-]{0,2}\s*(?:#.*)?$/.test(first)) return flat(rest.join(' '))
    return flat(unquoted(flat([first, ...rest].join(' '))))
  }

  function list(name: string): string[] {
    const written = field(name).map((line) => line.replace(/\s#.*/, ''))
    const listed = unquoted(written.join('\n').trim()).replace(/^\[([^]*)\]$/, '$1')
    return (listed.match(/(?:\{[^{}]*\}|\([^()]*\)|[^,，、\n])+/g) ?? [])
      .map((each) =>
        each
          .replace(/^\s*-\s/, '')
          .replaceAll(/["'“”]/g, '')
          .trim(),
      )
      .filter(Boolean)
  }

  function flag(name: string): boolean | undefined {
    const [word, yes] = /^(?:(true|yes|on|1)|false|no|off|0)\b/i.exec(text(name)) ?? []
    return word === undefined ? undefined : yes !== undefined
  }

  const body = lines.slice(end + 1).join('\n')
  return { body: body.trim(), names: end < 0 ? undefined : [...fields.keys()], text, list, flag }
}
