import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { logged } from '#test/kernel.ts'
import { hasBubblewrap, sandboxed } from '#test/sandbox.ts'

const SOON = { timeout: 20_000 }
const WAITS = 'echo up; touch up; until [ -e go ]; do sleep 0.05; done'

async function start(mode, options) {
  const scene = await sandboxed(mode, options)
  const { k, agent, userHome, run } = scene
  const outside = (script) =>
    execFileSync('bash', ['-ec', script], { cwd: k.cwd, env: { PATH: process.env.PATH, HOME: userHome } })
      .toString()
      .trim()
  async function heard() {
    k.model.script('Noted.')
    await k.turn(agent, 'And?')
    return k.model.requests.at(-1).raw
  }
  const startJob = async (script) => /job-\w+/.exec(await run(script, { run_in_background: true }))[0]
  const stateOf = async (job_id) => (await k.call(agent, 'job_output', { job_id })).content[0].text
  return { ...scene, outside, heard, startJob, stateOf, stops: () => logged(agent, 'sandbox/stopped') }
}

describe.skipIf(!hasBubblewrap())('while a sandboxed process runs', () => {
  const denied = { policy: "deny: [{ read: '**/key.pem' }]", files: { 'certs/key.pem': 'old' } }

  test.each([
    ['auto', 'echo new > certs/draft; mv certs/draft certs/key.pem'],
    ['auto', 'mv certs/key.pem certs/key.pem~; echo new > certs/key.pem'],
    ['auto', 'mv certs old; mkdir certs; echo new > certs/key.pem'],
    ['full', 'echo new > certs/draft; mv certs/draft certs/key.pem'],
  ])('in %s, it is stopped once `%s` has bared a denied file', async (mode, save) => {
    const { k, run, outside, stops } = await start(mode, denied)
    const running = run(WAITS)
    await expect.poll(() => existsSync(join(k.cwd, 'up'))).toBe(true)
    outside(save)
    const path = join(k.cwd, 'certs/key.pem')
    expect(await running).toContain(`It was stopped, as ${path} changed`)
    expect(stops()).toMatchObject([{ path, command: WAITS }])
    expect(await run('cat certs/*.pem')).not.toContain('new')
  })

  test('it goes on when a denied file is saved in place or removed, and other files are replaced', async () => {
    const { k, run, outside } = await start('auto', denied)
    const running = run(`${WAITS}; sleep 0.2; echo done`)
    await expect.poll(() => existsSync(join(k.cwd, 'up'))).toBe(true)
    outside('echo new > certs/key.pem; echo > certs/a; mv certs/a certs/b; rm certs/key.pem; touch go')
    expect(await running).toBe('up\ndone')
  })

  test('a job is stopped when its repository is made anew, and the model hears of it unasked', async () => {
    const { k, outside, heard, startJob, stops } = await start('auto')
    outside('git init -q')
    const id = await startJob(WAITS)
    outside('rm -rf .git; git init -q')
    await expect.poll(stops, SOON).toMatchObject([{ path: join(k.cwd, '.git') }])
    await expect.poll(heard).toContain(`${id} is over. It was stopped`)
  })

  test('a job that gives a new repository a program to run is stopped, and that is taken out', async () => {
    const { k, agent, outside, startJob, stops } = await start('auto')
    await startJob(`${WAITS}; git init -q new; git -C new config core.fsmonitor ./mine; sleep 100`)
    outside('touch go')
    await expect.poll(() => logged(agent, 'sandbox/blocked'), SOON).toMatchObject([{ settings: ['core.fsmonitor'] }])
    expect(stops()).toMatchObject([{ path: join(k.cwd, 'new/.git/config') }])
    expect(outside('git -C new config core.fsmonitor || echo none')).toBe('none')
  })

  test('a hook that a job leaves in a new repository is renamed when it ends', async () => {
    const { k, agent, outside, startJob } = await start('auto')
    await startJob(`${WAITS}; git init -q; echo > .git/hooks/pre-commit`)
    outside('touch go')
    await expect.poll(() => logged(agent, 'sandbox/renamed'), SOON).toHaveLength(1)
    expect(existsSync(join(k.cwd, '.git/hooks/pre-commit'))).toBe(false)
  })

  test('a job outlives an ordinary new repository, and gives way to a setting that the user approves there', async () => {
    const { k, agent, run, outside, startJob, stateOf, stops } = await start('auto')
    const id = await startJob(WAITS)
    await run('git init -q && git config core.hooksPath .husky && sleep 2.5')
    expect(await stateOf(id)).toContain('is running')

    k.answer('allowed-once')
    await k.call(agent, 'bash', logged(agent, 'sandbox/blocked')[0].rerun)
    await expect.poll(stops).toHaveLength(1)
    expect(readFileSync(join(k.cwd, '.git/config'), 'utf8')).toContain('hookspath = .husky')
    expect(outside('ls .git/config.blocked-* | wc -l')).toBe('1')
  })
})
