import picomatch from 'picomatch'

/**
 * Reads names, folders and globs with commas between them. `!` leaves one out. They are not passed to ripgrep, where a
 * glob would bring back what git ignores.
 */
export function createFileFilter(typed: string): (path: string) => boolean {
  const entries = typed.split(/[,，](?![^{]*\})/).map((entry) => entry.trim())
  const wanted = entries.filter((entry) => !entry.startsWith('!')).flatMap(matchersOf)
  const unwanted = entries.flatMap((entry) => (entry.startsWith('!') ? matchersOf(entry.slice(1)) : []))
  return (found) => {
    const path = found.replace(/^\.\//, '')
    return (wanted.length === 0 || wanted.some((fits) => fits(path))) && !unwanted.some((fits) => fits(path))
  }
}

/** As in .gitignore, a name with no slash before its end is looked for at any depth. */
function matchersOf(entry: string): ((path: string) => boolean)[] {
  const whole = entry.replaceAll('\\', '/').replace(/\/+$/, '')
  if (!whole || whole === '.') return []
  const glob = whole.includes('/') ? whole.replace(/^\.?\//, '') : `**/${whole}`
  const fits = picomatch([glob, `${glob}/**`], { dot: true })
  return [(path) => fits(path) || path.startsWith(`${glob}/`)]
}
