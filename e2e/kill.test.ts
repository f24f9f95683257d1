// Kills `bridle run` with SIGKILL at seeded random moments. BRIDLE_KILLS and BRIDLE_SEED change how often, and when.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { runCli, startCli } from '#test/cli.ts'
import { createScene } from '#test/scene.ts'

const KILLS = Number(process.env.BRIDLE_KILLS ?? 25)
const SEED = Number(process.env.BRIDLE_SEED ?? 1)
const KILLS_PER_SESSION = 5
const ROUNDS = 12

/** A kill comes some milliseconds after the process has printed so many events. */
const moment = fc.record({ events: fc.integer({ min: 1, max: 25 }), delayMs: fc.integer({ min: 0, max: 25 }) })
const moments = await fc.sample(fc.noBias(moment), { seed: SEED, numRuns: KILLS })
const sessions = Array.from({ length: Math.ceil(KILLS / KILLS_PER_SESSION) }, (_, index) => ({
  index,
  kills: moments.slice(index * KILLS_PER_SESSION, (index + 1) * KILLS_PER_SESSION),
}))

/** The scripted model never asks for the same effect twice, so any repeat is Bridle's. */
function reply({ body }) {
  const round = body.messages.filter(({ tool_calls }) => tool_calls).length
  if (round >= ROUNDS) return 'All done'
  const calls = [
    { name: 'read', args: { file_path: 'edits.txt' } },
    { name: 'edit', args: { file_path: 'edits.txt', old_string: 'END', new_string: `${round}\nEND` } },
    { name: 'bash', args: { command: `echo ${round} >> commands.txt; sleep 0.02` } },
  ]
  return { text: `Round ${round}, streamed in several pieces.`, chunkDelayMs: round % 3 === 0 ? 15 : 0, calls }
}

const wholeLines = (text) => text.split('\n').slice(0, -1)
const parse = (text) => wholeLines(text).map((line) => JSON.parse(line))

test.each(sessions)(
  'session $index loses no event, repeats no effect and resumes after each kill',
  { timeout: 180_000 },
  async ({ kills }) => {
    const scene = await createScene({ settings: { mode: 'full' }, files: { 'edits.txt': 'END', 'commands.txt': '' } })
    onTestFinished(scene.close)
    scene.model.otherwise(reply)
    const acknowledged = []
    const next = () => ['run', '--json', ...(acknowledged[0] ? ['--resume', acknowledged[0].session] : ['Work'])]

    for (const { events, delayMs } of kills) {
      const run = startCli(scene, next())
      await run.printed(new RegExp(`^(.*\n){${events}}`))
      await sleep(delayMs)
      run.child.kill('SIGKILL')
      const { code, stdout } = await run.finished
      expect(code, 'the run should have been killed, not have ended').toBe(null)
      acknowledged.push(...parse(stdout))
    }
    const last = await runCli(scene, next())
    expect([last.code, last.stderr]).toEqual([0, ''])

    const log = parse((await runCli(scene, ['sessions', 'export', acknowledged[0].session])).stdout)
    for (const event of acknowledged) expect(log[event.seq]).toEqual(event)

    const ofType = (type) => log.filter((event) => event.type === type).map(({ data }) => data)
    const calls = ofType('assistant/message').flatMap(({ message }) =>
      message.content.filter(({ type }) => type === 'tool-call'),
    )
    const results = ofType('tool/result')
    expect(results.map(({ callId }) => callId)).toEqual(calls.map(({ id }) => id))

    const succeeded = (tool) =>
      calls
        .filter(({ name }) => name === tool)
        .flatMap(({ id }, round) =>
          results.find(({ callId }) => callId === id).message.content[0].isError ? [] : `${round}`,
        )
    const effects = (file) => wholeLines(readFileSync(join(scene.cwd, file), 'utf8'))
    expect(effects('edits.txt'), 'an edit is in the file exactly if its result says so').toEqual(succeeded('edit'))
    expect(effects('commands.txt')).toEqual([...new Set(effects('commands.txt'))])
    expect(effects('commands.txt')).toEqual(expect.arrayContaining(succeeded('bash')))
    expect(succeeded('bash').length + succeeded('edit').length).toBeGreaterThanOrEqual(2 * ROUNDS - kills.length)
  },
)

test.skipIf(process.platform === 'win32')('what a command started does not outlive a kill of the kernel', async () => {
  const scene = await createScene()
  onTestFinished(scene.close)
  // The children are known by a pipe: its reader sees the end when the last has died.
  execFileSync('mkfifo', [join(scene.cwd, 'alive')])
  const allDead = readFile(join(scene.cwd, 'alive'), 'utf8')
  const command = 'exec 5>alive; echo started >&5; sleep 600 & echo rea""dy; sleep 600'
  scene.model.script({ calls: [{ name: 'bash', args: { command } }] })

  const run = startCli(scene, ['run', '--json', '--mode', 'full', 'Work'])
  await run.printed(/ready/)
  run.child.kill('SIGKILL')
  expect(await allDead).toBe('started\n')
})
