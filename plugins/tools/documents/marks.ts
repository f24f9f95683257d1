/** A stretch of text, with what plain text cannot show of it. */
export interface Run {
  text: string
  /** Raised or lowered. */
  script?: '^' | '_'
  struck?: boolean
}

const SCRIPTS: Record<string, Run['script']> = { superscript: '^', subscript: '_' }

/** The letters of the Symbol font from A to z, and its signs. */
const GREEK = 'ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ'
// oxfmt-ignore
const SIGNS: Record<string, Record<number, string>> = {
  symbol: {
    0x22: '∀', 0x24: '∃', 0x2d: '−', 0x40: '≅', 0xa2: '′', 0xa3: '≤', 0xa5: '∞', 0xab: '↔', 0xac: '←', 0xad: '↑',
    0xae: '→', 0xaf: '↓', 0xb0: '°', 0xb1: '±', 0xb2: '″', 0xb3: '≥', 0xb4: '×', 0xb6: '∂', 0xb7: '•', 0xb8: '÷',
    0xb9: '≠', 0xba: '≡', 0xbb: '≈', 0xce: '∈', 0xd2: '®', 0xd3: '©', 0xd4: '™', 0xd6: '√', 0xd7: '⋅', 0xde: '⇒',
    0xe5: '∑', 0xf2: '∫',
  },
  wingdings: {
    0x6c: '●', 0x6e: '■', 0x6f: '☐', 0x71: '☐', 0xa7: '▪', 0xa8: '☐', 0xdf: '←', 0xe0: '→', 0xe1: '↑', 0xe2: '↓',
    0xfb: '✗', 0xfc: '✓', 0xfd: '☒', 0xfe: '☑',
  },
  'wingdings 2': { 0x4f: '✗', 0x50: '✓', 0x51: '☒', 0x52: '☑', 0x53: '☒', 0x54: '☒', 0xa3: '☐' },
}

/** For `superscript` and `subscript`. */
export function scriptNamed(name = ''): Run['script'] {
  return SCRIPTS[name]
}

/** For how far text is raised, where below zero is lowered. */
export function scriptAt(height: number): Run['script'] {
  return height > 0 ? '^' : height < 0 ? '_' : undefined
}

/** With the marks that `Passage.text` describes. Runs that look alike share one. */
export function marked(runs: Run[]): string {
  const present = runs.filter(({ text }) => text)
  return groupsOf(present, ({ struck }) => Boolean(struck))
    .map((group) => {
      const text = groupsOf(group, ({ script }) => script)
        .map((alike) => {
          const joined = alike.map((run) => run.text).join('')
          return alike[0]!.script ? wrapped(joined, `${alike[0]!.script}{`, '}') : joined
        })
        .join('')
      return group[0]!.struck ? wrapped(text, '~~', '~~') : text
    })
    .join('')
}

/** Neighbours that have the same key. */
export function groupsOf<Item>(items: Item[], keyOf: (item: Item) => unknown): Item[][] {
  const groups: Item[][] = []
  for (const item of items) {
    const last = groups.at(-1)
    if (last && keyOf(last[0]!) === keyOf(item)) last.push(item)
    else groups.push([item])
  }
  return groups
}

function wrapped(text: string, open: string, close: string): string {
  const inner = text.trim()
  return inner ? text.replace(inner, () => open + inner + close) : text
}

/** What a code shows as in a font of symbols, where `m` is `μ`. One that is not known is U+FFFD. */
export function symbolOf(font: string, code: number): string {
  if (code > 0xff && code >> 8 !== 0xf0) return String.fromCharCode(code)
  const [name, low] = [font.toLowerCase(), code & 0xff]
  const sign = SIGNS[name]?.[low]
  if (sign || low === 0x20) return sign ?? ' '
  return (name === 'symbol' && low < 0x7f && (GREEK[low - 0x41] ?? String.fromCharCode(low))) || '\uFFFD'
}

/** Text as its font shows it. */
export function inFont(text: string, font = ''): string {
  if (!Object.hasOwn(SIGNS, font.toLowerCase())) return text
  return text.replaceAll(/[!-\xFF\uF020-\uF0FF]/g, (sign) => symbolOf(font, sign.charCodeAt(0)))
}

/** Follows the tags that raise, lower or strike out text. */
export class TagLooks {
  private readonly open: Omit<Run, 'text'>[] = []

  enter(tag: string, style = ''): void {
    const script = ({ sup: '^', sub: '_' } as const)[tag]
    const struck = /^(s|del|strike)$/.test(tag) || style.includes('line-through')
    this.open.push({ ...this.open.at(-1), ...(script && { script }), ...(struck && { struck }) })
  }

  leave(): void {
    this.open.pop()
  }

  run(text: string): Run {
    return { text, ...this.open.at(-1) }
  }
}
