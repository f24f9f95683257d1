// The instructions that wait until the agent works in their folder, or on their files.
import picomatch from 'picomatch'
import type { Workspace } from '#sdk'
import { isWithin, pathsOf } from '#sdk/node'
import type { Instruction, InstructionReader } from './reader.ts'

/** Other people's packages, whose instructions are for those who work on them. */
const FOREIGN = /^(node_modules|vendor|\.git|\.?venv|site-packages)$/

/** One turn's instructions. */
export class TurnInstructions {
  private readonly folders = new Map<string, Promise<Instruction[]>>()

  constructor(
    private readonly workspace: Workspace,
    private readonly reader: InstructionReader,
    readonly standing: Instruction[],
  ) {}

  /** What the model is told from the start. */
  text(): string {
    return this.standing.flatMap(({ text, scope }) => (text && !scope ? text : [])).join('\n\n')
  }

  /** What applies to work on this file, or in this folder, besides. */
  async at(path: string, isFolder: boolean): Promise<Instruction[]> {
    const { root } = this.workspace
    const paths = pathsOf(this.workspace)
    const steps = paths
      .relative(root, isFolder ? path : paths.dirname(path))
      .split(paths.sep)
      .filter(Boolean)
    const found = this.standing.filter(({ scope }) => scope)
    let folder = root
    for (const step of steps) {
      if (FOREIGN.test(step) || step === '..') break
      folder = paths.join(folder, step)
      if (!this.folders.has(folder)) this.folders.set(folder, this.reader.inFolder(folder))
      found.push(...(await this.folders.get(folder)!))
    }
    return found.filter(({ scope }) => {
      if (!scope) return true
      const globs = scope.globs.map((glob) =>
        glob.includes('/') ? glob.replace(/^\.?\//, '').replace(/\/$/, '/**') : `**/${glob}`,
      )
      return (
        isWithin(scope.folder, path) &&
        picomatch(globs, { dot: true })(paths.relative(scope.folder, path).replaceAll('\\', '/'))
      )
    })
  }
}
