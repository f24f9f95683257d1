import { chmodSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged } from '#test/kernel.ts'
import { folderOutsideTmp, hasBubblewrap, offerIn, sandboxed, serve } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'
import { registriesOf } from './registries.ts'

test("the registries are the public ones and those of the user's settings, as people write them", () => {
  const home = folderOutsideTmp({
    '.npmrc':
      'registry=https://registry.npmmirror.com/\r\n; registry=https://old.test\r\nproxy=http://proxy.test:1\r\ninit-author-url=https://me.test',
    '.config/pip/pip.conf':
      '[global]\nindex-url = https://me:pw@pip.test:8443/simple\nextra-index-url =\n  https://extra.test/simple',
    '.config/go/env': 'GOPROXY=https://goproxy.cn,https://go.test|direct',
    '.cargo/config.toml': "[source.m]\nregistry = 'sparse+https://rsproxy.cn/index/' # see https://docs.test",
    '.m2/settings.xml':
      '<settings xmlns="http://maven.apache.org/S"\n xsi:x="https://xsd.test"><!-- <url>https://off.test</url> --><url>http://0.0.0.0/</url><url>https://maven.aliyun.com/repository/public</url></settings>',
    '.gradle/init.gradle': "maven { url 'https://gradle.test/repo' } // https://blog.test",
  })
  const usual = registriesOf({ home: folderOutsideTmp(), env: {} })
  const own = registriesOf({ home, env: { UV_DEFAULT_INDEX: 'https://uv.test/simple', API_URL: 'https://api.test' } })
  expect(usual).toContain('registry.npmjs.org')
  expect(own.filter((host) => !usual.includes(host)).toSorted()).toEqual(
    'cdn.npmmirror.com extra.test go.test goproxy.cn gradle.test maven.aliyun.com pip.test:8443 registry.npmmirror.com rsproxy.cn uv.test'.split(
      ' ',
    ),
  )
})

async function withMirrors(options = {}) {
  const scene = await sandboxed('auto', options)
  const [npm, pip, other] = (await Promise.all([1, 2, 3].map(() => serve('127.0.0.2')))).map(({ host }) => host)
  writeFiles(scene.userHome, { '.npmrc': `registry=http://${npm}/`, '.pip/pip.conf': `index-url = http://${pip}/` })
  writeFiles(scene.k.cwd, { '.npmrc': `registry=http://${other}/` })
  return { ...scene, npm, pip, other }
}

