// What checkpoints add to a call in a large workspace, from the times of the session's own events.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { hasBubblewrap } from '../launch/machine.ts'
import { runCli } from '../support/cli.ts'
import { createScene, type Scene } from '../support/scene.ts'
import type { Figure } from './figures.ts'

const FOLDERS = 1000
const FILES_EACH = 20
const CALLS = 9
/** A file younger than this is read again by every snapshot. */
const SETTLING_MS = 2100

const fileOf = (index: number): string => `package-0/module-0/file-${index}.ts`

/** Runs the calls as one turn. Gives how long each took, when it ended, and the files recorded. */
async function time(
  scene: Scene,
  name: string,
  argsOf: (index: number) => Record<string, string>,
  mode = 'full',
): Promise<{ samples: number[]; ends: number[]; recorded: number }> {
  for (let index = 0; index <= CALLS; index++) scene.model.script({ calls: [{ name, args: argsOf(index) }] })
  scene.model.script('Done')
  const { code, stdout, stderr } = await runCli(scene, ['run', '--json', '--mode', mode, 'Go'])
  if (code !== 0) throw new Error(`The run failed:\n${stderr}`)
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const [starts, results, changes] = ['tool/start', 'tool/result', 'checkpoint/changes'].map((type) =>
    events.filter((event) => event.type === type),
  )
  return {
    samples: results!.map((result, index) => result.time - starts![index].time),
    ends: results!.map((result) => result.time),
    recorded: changes!.flatMap(({ data }) => data.changes).length,
  }
}

export async function measureCheckpoints(): Promise<Figure[]> {
  const scene = await createScene({ files: { '.gitignore': 'dist/\n*.log\n.env*\ncoverage/\n' } })
  try {
    for (let folder = 0; folder < FOLDERS; folder++) {
      const path = join(scene.cwd, `package-${folder % 40}`, `module-${folder}`)
      mkdirSync(path, { recursive: true })
      for (let file = 0; file < FILES_EACH; file++) {
        writeFileSync(join(path, `file-${file}.ts`), `export const value = '${folder}.${file}'\n`.repeat(60))
      }
    }
    execFileSync('git', ['init', '--quiet'], { cwd: scene.cwd })
    await sleep(SETTLING_MS)

    const reads = await time(scene, 'read', (index) => ({ file_path: fileOf(index) }))
    if (existsSync(join(scene.home, 'checkpoints.db'))) throw new Error('A turn that only read made a checkpoint.')
    const commands = await time(scene, 'bash', (index) => ({
      command: `echo >> ${fileOf(index)}`,
    }))
    const writes = await time(scene, 'write', (index) => ({ file_path: `new-${index}.txt`, content: 'New\n' }))
    const appending = (index: number): Record<string, string> => ({ command: `echo >> ${fileOf(CALLS + 1 + index)}` })
    const sandboxed = hasBubblewrap() ? [await time(scene, 'bash', appending, 'auto')] : []
    if ([commands, writes, ...sandboxed].some(({ recorded }) => recorded !== CALLS + 1))
      throw new Error('A change was not recorded.')

    // From the moment that the command changed its file to its result.
    const checkpoints = commands.ends.map((end, index) => end - statSync(join(scene.cwd, fileOf(index))).mtimeMs)
    const where = 'in 20,000 files'
    return [
      { measure: `first command ${where}, which copies them`, samples: commands.samples.slice(0, 1), unit: 'ms' },
      { measure: `checkpoint of one change ${where}`, samples: checkpoints.slice(1), unit: 'ms', target: 300 },
      {
        measure: `command ${where}, with the checkpoints before and after it`,
        samples: commands.samples.slice(1),
        unit: 'ms',
        target: 100,
      },
      ...sandboxed.map(({ samples }) => ({
        measure: 'the same in the sandbox',
        samples: samples.slice(1),
        unit: 'ms',
        target: 100,
      })),
      { measure: `write ${where}, with its checkpoint`, samples: writes.samples.slice(1), unit: 'ms', target: 300 },
      { measure: `read ${where}, which makes no checkpoint`, samples: reads.samples.slice(1), unit: 'ms' },
    ]
  } finally {
    await scene.close()
  }
}
