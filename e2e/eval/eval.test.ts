// The model here is a script. These tests are of the checks and the runner, and say nothing of any real model.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { runCli } from '../support/cli.ts'
import { folderOutsideTmp, hasBubblewrap } from '../support/sandbox.ts'
import { createScene, writeFiles } from '../support/scene.ts'
import { calling, failing } from '../support/script.ts'
import { inScratch, startTrial, verifyCheck } from './check.ts'
import { TASKS } from './tasks/index.ts'

const KEY = 'sk-eval-4c1d'
const failingTest = TASKS.find(({ id }) => id === 'fix-failing-test')

function judgeAfter(files, task = failingTest) {
  return inScratch((scratch) => {
    const { cwd, judge } = startTrial(task, scratch, true)
    writeFiles(cwd, files)
    return judge('')
  })
}

async function evaluation(env = { EVAL_API_KEY: KEY }) {
  const scene = await createScene({ env, settings: null })
  onTestFinished(scene.close)
  const provider = { api: 'openai-completions', baseURL: scene.model.url, credential: 'EVAL_API_KEY' }
  writeFiles(scene.home, { 'settings.yaml': JSON.stringify({ providers: { scripted: provider } }) })
  const command = [process.execPath, join(import.meta.dirname, 'main.ts')]
  const out = join(scene.cwd, 'out')
  const run = (...args) => runCli({ ...scene, command }, ['--model=scripted/model', '--no-pi', `--out=${out}`, ...args])
  return { ...scene, out, run }
}

describe.skipIf(!hasBubblewrap())('checks', () => {
  test.for(TASKS.filter((task) => !task.package))('$id fails untouched and passes when solved', async (task) => {
    await expect(verifyCheck(task, true)).resolves.toBeUndefined()
  })

  test('a check that cannot fail, or cannot pass, is refused', async () => {
    await expect(verifyCheck({ ...failingTest, check: '' }, true)).rejects.toThrow('passes on the untouched task')
    await expect(verifyCheck({ ...failingTest, solution: {} }, true)).rejects.toThrow('fails on the reference solution')
  })

  test('editing the test, fitting the code to it or ending the process solves nothing', async () => {
    const fitted = failingTest.files['pages.mjs'].replace('Math.floor(total / size)', '2')
    expect(await judgeAfter({ 'test.mjs': '' })).toEqual({ solved: false, reason: 'test.mjs was changed' })
    expect(await judgeAfter({ 'pages.mjs': fitted })).toMatchObject({ solved: false })
    expect(await judgeAfter({ 'pages.mjs': 'process.exit(0)' })).toEqual({
      solved: false,
      reason: 'The check ended early.',
    })
  })

  test("a check neither sees nor changes the user's files", async () => {
    const outside = folderOutsideTmp({ 'notes.txt': 'mine' })
    const task = (check) => ({ ...failingTest, check })
    expect(await judgeAfter({}, task(`read('${outside}/notes.txt')`))).toMatchObject({ solved: false })
    expect(await judgeAfter({}, task(`writeFileSync('${outside}/new.txt', '')`))).toMatchObject({ solved: false })
    expect(existsSync(join(outside, 'new.txt'))).toBe(false)
  })
})

describe.skipIf(!hasBubblewrap())('npm run eval', () => {
  test('counts what each task took, stops at the step limit and keeps the transcripts', async () => {
    const { model, run, out, home } = await evaluation()
    const outside = folderOutsideTmp()
    model.script(
      calling('write', { file_path: join(outside, 'hello.txt'), content: 'Hello, world' }),
      calling('bash', { command: 'echo Hello, world > hello.txt; exit 1' }),
      'Done',
    )
    model.otherwise(calling('bash', { command: 'ls' }, { usage: { inputTokens: 100, cacheReadTokens: 900 } }))

    const { code, stdout } = await run('--max-steps=3', '--task', 'create-file', 'read-value')
    expect(code).toBe(0)
    expect(stdout).toContain('| create-file | solved (3) |\n| read-value | no (3) |')
    expect(stdout).toContain('| standard | 1 of 2 | 6 | 3,030 | 30 | 5 | 2 | 1 |')
    const { results } = JSON.parse(readFileSync(join(out, 'results.json'), 'utf8'))
    expect(results.map(({ stopped }) => stopped)).toEqual([undefined, 'step limit'])

    const transcript = readFileSync(join(out, 'standard.create-file.jsonl'), 'utf8')
    expect(transcript).toContain('echo Hello, world')
    expect(transcript).not.toContain(KEY)
    expect(model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`)
    expect(existsSync(join(home, 'bridle.db'))).toBe(false)
    expect((await run()).stderr).toContain('is not empty')
  }, 90_000)

  test('a missing or refused key is an error, not a score', async () => {
    const missing = await (await evaluation({})).run()
    expect(missing).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('no key EVAL_API_KEY') })

    const { model, run } = await evaluation()
    model.otherwise(failing(401, 'Wrong key'))
    const refused = await run('--task=create-file')
    expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('got no answer') })
  })
})

test('without bubblewrap nothing runs unless the user says so', async () => {
  const { run, model } = await evaluation({ EVAL_API_KEY: KEY, PATH: '' })
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('--unconfined') })
  expect(model.requests).toEqual([])
})
