// Reads instruction files with what they import, each once, and notes what became of each.
import {
  type Context,
  type FileSystem,
  type FsEntry,
  type FsTarget,
  isSecretFile,
  messageOf,
  type SetupItem,
  type Workspace,
} from '#sdk'
import { isWithin, pathsOf } from '#sdk/node'
import { headOf, importsIn } from './rule-files.ts'

const MAX_CHARS = 32_000
const MAX_TOTAL_CHARS = 100_000
const MAX_IMPORT_DEPTH = 5
const MAX_IMPORTS = 50
const MAX_RULES = 200
const MAX_RULE_DEPTH = 4

export interface Instruction extends Pick<SetupItem, 'file' | 'origin' | 'state' | 'reason' | 'trust'> {
  name: string
  /** For the model. */
  text?: string
  /** It waits until the agent works on a file under `folder` that one of the globs matches. */
  scope?: { folder: string; globs: string[] }
}

type Place = Pick<Instruction, 'origin' | 'scope'> & { fs: FileSystem }

async function readStart(fs: FileSystem, target: FsTarget): Promise<{ text: string; isCut: boolean }> {
  let text = ''
  for await (const piece of fs.streamText(target)) {
    text += piece
    if (text.length > MAX_CHARS) break
  }
  return {
    text: text.slice(0, MAX_CHARS).toWellFormed().replaceAll(/\r\n?/g, '\n').trim(),
    isCut: text.length > MAX_CHARS,
  }
}

export class InstructionReader {
  /** Real paths, and texts. */
  private readonly seen = new Set<string>()
  private chars = 0

  /** `top` is the root of the workspace's repository. */
  constructor(
    private readonly ctx: Pick<Context, 'policy' | 'setup' | 'fs'>,
    private readonly workspace: Workspace | undefined,
    private readonly top = '',
  ) {}

  own(path: string): Promise<Instruction[]> {
    return this.read(path, { origin: 'personal', fs: this.ctx.fs })
  }

  async inFolder(folder: string): Promise<Instruction[]> {
    const place = { origin: 'project', fs: this.workspace!.fs } as const
    const paths = pathsOf(this.workspace!)
    const names = new Set((await this.list(folder)).map(({ name }) => name))
    const files = [
      names.has('AGENTS.override.md') ? 'AGENTS.override.md' : 'AGENTS.md',
      'CLAUDE.md',
      '.claude/CLAUDE.md',
      '.cursorrules',
      'CLAUDE.local.md',
    ]
    const found: Instruction[] = []
    // A subfolder's are sent apart from the rest.
    if (folder.length > this.workspace!.root.length) this.chars = 0
    for (const file of files)
      if (names.has(file.split('/')[0]!)) found.push(...(await this.read(paths.join(folder, file), place)))
    for (const tool of ['.claude', '.cursor'].filter((name) => names.has(name))) {
      const rules = await this.rulesUnder(paths.join(folder, tool, 'rules'), MAX_RULE_DEPTH)
      for (const path of rules.slice(0, MAX_RULES)) found.push(...(await this.read(path, place, { folder, tool })))
      if (rules[MAX_RULES])
        found.push(this.passedOver(rules[MAX_RULES], place, `Only the first ${MAX_RULES} rules of a folder are read.`))
    }
    return found
  }

  private async list(folder: string): Promise<FsEntry[]> {
    const { fs, root } = this.workspace!
    return fs
      .resolve(folder, { cwd: root })
      .then((target) => fs.listDir(target))
      .catch(() => [])
  }

  private async rulesUnder(folder: string, depth: number): Promise<string[]> {
    const entries = (await this.list(folder)).toSorted((a, b) => (a.name < b.name ? -1 : 1)).slice(0, MAX_RULES + 1)
    const found = entries.map(async ({ name, type }) => {
      const path = pathsOf(this.workspace!).join(folder, name)
      if (type === 'directory') return depth > 0 ? this.rulesUnder(path, depth - 1) : []
      return /\.mdc?$/i.test(name) ? [path] : []
    })
    return (await Promise.all(found)).flat()
  }

  private nameOf(path: string, { origin }: Place): string {
    const { workspace } = this
    const isNear = workspace && origin === 'project' && isWithin(this.top, path)
    return isNear ? pathsOf(workspace).relative(workspace.root, path).replaceAll('\\', '/') : path
  }

  private passedOver(file: string, place: Place, reason: string): Instruction {
    return { file, name: this.nameOf(file, place), origin: place.origin, state: 'passed-over', reason }
  }

