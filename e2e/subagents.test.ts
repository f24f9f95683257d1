// Subagents under the built `bridle` command.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { spawn as spawnTerminal } from 'node-pty'
import { expect, onTestFinished, test } from 'vitest'
import { BIN, runCli, startCli } from '#test/cli.ts'
import { createScene } from '#test/scene.ts'
import { calling, FOREVER } from '#test/script.ts'
import { cast, delegation } from '#test/subagents.ts'

async function scene() {
  const made = await createScene()
  onTestFinished(made.close)
  return made
}

const writeNote = calling('write', { file_path: 'note.txt', content: 'hi' })

test('at a terminal a child asks under its name, and the run waits for the background', async () => {
  const s = await scene()
  const heard = cast(s.model, {
    parent: [{ calls: [delegation('scribe', { background: true })] }, 'Wait', 'Done'],
    scribe: [writeNote, calling('ask_user_question', { questions: [{ question: 'Signed by?' }] }), 'OK'],
  })
  const terminal = spawnTerminal(process.execPath, [BIN, 'run', 'go'], { cwd: s.cwd, env: s.env })
  const exited = new Promise((resolve) => terminal.onExit(resolve))
  let screen = ''
  terminal.onData((text) => (screen += text))
  await expect.poll(() => screen, { timeout: 20_000 }).toMatch(/\[scribe\] write wants to.*Allow\?/s)
  terminal.write('y\r')
  await expect.poll(() => screen, { timeout: 20_000 }).toMatch(/\[scribe\] Signed by\?.*Answer:/s)
  terminal.write('The team\r')
  expect(await exited).toMatchObject({ exitCode: 0 })
  expect(heard.scribe[2]).toContain('A: The team')
  expect(readFileSync(join(s.cwd, 'note.txt'), 'utf8')).toBe('hi')
})

test('after a kill, a child resumed by itself has no flag of that run, and its parent collects the answer', async () => {
  const s = await scene()
  const heard = cast(s.model, {
    parent: [{ calls: [delegation('scribe')] }, 'Collected'],
    scribe: [{ hold: FOREVER }, writeNote, 'Could not write'],
  })
  const first = startCli(s, ['run', 'go', '--mode', 'full', '--json'])
  await expect.poll(() => heard.scribe, { timeout: 20_000 }).toHaveLength(1)
  const started = JSON.parse(await first.printed(/^.*"subagent\/started".*$/m))
  first.child.kill('SIGKILL')
  await first.finished

  const child = await runCli(s, ['run', '--resume', started.data.sessionId])
  expect(child).toMatchObject({ code: 0, stdout: 'Could not write\n' })
  expect(heard.scribe[2]).toContain('needs approval')
  expect(await runCli(s, ['run', '--resume', started.session])).toMatchObject({ code: 0, stdout: 'Collected\n' })
  expect(heard.parent[1].match(/Could not write/g)).toHaveLength(1)
  expect(heard.scribe).toHaveLength(3)
})

test('after a kill, a new message stops the child in the foreground, and the one in the background goes on', async () => {
  const s = await scene()
  const heard = cast(s.model, {
    parent: [{ calls: [delegation('front'), delegation('aside', { background: true })] }, 'One', 'Two'],
    front: [{ hold: FOREVER }],
    aside: [{ hold: FOREVER }, 'Aside result'],
  })
  const first = startCli(s, ['run', 'go', '--json'])
  await expect.poll(() => s.model.requests, { timeout: 20_000 }).toHaveLength(3)
  const { session } = JSON.parse(await first.printed(/^.*"subagent\/started".*$/m))
  first.child.kill('SIGKILL')
  await first.finished

  expect(await runCli(s, ['run', '--resume', session, 'Something else'])).toMatchObject({ code: 0 })
  expect(heard.parent[1]).toContain('was stopped before it finished')
  expect(heard.parent[1]).not.toContain('did not run')
  expect(heard.parent.at(-1).match(/Aside result/g)).toHaveLength(1)
  expect(heard.front).toHaveLength(1)
})
