import { execFileSync, spawn } from 'node:child_process'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'

/** Starts a child, and a grandchild in a session of its own, writes down their ids, and waits. */
const FAMILY = `sleep 300 & echo $! > child
"${process.execPath}" -e 'fs.writeFileSync("stray", String(child_process.spawn("sleep", ["300"], { detached: true }).pid))'`

function isAlive(pid: string): boolean {
  const states = execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'stat='], { encoding: 'utf8' })
  return new RegExp(`^\\s*${pid}\\s+[^Z\\s]`, 'm').test(states)
}

async function shell(options = {}) {
  const k = await startKernel(options)
  const agent = await k.agent({ mode: 'full' })
  const call = async (tool: string, args: object, signal?: AbortSignal) =>
    textOf((await k.call(agent, tool, { ...args }, signal)).content)
  async function pidIn(name: string) {
    const read = () => readFileSync(join(k.cwd, name), 'utf8').trim()
    await expect.poll(read).toMatch(/^\d+$/)
    return read()
  }
  const family = async () => [await pidIn('child'), await pidIn('stray')]
  return { k, agent, call, pidIn, family, run: (command: string, more = {}) => call('bash', { command, ...more }) }
}

test('both streams come in order, without escape codes or redrawn lines, with the exit code', async () => {
  const { run } = await shell()
  const command = String.raw`echo 一; echo two >&2; echo three >/dev/stderr; printf '\e[31mred\e[0m\n1%%\r100%%\n'; exit 3`
  expect(await run(command)).toBe('一\ntwo\nthree\nred\n100%\n[Exit code 3.]')
  expect(await run('sleep 0 & wait')).toBe('[No output.]')
})

test('workdir is where it runs, and a missing one is named', async () => {
  const { k, run } = await shell({ files: { 'sub dir/a': '' } })
  expect(await run('pwd', { workdir: 'sub dir' })).toBe(join(k.cwd, 'sub dir'))
  expect(await run('pwd', { workdir: 'gone' })).toMatch(/no folder .*gone/)
  expect(await run(`echo ${'x'.repeat(100_000)}`)).toMatch(/over the limit of 100000 bytes/)
})

test('output shows while the command runs', async () => {
  const { agent, run } = await shell()
  const result = run('echo early; until [ -e go ]; do sleep 0.05; done')
  await expect.poll(() => logged(agent, 'tool/output')[0]?.text).toBe('early\n')
  await run('touch go')
  expect(await result).toBe('early')
})

test('of 50 MB the model gets both ends, and a bounded file that it reads without asking', async () => {
  const { k, agent, call, run } = await shell()
  const shown = await run('echo first; yes 0123456789 | head -c 50000000; echo; echo last')
  expect(shown).toMatch(/^first\n.*characters left out.*\nlast$/s)
  expect(shown.length).toBeLessThan(31_000)

  const file_path = /search them in (.+)\]/.exec(shown)![1]!
  expect(statSync(file_path).size).toBeLessThan(4_500_000)
  agent.session.append('session/choices', { mode: 'ask' })
  const asked = k.answer('rejected')
  expect(await call('read', { file_path, limit: 1 })).toMatch(/^1\tfirst/)
  expect(asked).toEqual([])
  await k.ctx.sessions.delete(agent.id)
  expect(existsSync(file_path)).toBe(false)
})

test('whatever waits for input, a terminal or an editor ends', async () => {
  const { run } = await shell()
  expect(await run('cat; read -r line || echo no-input')).toBe('no-input')
  expect(await run('read -rs password </dev/tty')).toMatch(/Exit code 1/)
  expect(await run('git init -q . && git -c user.name=a -c user.email=a@b commit --allow-empty')).toMatch(
    /editor.*Exit code 1/s,
  )
})

test('secrets and Node mode stay out of the environment', async () => {
  const { k, run } = await shell({ env: { MY_KEY: 'hush', ELECTRON_RUN_AS_NODE: '1', OTHER: 'kept' } })
  k.ctx.credentials.declare(() => ['MY_KEY'])
  expect(await run('echo "$MY_KEY,$ELECTRON_RUN_AS_NODE,$OTHER"')).toBe(',,kept')
})

