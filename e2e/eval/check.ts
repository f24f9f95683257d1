import { createHash, randomUUID } from 'node:crypto'
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { runNode } from './confine.ts'
import { applySolution, layOut, type Task } from './task.ts'

const CHECK_SECONDS = 60

/** With these, a check has `answer`: the agent's last message. */
const PRELUDE = `
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
const read = (file) => readFileSync(file, 'utf8')
const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' }).trim()
process.on('uncaughtException', (error) => {
  console.error(error?.message ?? error)
  process.exit(1)
})
`

export interface Verdict {
  solved: boolean
  /** Why not. */
  reason?: string
}

/** A task in its folder. The check may change the folder, so it is good for one verdict. */
export interface Trial {
  cwd: string
  judge(answer: string): Promise<Verdict>
}

export async function inScratch<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'eval-')))
  try {
    return await work(folder)
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  }
}

export function startTrial(task: Task, scratch: string, confined: boolean): Trial {
  const cwd = join(scratch, 'project')
  layOut(task, cwd)
  const keeps = (task.keep ?? []).map((file) => {
    const digest = createHash('sha256')
      .update(readFileSync(join(cwd, file)))
      .digest('hex')
    const name = JSON.stringify(file)
    return `assert(createHash('sha256').update(readFileSync(${name})).digest('hex') === '${digest}', ${name} + ' was changed')`
  })

  async function judge(answer: string): Promise<Verdict> {
    // Code under test could end the process with status 0, so the check must also reach its last line.
    const lastLine = randomUUID()
    const parts = [PRELUDE, `const answer = ${JSON.stringify(answer)}`, ...keeps, task.check]
    let finished = false
    const { code, stderr, timedOut } = await runNode({
      args: ['--input-type=module'],
      input: [...parts, `console.log('\\n${lastLine}')`, 'process.exit(0)'].join(';\n'),
      cwd,
      env: {},
      seconds: CHECK_SECONDS,
      confinement: confined ? { write: [cwd] } : undefined,
      onLine: (line) => void (finished ||= line === lastLine),
    })
    if (code === 0 && finished) return { solved: true }
    return {
      solved: false,
      reason: timedOut ? 'The check ran out of time.' : stderr.trim() || 'The check ended early.',
    }
  }
  return { cwd, judge }
}

/** Throws unless the check fails on the untouched task and passes on the reference solution. */
export async function verifyCheck(task: Task, confined: boolean): Promise<void> {
  const untouched = await inScratch((scratch) => startTrial(task, scratch, confined).judge(task.prompt))
  if (untouched.solved) throw new Error(`The check of ${task.id} passes on the untouched task.`)
  const { solved, reason } = await inScratch((scratch) => {
    const trial = startTrial(task, scratch, confined)
    applySolution(task, trial.cwd)
    return trial.judge(task.solution.answer ?? '')
  })
  if (!solved) throw new Error(`The check of ${task.id} fails on the reference solution:\n${reason}`)
}
