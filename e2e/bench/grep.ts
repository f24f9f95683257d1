// The `grep` tool with `include`, in a project that has a large log which matches too.
import { execFileSync } from 'node:child_process'
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { rgPath } from '@vscode/ripgrep'
import { createScene, writeFiles } from '../support/scene.ts'
import { calling } from '../support/script.ts'
import { type Figure, inTurn } from './figures.ts'
import { runBridle } from './harnesses.ts'

const ROUNDS = 7
const FILES = 10_000
const LOG_MB = 500

export async function measureGrep(): Promise<Figure[]> {
  const scene = await createScene()
  const { cwd } = scene
  try {
    const source = (index: number): string =>
      `export const n${index} = '${index === 7 ? 'request' : '说明'}'\n`.repeat(100)
    writeFiles(
      cwd,
      Object.fromEntries(Array.from({ length: FILES }, (_, index) => [`${index % 100}/${index}.ts`, source(index)])),
    )
    const megabyte = Buffer.alloc(1_000_000, '2026-01-01T00:00:00 INFO request done in 12 ms  \n\n')
    for (let count = 0; count < LOG_MB; count++) appendFileSync(join(cwd, 'app.log'), megabyte)

    const { Bridle, ripgrep } = await inTurn(ROUNDS, ['Bridle', 'ripgrep'], async (name) => {
      if (name === 'ripgrep') {
        const began = performance.now()
        execFileSync(rgPath, ['--line-number', '--glob=*.ts', 'request', '.'], { cwd })
        return { ms: performance.now() - began, peakMiB: 0 }
      }
      const { arrivals, requests, peakMiB } = await runBridle(
        scene,
        [],
        [calling('grep', { pattern: 'request', include: '*.ts' }), 'Done'],
      )
      if (!requests[1]!.includes('7.ts:100:')) throw new Error('The model never saw the matches.')
      return { ms: arrivals[1]! - arrivals[0]!, peakMiB }
    })
    const beside = [{ name: 'ripgrep', samples: ripgrep.map(({ ms }) => ms), atMost: 1.5 }]
    return [
      { measure: 'a step with `grep`, beside a 500 MB log', unit: 'ms', samples: Bridle.map(({ ms }) => ms), beside },
      { measure: 'its peak memory', unit: 'MB', samples: Bridle.map(({ peakMiB }) => peakMiB * 1.048576), target: 200 },
    ]
  } finally {
    await scene.close()
  }
}
