// What a model means by a glob: where to look, and for which names.

/** A file or folder to search, and the globs for what is below it. */
export interface Place {
  path: string
  globs: string[]
}

export interface Plan {
  places: Place[]
  /** The globs whole, in case they start at the workspace and not at the path or the disk's root. */
  wanted: string[]
  unwanted: string[]
}

const WILD = /[*?[{(]/
const ABSOLUTE = /^(\/|~\/|[a-z]:\/)/i
/** Outside any brackets: a comma or the like, or the space in `*.md *.ts`. */
const SEPARATOR = /(?:\s*[,;|]\s*|(?<=\.\w+|\}) +(?=[*!]))(?![^{[(]*[}\])])/
/** A backslash is Windows' separator, unless it escapes a bracket or a space. */
const BACKSLASH = /\\(?![[\](){} ])/g

export function planOf(path: string | undefined, written: string | undefined): Plan {
  const listed = listIn(written ?? '')
  const unwanted = listed.filter((glob) => /^!(?!\()/.test(glob))
  const wanted = listed.filter((glob) => !unwanted.includes(glob))
  const starts = (wanted.length > 0 ? wanted : ['**']).map((glob) => startOf(path || '.', glob))
  return {
    places: [...Map.groupBy(starts, ([start]) => start)].map(([start, group]) => ({
      path: start,
      globs: group.flatMap(([, globs]) => globs),
    })),
    wanted: wanted.filter((glob) => glob.includes('/')).flatMap(withContent),
    unwanted: unwanted.flatMap((glob) => withContent(atAnyDepth(glob.slice(1)))),
  }
}

function listIn(written: string): string[] {
  const whole = written
    .trim()
    .replaceAll(BACKSLASH, '/')
    .replaceAll(/\s*,\s*(?=[^{]*\})/g, ',')
    .replaceAll(/\{(\w+)\}$/g, '{$1,$1}')
  // A comma may also be part of a name.
  return [...new Set([whole, ...whole.split(SEPARATOR)])].filter(Boolean).flatMap((glob) => {
    const [, choices, rest] = /^\{([^{}]*,[^{}]*)\}(.*)$/.exec(glob) ?? []
    return choices?.split(',').map((choice) => choice + rest) ?? [glob]
  })
}

/** The fixed folders that a glob starts with, and the rest of it. A lone `/` stands for the path. */
function startOf(path: string, glob: string): [start: string, globs: string[]] {
  if (!glob.includes('/')) return [path, withContent(atAnyDepth(glob))]
  const wild = glob.search(WILD)
  const cut = wild < 0 ? glob.length : glob.lastIndexOf('/', wild) + 1
  const fixed = glob.slice(0, cut).replaceAll('\\ ', ' ')
  const globs = withContent(glob.slice(cut) || '**')
  if (['', '/', './'].includes(fixed)) return [path, globs]
  return [ABSOLUTE.test(fixed) ? fixed : `${path}/${fixed}`, globs]
}

function atAnyDepth(glob: string): string {
  return /\/./.test(glob) ? glob : `**/${glob}`
}

/** What names a folder stands for its content. Parentheses with no choice in them are part of a name. */
function withContent(glob: string): string[] {
  const literal = glob.replaceAll(/(?<![?*+@!\\])\(([^|()]*)\)/g, String.raw`\($1\)`)
  if (literal.endsWith('/')) return [`${literal}*/**`]
  return /[*?][^/]*$/.test(literal) ? [literal] : [literal, `${literal}/**`]
}