test.each(['sleep 300', 'sleep 300 >/dev/null 2>&1'])(
  'a child left behind as `%s &` ends with the call',
  async (child) => {
    const { run } = await shell()
    const pid = await run(`${child} & echo $!`)
    expect(pid).toMatch(/^\d+$/)
    await expect.poll(() => isAlive(pid)).toBe(false)
  },
)

test('a timeout ends even a command that ignores the request to stop', async () => {
  const { run } = await shell()
  expect(await run('trap "" TERM; sleep 300', { timeoutMs: 200 })).toMatch(/Stopped after 0.2 s/)
})

test('cancelling ends the whole process tree', async () => {
  const { call, family } = await shell()
  const abort = new AbortController()
  const result = call('bash', { command: FAMILY }, abort.signal)
  const pids = await family()
  expect(pids.map(isAlive)).toEqual([true, true])
  abort.abort()
  expect(await result).toMatch(/cancelled/i)
  await expect.poll(() => pids.map(isAlive)).toEqual([false, false])
})

test('killing the process that started a command ends the whole process tree', async () => {
  const { k, family } = await shell()
  const module = new URL('../local-subprocess/process-tree.ts', import.meta.url).href
  const script = `(await import('${module}')).startTree(['bash', '-c', process.argv[1]], '.', process.env)`
  const owner = spawn(process.execPath, ['--input-type=module', '-e', script, FAMILY], { cwd: k.cwd })
  onTestFinished(() => void owner.kill('SIGKILL'))
  const pids = await family()
  expect(pids.map(isAlive)).toEqual([true, true])
  owner.kill('SIGKILL')
  await expect.poll(() => pids.map(isAlive)).toEqual([false, false])
})

test('a job gives each piece of output once, to its own session, and then its exit code', async () => {
  const { k, call, run } = await shell()
  const started = await run('until [ -e go ]; do sleep 0.05; done; echo done; exit 2', { run_in_background: true })
  const job_id = /job-\w+/.exec(started)![0]
  expect(await call('job_output', { job_id })).toBe(`[${job_id} is running.]`)
  expect((await k.call(await k.agent(), 'job_kill', { job_id })).error?.message).toMatch(/no job/)
  await run('touch go')
  expect(await call('job_output', { job_id, waitMs: 20_000 })).toBe(`done\n[${job_id} is over. Exit code 2.]`)
})

test.each(['job_kill', 'its session', 'the kernel'])('a job ends with %s', async (cause) => {
  const { k, agent, call, run, pidIn } = await shell()
  const started = await run('sleep 300 & echo $! > child; wait', { run_in_background: true })
  const pid = await pidIn('child')
  expect(isAlive(pid)).toBe(true)
  if (cause === 'job_kill') await call('job_kill', { job_id: /job-\w+/.exec(started)![0] })
  else if (cause === 'its session') await k.ctx.sessions.delete(agent.id)
  else await k.stop()
  await expect.poll(() => isAlive(pid)).toBe(false)
})

test('starting a job gives its first output, and a preset without the tools for jobs then has them', async () => {
  const k = await startKernel()
  const agent = await k.agent({ mode: 'full', preset: 'minimal' })
  const offered = () => k.ctx.tools.schemas(agent).map(({ name }) => name)
  expect(offered()).not.toContain('job_output')
  const command = 'sleep 0.8; echo listening; sleep 300'
  const started = textOf((await k.call(agent, 'bash', { command, run_in_background: true })).content)
  expect(started).toMatch(/^listening\n\[job-\w+ is running/)
  expect(offered()).toEqual(expect.arrayContaining(['job_output', 'job_kill']))
  expect(textOf((await k.call(agent, 'job_kill', { job_id: /job-\w+/.exec(started)![0] })).content)).toContain(
    'is over',
  )
})

test('output that is not UTF-8 is pointed out', async () => {
  const { run } = await shell()
  expect(await run("printf '\\320\\325\\303\\373'")).toContain('not UTF-8')
  expect(await run('printf 姓名')).toBe('姓名')
})
