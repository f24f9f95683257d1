// Reads the skills (a folder each, with a SKILL.md) and the commands (a Markdown file each) of every place.
import { type Context, messageOf, type Workspace } from '#sdk'
import { checkName } from './names.ts'
import { type Place, placesFor, type SkillOrigin } from './places.ts'
import { parseCommandFile, parseSkillFile, type SkillFile } from './skill-file.ts'
import { type Candidate, walk } from './walk.ts'

const MAX_FILE_BYTES = 256 * 1024
/** A turn waits for a place that has no more files than this. */
const FEW_FILES = 20

interface Source {
  kind: Place['kind']
  name: string
  origin: SkillOrigin
  /** With its links followed. */
  file?: string
  /** Absent for one that a plugin registered. */
  from?: { place: Place; candidate: Candidate }
  /** The folders that are read without asking for its sake. */
  lends?: string[]
}
export type Usable = Source & Omit<SkillFile, 'name'>
export type FoundSkill = Usable | (Source & { error: string })

function isIn({ paths }: Place, folder: string, path: string): boolean {
  return `${path}${paths.sep}`.startsWith(paths.join(folder, paths.sep))
}

/** Reads again only the files that have changed. */
export class SkillFolders {
  private readonly parsed = new Map<string, { version: string; skill: Promise<SkillFile> }>()
  private readonly known = new Map<string, { version?: string; found: FoundSkill[]; isRenewing?: boolean }>()

  constructor(private readonly ctx: Context) {}

  /**
   * The nearest first. Unless `isThorough`, a large place whose own entries are unchanged is given as it was last found,
   * and is read again while the turn goes on.
   */
  async scan(workspace: Workspace | undefined, isThorough: boolean): Promise<FoundSkill[]> {
    const places = await placesFor(this.ctx, workspace)
    const found = (await Promise.all(places.map((place) => this.scanPlace(place, isThorough)))).flat()
    const denied = workspace && this.ctx.policy.readDenials(workspace)
    // One folder is often linked into another.
    const seen = new Set<string>()
    return found.flatMap((skill): FoundSkill | [] => {
      const { kind, name, origin, file = '', from } = skill
      if (seen.has(from!.place.machine + file)) return []
      seen.add(from!.place.machine + file)
      const isDenied = origin === 'workspace' && (denied?.(file) || denied?.(from!.candidate.file))
      return isDenied ? { kind, name, origin, file, error: 'policy.yaml denies reading it.' } : skill
    })
  }

  /** As its file is now. */
  async renew(skill: Usable): Promise<FoundSkill> {
    return skill.from ? this.read(skill.from.place, skill.from.candidate) : skill
  }

  private async scanPlace(place: Place, isThorough: boolean): Promise<FoundSkill[]> {
    const { fs, path, kind, machine, collection, project } = place
    const key = [kind, machine, path, project?.top].join('\0')
    const last = this.known.get(key)
    // An installed version never changes.
    if (last && collection && !isThorough) return last.found
    const target = await fs.resolve(path, { cwd: path }).catch(() => undefined)
    const version = target && (await fs.stat(target).catch(() => undefined))?.version
    if (version === undefined) return []

    const readAll = async (): Promise<FoundSkill[]> => {
      const found = await Promise.all((await walk(place)).map((candidate) => this.read(place, candidate)))
      this.known.set(key, { version, found })
      return found
    }
    if (isThorough || last?.version !== version || last.found.length <= FEW_FILES) return readAll()
    if (!last.isRenewing) {
      last.isRenewing = true
      setTimeout(() => void readAll(), 1000).unref()
    }
    return last.found
  }

  private async read(place: Place, candidate: Candidate): Promise<FoundSkill> {
    const { kind, origin, fs, project, collection } = place
    const source = { kind, origin, name: candidate.name, file: candidate.file, from: { place, candidate } }
    try {
      if (candidate.error) throw new Error(candidate.error)
      const target = await fs.resolve(candidate.file, { cwd: place.path })
      const file = target.targetKey
      // Any text makes a command, so a link could send any file to the model.
      if (kind === 'command' && !(/\.md$/i.test(file) && (!project || isIn(place, project.top, file))))
        throw new Error('It is a link to a file that is not Markdown, or is outside the project.')
      const stat = await fs.stat(target)
      if (stat?.type !== 'file') throw new Error('It is not a file.')
      if (stat.size > MAX_FILE_BYTES)
        throw new Error(`It is over ${MAX_FILE_BYTES / 1024} KiB. Move details into files beside it.`)
      const key = kind + place.machine + file
      if (this.parsed.get(key)?.version !== stat.version) {
        const skill = fs.readText(target).then(kind === 'skill' ? parseSkillFile : parseCommandFile)
        this.parsed.set(key, { version: stat.version, skill })
      }
      const skill = await this.parsed.get(key)!.skill
      const isRoot = collection?.root === place.paths.dirname(candidate.file)
      const own = checkName((skill.name || (isRoot ? collection.id : candidate.name)).replaceAll(/\s+/g, '-'))
      const name = collection && !own.startsWith(`${collection.id}:`) ? `${collection.id}:${own}` : own
      return { ...source, ...skill, name, file, lends: await this.lentFor(place, candidate, file) }
    } catch (error) {
      return { ...source, error: messageOf(error) }
    }
  }

  /** The user put their own skills there, and made the links at the top. A project's links, and deeper ones, lend nothing. */
  private async lentFor(place: Place, { file: found, top }: Candidate, file: string): Promise<string[]> {
    const { kind, origin, fs, paths, path, project, collection } = place
    if (collection) return [collection.root, collection.data]
    if (kind === 'command' || origin === 'built-in') return []
    if (project) return isIn(place, path, file) ? [path] : []
    const realOf = async (folder: string): Promise<string> => (await fs.resolve(folder, { cwd: path })).targetKey
    if (isIn(place, path, file)) return [path]
    const root = await realOf(path)
    if (isIn(place, root, file)) return [root]
    return [paths.dirname(found) === top ? paths.dirname(file) : await realOf(top)]
  }
}