  private async read(
    path: string,
    place: Place,
    rule?: { folder: string; tool: string },
    depth = 0,
  ): Promise<Instruction[]> {
    const { workspace, ctx } = this
    const { fs, origin } = place
    const name = this.nameOf(path, place)
    try {
      const target = await fs.resolve(path, { cwd: workspace?.root ?? path })
      const real = target.targetKey
      if ((await fs.stat(target))?.type !== 'file')
        return depth > 0 && /\.md$/i.test(path)
          ? [this.passedOver(path, place, 'It is imported, and does not exist.')]
          : []
      if (this.seen.has(real)) return []
      if ([path, real].some(isSecretFile)) return [this.passedOver(path, place, 'It may hold secrets.')]
      if (workspace && [path, real].some(ctx.policy.readDenials(workspace)))
        return [this.passedOver(path, place, 'A rule denies reading it.')]
      // A cloned repository could name any file, and have it sent out with no one asked.
      const leaves = origin === 'project' && !isWithin(depth > 0 ? workspace!.root : this.top, real)
      const trust = leaves ? { key: `${real}#instructions`, text: real } : undefined
      const found = { file: path, name, origin, trust, scope: place.scope }
      if (trust && !ctx.setup.isTrusted(trust, workspace!.address)) {
        const text = `${name} is outside the workspace, so it was not read. The user can allow it under Settings → Your set-up.`
        return [{ ...found, state: 'needs-trust', reason: 'It is outside the open folder.', text }]
      }
      this.seen.add(real)
      const { text, isCut } = await readStart(fs, target)
      const { body, globs, description, isAlways } = rule ? headOf(text) : { ...headOf(''), body: text }
      if (!body) return []
      if (this.seen.has(body)) return [this.passedOver(path, place, 'Another file has the same text.')]
      if (rule?.tool === '.cursor' && !isAlways && globs.length === 0) {
        if (!description)
          return [
            this.passedOver(path, place, 'It has no globs or description, so it applies only when you mention it.'),
          ]
        return [
          {
            ...found,
            state: 'on-demand',
            reason: 'The agent reads it when its description fits.',
            text: `Read ${name} when this applies: ${description}`,
          },
        ]
      }
      const scope = rule && !isAlways && globs.length > 0 ? { folder: rule.folder, globs } : place.scope
      if (!scope && (this.chars += body.length) > MAX_TOTAL_CHARS) {
        const reason = `The instructions are over ${MAX_TOTAL_CHARS} characters together.`
        return [
          { ...this.passedOver(path, place, reason), text: `${name} has more instructions, which did not fit here.` },
        ]
      }
      this.seen.add(body)
      const whose = origin === 'project' ? "The project's instructions" : "The user's own instructions"
      const own: Instruction = {
        ...found,
        scope,
        state: scope ? 'on-demand' : 'in-force',
        reason: isCut
          ? `Only its first ${MAX_CHARS} characters are sent.`
          : scope && `It applies to ${scope.globs.join(', ')}.`,
        text: `${whose}${scope ? ` for ${scope.globs.join(', ')}` : ''}, from ${name}:\n\n${body}${isCut ? '\n[Cut here. Read the file for the rest.]' : ''}`,
      }
      return [own, ...(await this.importsOf(path, body, { ...place, scope }, depth))]
    } catch (error) {
      const reason = messageOf(error)
      return [{ ...this.passedOver(path, place, reason), text: `${name} could not be read: ${reason} Tell the user.` }]
    }
  }

  private async importsOf(from: string, text: string, place: Place, depth: number): Promise<Instruction[]> {
    const machine = place.origin === 'project' ? this.workspace! : { platform: process.platform }
    const home =
      place.origin === 'project' && this.workspace!.origin ? this.workspace!.userHome : this.ctx.setup.homes.user
    const paths = pathsOf(machine)
    const found: Instruction[] = []
    for (const [index, written] of importsIn(text).entries()) {
      const path = /^~[\\/]/.test(written)
        ? paths.join(home, written.slice(2))
        : paths.resolve(paths.dirname(from), written)
      if (depth < MAX_IMPORT_DEPTH && index < MAX_IMPORTS)
        found.push(...(await this.read(path, place, undefined, depth + 1)))
      else if (/\.md$/i.test(path))
        found.push(this.passedOver(path, place, `A file has ${MAX_IMPORTS} imports at most, ${MAX_IMPORT_DEPTH} deep.`))
    }
    return found
  }
}
