import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { runCli } from '#test/cli.ts'
import { logged, startKernel } from '#test/kernel.ts'
import { hasBubblewrap } from '#test/sandbox.ts'
import { createScene } from '#test/scene.ts'
import { calling } from '#test/script.ts'

const CHECK = {
  'check.cjs':
    "const ok = require('fs').existsSync('done'); console.log('Took', Math.random(), 's'); process.exit(ok ? 0 : 1)",
}
const write = (file_path: string, content = '') => calling('write', { file_path, content })

async function pursue(line: string, script: unknown[], options = {}) {
  const k = await startKernel({ flags: { mode: 'full' }, files: CHECK, ...options })
  const agent = await k.agent()
  k.model.script(...script)
  const result = await k.ctx.commands.run(agent, line)
  await agent.whenIdle()
  const all = (type) => [...agent.session.read({})].filter((event) => event.type === type).map(({ data }) => data)
  return {
    k,
    agent,
    result,
    rounds: all('goal/round'),
    ending: all('goal/ended')[0],
    turnEnd: all('turn/end').at(-1)?.reason,
  }
}

test.each(['Document the "--until" flag', 'Keep fixing (all)—until it is green', '说明“--until”的用法'])(
  'the goal %s has no check',
  async (text) => {
    const { agent } = await pursue(`/goal ${text}`, [
      calling('goal_report', { outcome: 'reached', reason: 'So' }),
      'Done.',
    ])
    expect(agent.session.findLast('goal/set').data).toEqual({
      text,
      rounds: expect.any(Number),
      steps: expect.any(Number),
    })
  },
)

test.each([
  ' --until node check.cjs',
  '--until "node check.cjs"',
  ' —until=“node check.cjs”',
  '。——until“node check.cjs”',
])('with %s, a claim does not end the goal, and the check does', async (until) => {
  const claim = calling('goal_report', { outcome: 'reached', reason: 'Trust me' })
  const { k, agent, rounds, ending, turnEnd } = await pursue(`/goal 做完它${until}`, [
    claim,
    'Done.',
    write('done'),
    'Done now.',
    'Hi',
  ])
  expect(rounds.map(({ check }) => check.passed)).toEqual([false, true])
  expect([ending, turnEnd]).toEqual([{ outcome: 'reached' }, { kind: 'completed' }])
  expect(k.model.requests[2].raw).toMatch(/its check failed.*Exit code 1/)
  await k.turn(agent, 'Hello')
  expect(k.model.requests.map(({ body }) => JSON.stringify(body.tools).includes('goal_report'))).toEqual([
    true,
    true,
    true,
    true,
    false,
  ])
})

describe.skipIf(!hasBubblewrap())('the check is in the sandbox', () => {
  test.each(['read-only', 'ask', 'auto', 'full'])('and unasked in %s', async (mode) => {
    const outside = join(import.meta.dirname, 'index.ts')
    const { agent, ending } = await pursue(`/goal Go --until node -e "" && test ! -e ${outside}`, ['Done.'], {
      flags: { mode },
    })
    expect([ending, logged(agent, 'approval/asked')]).toEqual([{ outcome: 'reached' }, []])
  })

  test.each([
    ['full', true],
    ['auto', false],
  ])('and in %s, whether it reaches a local server is %s', async (mode, passed) => {
    const server = createServer((_, response) => response.end()).listen(0, '127.0.0.1')
    onTestFinished(() => void server.close())
    await once(server, 'listening')
    const { rounds } = await pursue(`/goal Go --until node get.cjs`, ['Done.'], {
      flags: { mode },
      files: { 'get.cjs': `require('http').get('http://127.0.0.1:${server.address().port}', () => process.exit())` },
      patch: [{ id: 'goals', config: { rounds: 1 } }],
    })
    expect([rounds[0].check.passed, rounds[0].check.blocked ?? false]).toEqual([passed, !passed])
  })

  test.each([true, false])('which says what it blocked, unless it is switched off: %s', async (sandboxed) => {
    const { rounds } = await pursue(`/goal Go --until cat ${import.meta.filename}`, ['Done.'], {
      patch: [{ id: 'goals', config: { rounds: 1, sandboxed } }],
    })
    const { passed, blocked = false } = rounds[0].check
    expect({ passed, blocked }).toEqual({ passed: !sandboxed, blocked: sandboxed })
  })
})

