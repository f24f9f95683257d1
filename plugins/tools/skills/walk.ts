// Finds the files of one place: a SKILL.md in a folder of its own, or a command's Markdown.
import type { FsEntry } from '#sdk'
import type { Place } from './places.ts'

const MAX_DEPTH = 4
const MAX_FOLDERS = 2000
const MAX_FILES = 500

export interface Candidate {
  /** Unless the file gives another. */
  name: string
  file: string
  /** The entry of the place that it lies in, which may be a link of the user's. */
  top: string
  error?: string
}

export async function walk({ kind, path: root, fs, paths, collection }: Place): Promise<Candidate[]> {
  let visited = 0
  let isCut = false

  /** Nothing for what is no folder. `above` has the real paths on the way, since a link may lead back. */
  async function visit(parts: string[], above: string[]): Promise<Candidate[] | undefined> {
    const path = paths.join(root, ...parts)
    if (++visited > MAX_FOLDERS) return ((isCut = true), [])
    const folder = await fs.resolve(path, { cwd: root }).catch(() => undefined)
    const entries = folder && (await fs.listDir(folder).catch(() => undefined))
    if (!entries || above.includes(folder.targetKey)) return undefined
    const top = paths.join(root, parts[0] ?? '')
    const isOneSkill = (parts.length > 0 || collection) && entries.some(({ name }) => name === 'SKILL.md')
    if (kind === 'skill' && isOneSkill) return [{ name: paths.basename(path), file: paths.join(path, 'SKILL.md'), top }]

    async function inEntry({ name, type }: FsEntry): Promise<Candidate[]> {
      const [inner, file] = [[...parts, name], paths.join(path, name)]
      const isLayout = kind === 'skill' && parts.length > 0 && /^\.(claude|agents|curated)$/.test(name)
      if ((name.startsWith('.') && !isLayout) || name === 'node_modules') return []
      if (kind === 'command' && type !== 'directory' && /\.md$/i.test(name))
        return [{ name: inner.join(':').slice(0, -3), file, top }]
      if (type === 'file' || parts.length === MAX_DEPTH) return []
      const found = (await visit(inner, [...above, folder!.targetKey])) ?? []
      if (found.length > 0 || kind === 'command' || parts.length > 0 || isCut) return found
      return [
        { name, file: paths.join(file, 'SKILL.md'), top, error: `The folder ${file} has no SKILL.md, in capitals.` },
      ]
    }
    return (await Promise.all(entries.toSorted((a, b) => (a.name < b.name ? -1 : 1)).map(inEntry))).flat()
  }

  if (kind === 'command' && /\.md$/i.test(root))
    return [{ name: paths.basename(root).slice(0, -3), file: root, top: root }]
  const found = (await visit([], [])) ?? []
  if (!isCut && found.length <= MAX_FILES) return found
  const error = `Only the first ${MAX_FILES} files and ${MAX_FOLDERS} subfolders here are read.`
  return [...found.slice(0, MAX_FILES), { name: paths.basename(root), file: root, top: root, error }]
}