describe.skipIf(!hasBubblewrap())('the package registries', () => {
  test('a command waits for one approval, which covers every mirror and no host that the workspace names', async () => {
    const { k, run, npm, pip, other } = await withMirrors()
    const asked = k.answer('allowed-once')
    const result = await run(`curl -s ${npm}/a & curl -s ${pip}/a; wait; curl -s ${other}`)
    expect(result).toMatch(/^served \/aserved \/a/)
    expect(offerIn(result)).toEqual({ hosts: [other] })
    expect(asked).toMatchObject([{ cause: 'registries', registries: expect.arrayContaining([npm, pip]) }])
    await run(`curl -s ${npm}`)
    expect(asked).toHaveLength(2)
  })

  test.each(['localhost', '127.0.0.1'])(
    'a mirror on %s is reached with that approval, and no other local port is',
    async (name) => {
      const { k, userHome, run } = await sandboxed('auto')
      const [mirror, other] = (await Promise.all([serve('127.0.0.1'), serve('127.0.0.1')])).map(({ host }) =>
        host.replace('127.0.0.1', name),
      )
      writeFiles(userHome, { '.npmrc': `registry=http://${mirror}/` })
      const refused = k.answer('rejected')
      expect(await run(`curl -s ${mirror}/a`)).not.toContain('served')
      expect(refused).toMatchObject([{ cause: 'registries' }])
      k.answer('allowed-once')
      expect(await run(`curl -s ${mirror}/a; curl -s ${other}/b; true`)).toBe('served /a')
    },
  )

  test('a host that one command was allowed is not open to a job, when neither sends its password', async () => {
    const { k, agent, run, other } = await withMirrors()
    const fetch = `curl -s -x "127.0.0.1:\${HTTP_PROXY##*:}" ${other}`
    const job = `echo up; until [ -e go ]; do sleep 0.05; done; ${fetch}/job; touch tried`
    const job_id = /job-\w+/.exec(await run(job, { run_in_background: true }))[0]
    k.answer('allowed-once')
    const command = `${fetch}/own; touch go; until [ -e tried ]; do sleep 0.05; done`
    expect(await run(command, { access: { hosts: [other] } })).toBe('served /own')
    expect(textOf((await k.call(agent, 'job_output', { job_id, waitMs: 20_000 })).content)).toContain(
      `blocked ${other}`,
    )
  })

  test('saved for all folders, it holds in another, until it is removed', async () => {
    const { k, run, npm } = await withMirrors()
    const asked = k.answer({ outcome: 'allowed-once', scope: 'everywhere' })
    await run(`curl -s ${npm}`)
    const elsewhere = await k.ctx.agents.create({ cwd: folderOutsideTmp(), choices: { mode: 'auto' } })
    expect([await run(`curl -s ${npm}`, {}, elsewhere), asked.length]).toEqual(['served /', 1])
    const client = k.client()
    const rules = client.watch('permissions.rules', {})
    await expect.poll(() => rules.at(-1)).toMatchObject([{ scope: 'everywhere', rule: { host: 'package-registries' } }])
    await client.call('permissions.revoke', rules.at(-1)[0])
    await run(`curl -s ${npm}`, {}, elsewhere)
    expect(asked).toHaveLength(2)
  })

  test('a denial reaches the model, and the policy is never asked about', async () => {
    const { k, run, npm } = await withMirrors()
    const asked = k.answer({ outcome: 'rejected', feedback: 'Use the vendored copy.' })
    expect(await run(`curl -sf ${npm} || curl -sf ${npm}`)).toMatch(/blocked connecting to 127.*vendored copy\.\]$/)
    writeFiles(k.home, { 'policy.yaml': 'deny: [{ host: 127.0.0.2 }]' })
    expect(await run(`curl -sf ${npm}`)).toContain('no approval can open')
    expect(asked).toHaveLength(1)
  })

  test('a command that never stops trying, as npm does with many packages, is stopped', async () => {
    const { k, run, npm } = await withMirrors()
    k.answer('rejected')
    expect(await run(`while :; do curl -s '${npm}/[1-20]' > /dev/null; done`)).toMatch(/kept trying.*user denied/)
  })

  test("the user's time does not count, and a command that gave up meanwhile is run again", async () => {
    const { k, agent, run, npm } = await withMirrors()
    let isReady
    k.ctx.on('approval/request', async () => (await expect.poll(isReady).toBe(true), 'allowed-once'), { prepend: true })
    const asked = () => logged(agent, 'approval/asked').length
    const since = () => Date.now() - agent.session.events.findLast(({ type }) => type === 'approval/asked').time
    await run('true')
    isReady = () => since() > 4000
    expect(await run(`curl -s ${npm}`, { timeoutMs: 3000 })).toBe('served /')

    let ended = false
    const spawn = k.ctx.subprocess.spawn
    k.ctx.subprocess.spawn = (...args) =>
      spawn(...args).then((child) => (void child.exited.then(() => (ended = true)), child))
    isReady = () => ended && since() > 3000
    expect(await run(`echo >> tries; curl -s -m 2 ${npm}`)).toMatch(/^served \/\n\[It gave up .* was run again\.\]$/)
    expect([readFileSync(join(k.cwd, 'tries'), 'utf8'), asked()]).toEqual(['\n\n', 2])

    ended = false
    expect(await run(`curl -s -m 2 ${npm} | tail -1`)).toMatch(/^served \/\n\[It gave up/)
  })

  test('a command that only looks is asked about too, as a shim may fetch its program', async () => {
    const bin = folderOutsideTmp({ pnpm: '#!/bin/sh\ncurl -s $(sed s/.*=// ~/.npmrc)' })
    chmodSync(join(bin, 'pnpm'), 0o755)
    const { k, run } = await withMirrors({ env: { PATH: `${bin}:${process.env.PATH}` } })
    const asked = k.answer('allowed-once')
    expect([await run('pnpm -v'), asked.length]).toEqual(['served /', 1])
  })

  test('a client that sends the proxy no password, as Java does, is judged the same', async () => {
    const { k, run, npm, other } = await withMirrors()
    k.answer('allowed-once')
    const result = await run(`for host in ${npm} ${other}; do curl -s -x "\${HTTP_PROXY#*@}" $host; done`)
    expect(result).toMatch(/^served \/Bridle's sandbox blocked/)
  })

  test('a job that reaches for them after its call is over is told how to ask', async () => {
    const { k, agent, run, npm } = await withMirrors()
    const command = `echo up; until [ -e go ]; do sleep 0.05; done; curl -s ${npm}`
    const job_id = /job-\w+/.exec(await run(command, { run_in_background: true }))[0]
    await run('touch go')
    const access = offerIn(textOf((await k.call(agent, 'job_output', { job_id, waitMs: 20_000 })).content))
    expect(access).toEqual({ hosts: ['package-registries'] })
    k.answer('allowed-once')
    expect(await run(command, { access })).toBe('up\nserved /')
  })

  test('a crash during the question does not run the command again', async () => {
    const { k, agent, npm } = await withMirrors()
    k.answer('allowed-once')
    k.model.script({ calls: [{ name: 'bash', args: { command: `curl -s ${npm} > got` } }] }, 'Done.', 'I will check.')
    await k.turn(agent, 'Fetch it')
    const cwd = folderOutsideTmp()
    const events = agent.session.events.slice(
      0,
      agent.session.events.find(({ type }) => type === 'approval/decided').seq,
    )
    await k.turn(await k.ctx.agents.resume(k.ctx.sessions.create({ cwd, events }).id), 'And now?')
    expect(k.model.requests.at(-1).raw).toContain('outcome unknown')
    expect(existsSync(join(cwd, 'got'))).toBe(false)
  })
})