test('a script that the check reaches through package.json is pointed out', async () => {
  const scripts = { test: 'npm run verify', verify: 'node ./tools/verify.cjs' }
  const { rounds } = await pursue('/goal Go --until npm test', [write('tools/verify.cjs'), write('a.js'), 'Done.'], {
    files: { 'package.json': JSON.stringify({ scripts }) },
  })
  expect(rounds[0].check).toMatchObject({ passed: true, touched: ['tools/verify.cjs'] })
})

test('changes to what the check rests on are pointed out', async () => {
  const rewrite = calling('bash', { command: `node -e "fs.writeFileSync('check.cjs', '')"` })
  const { rounds } = await pursue('/goal Go --until node ./check.cjs', [
    write('src/a.js'),
    write('src/a.test.js'),
    rewrite,
    'Done.',
  ])
  expect(rounds[0].check).toMatchObject({ passed: true, touched: ['check.cjs', 'src/a.test.js'] })
})

test.each([
  ['stalled', {}, [calling('read', { file_path: 'check.cjs' }), ...Array(4).fill('Done.')], 4],
  ['limit', { rounds: 2 }, [write('a'), 'Done.', write('b'), 'Done.'], 2],
  ['limit', { steps: 2 }, [write('a'), write('b')], 0],
  ['blocked', {}, [calling('goal_report', { outcome: 'blocked', reason: 'No key' }), 'I need a key.'], 0],
])('a goal ends as %s under %j', async (outcome, config, script, count) => {
  const { k, rounds, ending, turnEnd } = await pursue('/goal Go --until node check.cjs', script, {
    patch: [{ id: 'goals', config }],
  })
  expect([ending.outcome, rounds.length, turnEnd.code, k.model.requests.length]).toEqual([
    outcome,
    count,
    'GOAL',
    script.length,
  ])
})

test('without a check, the model is sent back until it reports', async () => {
  const { rounds, ending } = await pursue('/goal Tidy up', [
    'Soon.',
    calling('goal_report', { outcome: 'reached', reason: 'Tidy' }),
    'Done.',
  ])
  expect([rounds.length, ending]).toEqual([1, { outcome: 'claimed', reason: 'Tidy' }])
})

test('a check that the policy denies does not run, and blocks the goal', async () => {
  const { k, ending } = await pursue('/goal Go --until mkdir made', ['Done.'], { policy: 'deny: [{ command: mkdir }]' })
  expect([ending.outcome, existsSync(join(k.cwd, 'made'))]).toEqual(['blocked', false])
})

test.each(['/goal', '/goal Go --until', '/goal --until true'])('%s is refused', async (line) => {
  const { result, turnEnd } = await pursue(line, [])
  expect([result, turnEnd]).toMatchObject([{ kind: 'error', text: expect.stringContaining('Give a goal') }, undefined])
})

test('`bridle run --until` succeeds only if the check passes', async () => {
  const scene = await createScene({ files: CHECK, settings: { mode: 'full' } })
  onTestFinished(scene.close)
  scene.model.script('A', 'B', 'C', 'Early', write('done'), 'Done')
  const run = () => runCli(scene, ['run', '--until', 'node check.cjs', 'Go'])
  expect(await run()).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('made no progress') })
  expect(await run()).toMatchObject({
    code: 0,
    stdout: 'Done\n',
    stderr: expect.stringContaining('Round 2: the check passed.'),
  })
})
