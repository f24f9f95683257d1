// `npm run eval -- --model provider/model`. See docs/evaluation.md.
import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { InvalidArgumentError, Option, program } from 'commander'
import { hasBubblewrap } from '../launch/machine.ts'
import { ROOT } from '../support/scene.ts'
import { bridle } from './bridle.ts'
import { inScratch, startTrial, verifyCheck } from './check.ts'
import type { Harness, Limits } from './harness.ts'
import { findModel } from './model.ts'
import { pi } from './pi.ts'
import { describeResult, describeResults, type Result } from './report.ts'
import type { Task } from './task.ts'
import { TASKS } from './tasks/index.ts'

interface Options {
  model: string
  preset: string[]
  task?: string[]
  bridle: boolean
  pi: boolean
  maxSteps: number
  maxSeconds: number
  out?: string
  unconfined?: true
}

interface Run {
  scratch: string
  out: string
  limits: Limits
  confined: boolean
}

function positive(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 999999.')
  return Number(text)
}

/** Every attempt has the same folder, emptied, so the system prompt is the same too and stays in the provider's cache. */
async function attempt(harness: Harness, task: Task, { scratch, out, limits, confined }: Run): Promise<Result> {
  for (const name of readdirSync(scratch)) rmSync(join(scratch, name), { recursive: true, force: true, maxRetries: 5 })
  const { cwd, judge } = startTrial(task, scratch, confined)
  const home = join(scratch, 'home')
  mkdirSync(home)
  const record = (line: string): void => appendFileSync(join(out, `${harness.name}.${task.id}.jsonl`), `${line}\n`)
  const started = performance.now()
  const outcome = await harness.run({ prompt: task.prompt, cwd, home, limits, record })
  const seconds = Math.round((performance.now() - started) / 1000)
  return { task: task.id, harness: harness.name, ...(await judge(outcome.answer)), ...outcome, seconds }
}

async function evaluate(options: Options, scratch: string): Promise<void> {
  const confined = !options.unconfined
  if (confined && !hasBubblewrap())
    throw new Error(
      'pi and the checks run what a model wrote, and bubblewrap, which confines them, does not work here. ' +
        'Install it, or on a throwaway machine pass --unconfined to run them with all your access.',
    )
  // npm runs its scripts in the package's folder.
  const out = options.out
    ? resolve(process.env.INIT_CWD ?? '', options.out)
    : join(ROOT, 'eval-results', new Date().toISOString().replaceAll(':', '-'))
  if (existsSync(out) && readdirSync(out).length > 0) throw new Error(`${out} is not empty. Name a new folder.`)

  const model = await findModel(options.model)
  const presets = options.bridle ? [...new Set(options.preset)] : []
  const harnesses = [...presets.map((preset) => bridle(model, preset)), ...(options.pi ? [pi(model, confined)] : [])]
  const tasks = TASKS.filter(({ id }) => options.task?.includes(id) ?? true)
  for (const task of tasks) await verifyCheck(task, confined)
  console.error('Each check fails on its untouched task and passes on its reference solution.')

  mkdirSync(out, { recursive: true })
  const limits = { steps: options.maxSteps, seconds: options.maxSeconds }
  const results: Result[] = []
  // One harness after the other, so that a local server keeps the start of the prompt cached.
  for (const harness of harnesses)
    for (const task of tasks) {
      const result = await attempt(harness, task, { scratch, out, limits, confined })
      if (task === tasks[0] && result.steps === 0)
        throw new Error(`${harness.name} got no answer from ${options.model}: ${result.stopped}`)
      results.push(result)
      writeFileSync(join(out, 'results.json'), JSON.stringify({ model: options.model, limits, results }, null, 2))
      console.error(describeResult(result))
    }
  console.log(describeResults(results))
  console.error(`\nThe transcripts are in ${out}`)
}

program
  .name('npm run eval --')
  .requiredOption('--model <provider/model>', 'a built-in provider, or one in your settings.yaml')
  .option('--preset <names...>', "Bridle's presets to run", ['standard'])
  .addOption(new Option('--task <ids...>', 'only these tasks').choices(TASKS.map(({ id }) => id)))
  .option('--no-pi', 'leave pi out')
  .option('--no-bridle', 'leave Bridle out')
  .option('--max-steps <n>', 'answers of the model for one task', positive, 40)
  .option('--max-seconds <n>', 'time for one task', positive, 900)
  .option('--out <folder>', 'where the transcripts go (default: a new folder in eval-results)')
  .option('--unconfined', 'run pi and the checks without bubblewrap, with all your access')
  .parse()

await inScratch((scratch) => evaluate(program.opts<Options>(), scratch)).catch((error: Error) =>
  program.error(error.message),
)
