// Skills in the Agent Skills format: a folder each, with a SKILL.md.
import { dirname, join } from 'node:path'
import { type Context, type FileSystem, messageOf } from '#sdk'
import { checkName } from './names.ts'
import { parseSkillFile, type SkillFile } from './skill-file.ts'

const MAX_FILE_BYTES = 256 * 1024
const MAX_PER_FOLDER = 200

export type SkillOrigin = 'workspace' | 'home' | 'built-in' | 'plugin'

export type FoundSkill = { name: string; origin: SkillOrigin; file?: string } & (
  | Omit<SkillFile, 'name'>
  | { error: string }
)

/** Reads again only the files that have changed. */
export class SkillFolders {
  private readonly parsed = new Map<string, { version: string; skill: Promise<SkillFile> }>()

  constructor(private readonly services: Pick<Context, 'host' | 'fs' | 'workspaces' | 'policy'>) {}

  /** The nearest first. */
  async scan(cwd: string | undefined): Promise<FoundSkill[]> {
    const { host, fs, workspaces, policy } = this.services
    const workspace = cwd === undefined ? undefined : workspaces.of(cwd)
    const inWorkspace = workspace
      ? ['.agents', '.claude'].map((folder) =>
          this.scanFolder(
            workspace.fs,
            join(workspace.root, folder, 'skills'),
            'workspace',
            policy.readDenials(workspace),
          ),
        )
      : []
    const found = await Promise.all([
      ...inWorkspace,
      this.scanFolder(fs, join(host.home, 'skills'), 'home'),
      this.scanFolder(fs, join(host.resources, 'skills'), 'built-in'),
    ])
    // One folder is often linked into the other.
    return found.flat().filter(({ file }, index, all) => all.findIndex((other) => other.file === file) === index)
  }

  private async scanFolder(
    fs: FileSystem,
    path: string,
    origin: SkillOrigin,
    denied?: (path: string) => boolean,
  ): Promise<FoundSkill[]> {
    const entries = await fs
      .resolve(path, { cwd: path })
      .then((folder) => fs.listDir(folder))
      .catch(() => [])
    const folders = entries.filter(({ name, type }) => type !== 'file' && !name.startsWith('.'))
    return Promise.all(
      folders.map(async ({ name }, index): Promise<FoundSkill> => {
        let file = join(path, name, 'SKILL.md')
        try {
          if (index >= MAX_PER_FOLDER)
            throw new Error(`Only the first ${MAX_PER_FOLDER} skills of a folder are loaded.`)
          const target = await fs.resolve(file, { cwd: path })
          if (denied?.(target.targetKey) || denied?.(file)) throw new Error('policy.yaml denies reading it.')
          const stat = await fs.stat(target)
          if (!stat) throw new Error(`The folder ${dirname(file)} has no SKILL.md, in capitals.`)
          if (stat.size > MAX_FILE_BYTES)
            throw new Error(`It is over ${MAX_FILE_BYTES / 1024} KiB. Move details into files beside it.`)
          file = target.targetKey
          if (this.parsed.get(file)?.version !== stat.version)
            this.parsed.set(file, { version: stat.version, skill: fs.readText(target).then(parseSkillFile) })
          const skill = await this.parsed.get(file)!.skill
          return { ...skill, name: checkName(skill.name?.replaceAll(/\s+/g, '-') || name), origin, file }
        } catch (error) {
          return { name, origin, file, error: messageOf(error) }
        }
      }),
    )
  }
}
