// `bridle sessions request | export | import` and `bridle run --replay`, as processes.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { runCli } from '#test/cli.ts'
import { createScene } from '#test/scene.ts'

async function scene(options) {
  const made = await createScene(options)
  onTestFinished(made.close)
  return made
}

/** A run on one machine, and a second machine that has no settings. */
async function recorded() {
  const [here, there] = [await scene(), await scene({ settings: null })]
  here.model.script(
    { calls: [{ name: 'write', args: { file_path: join(here.cwd, 'note.txt'), content: 'hi' } }] },
    '写好了',
  )
  const { stdout } = await runCli(here, ['run', '--json', '--mode', 'auto', 'write a note'])
  const file = join(there.home, 'run.jsonl')
  writeFileSync(file, stdout)
  return { here, there, file, id: JSON.parse(stdout.split('\n')[0]).session }
}

test('a replay needs no model, and exits 1 at the first call that today’s permissions deny', async () => {
  const { there, file } = await recorded()
  const note = join(there.cwd, 'note.txt')

  const denied = await runCli(there, ['run', '--replay', file])
  expect(denied).toMatchObject({ code: 1, stdout: '' })
  expect(denied.stderr).toMatch(/diverged at model call 1, tool call 1: write.*\n-Created note.txt.*\+\[denied\]/s)
  expect(existsSync(note)).toBe(false)

  expect(await runCli(there, ['run', '--replay', file, '--mode', 'auto'])).toMatchObject({
    code: 0,
    stdout: '写好了\n',
  })
  expect(readFileSync(note, 'utf8')).toBe('hi')
  for (const args of [[file, 'a prompt'], ['missing.jsonl']])
    expect(await runCli(there, ['run', '--replay', ...args])).toMatchObject({ code: 2, stdout: '' })
})

test('an imported session gives the requests that were sent, and asks for a folder if its own is gone', async () => {
  const { here, there, file, id } = await recorded()
  writeFileSync(file, (await runCli(here, ['sessions', 'export', id])).stdout)
  rmSync(here.cwd, { recursive: true })

  expect(await runCli(there, ['sessions', 'import', file])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--cwd'),
  })
  const copy = (await runCli(there, ['sessions', 'import', file, '--cwd', '.'])).stdout.trim()
  const { system, messages } = JSON.parse((await runCli(there, ['sessions', 'request', copy, '2'])).stdout)
  const sent = here.model.requests[1].body.messages
  expect(system).toBe(sent[0].content)
  expect(messages.at(-1).content[0].content[0].text).toBe(sent.at(-1).content)
  for (const step of ['0', '3', 'x'])
    expect(await runCli(there, ['sessions', 'request', copy, step])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('from 1 to 2'),
    })
})
