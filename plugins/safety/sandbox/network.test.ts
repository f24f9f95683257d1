import dns from 'node:dns'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { logged } from '#test/kernel.ts'
import { hasBubblewrap, sandboxed, serve } from '#test/sandbox.ts'

/** Loopback, but not an address that commands take for their own. */
const ELSEWHERE = '127.0.0.2'

describe.skipIf(!hasBubblewrap())('the network in the sandbox', () => {
  test('no server of this machine is in reach', async () => {
    const { k, run, succeeding } = await sandboxed('auto')
    const attempts = [`curl --noproxy '*' ${(await serve('127.0.0.1')).host}`]
    expect(await succeeding(attempts, await k.agent({ mode: 'full' }))).toEqual(attempts)
    expect(await succeeding(attempts)).toEqual([])
    expect(await run(attempts[0])).toMatch(/blocked connecting to this machine's localhost:\d+.*"unconfined"/)
    expect(await run('curl localhost:1')).not.toContain('sandbox')
  })

  test('a host is blocked and named, then granted once, then for the session', async () => {
    const { k, run } = await sandboxed('auto')
    const [{ host }, other] = [await serve(ELSEWHERE), await serve(ELSEWHERE)]
    const access = { hosts: [`http://${host}/`] }
    let scope = 'once'
    const asked = k.answer(() => ({ outcome: 'allowed-once', scope }))
    expect(await run(`curl -sS ${host}`)).toContain(`access: {"hosts":["${host}"]}`)
    expect(await run(`curl -sS ${host}/a; curl -sSp ${host}/b`, { access })).toBe('served /aserved /b')
    expect(await run(`curl -sSp ${host}`)).toMatch(/blocked connecting/)
    scope = 'session'
    await run('true', { access })
    expect(await run(`curl -sS ${host}`)).toBe('served /')
    expect(await run(`curl -sS ${other.host}`)).toMatch(/blocked connecting/)
    expect(asked.map(({ cause }) => cause)).toEqual(['network', 'network'])
    expect(await run('true', { access: { hosts: ['*.a.test'] } })).toMatch(/is not a host/)
  })

  test("a granted host is reached through the user's own proxy, which the command never learns of", async () => {
    const upstream = await serve('127.0.0.1')
    const { k, run } = await sandboxed('auto', { env: { HTTP_PROXY: `http://me:hush@${upstream.host}` } })
    k.answer('allowed-once')
    expect(await run('curl -sS mirror.test/p; env | grep -c hush; true', { access: { hosts: ['Mirror.test'] } })).toBe(
      'served http://mirror.test/p0',
    )
  })

  test('a granted name that leads to this machine is refused', async () => {
    const { k, run } = await sandboxed('auto')
    const port = (await serve('127.0.0.1')).host.split(':')[1]
    const lookup = vi
      .spyOn(dns, 'lookup')
      .mockImplementation((_name, _options, done) => done(null, [{ address: '127.0.0.1', family: 4 }]))
    onTestFinished(() => lookup.mockRestore())
    k.answer('allowed-once')
    expect(await run(`curl -sS mirror.test:${port}`, { access: { hosts: ['mirror.test'] } })).not.toContain('served')
    expect(lookup.mock.calls.map(([name]) => name)).toContain('mirror.test')
  })

  test.each(['auto', 'full'])('a host that the policy denies is blocked in %s mode, with no offer', async (mode) => {
    const { k, agent, run } = await sandboxed(mode, { policy: `deny: [{ host: ${ELSEWHERE} }]` })
    const { host } = await serve(ELSEWHERE)
    k.ctx.permissions.grant(agent, 'session', [{ kind: 'net', host }])
    expect(await run(`curl -sS ${host}`)).toContain(`blocked ${host}, which no approval can open`)
    expect(logged(agent, 'sandbox/blocked')).toEqual([])
  })

  test("a job's server is reached by later commands and from this machine, until it ends", async () => {
    const server = `http.createServer((_, r) => r.end("x".repeat(1e6))).listen(0, "localhost", function () { fs.writeFileSync("port", String(this.address().port)) })`
    const { k, agent, run } = await sandboxed('auto')
    const job_id = /job-\w+/.exec(await run(`node -e '${server}'`, { run_in_background: true }))![0]
    const port = await run('until [ -s port ]; do sleep 0.05; done; cat port')
    expect(await run(`curl -sS localhost:${port} | wc -c`)).toBe('1000000')
    const size = () =>
      fetch(`http://127.0.0.1:${port}`).then(
        async (reply) => (await reply.text()).length,
        () => 0,
      )
    await expect.poll(size).toBe(1e6)
    await k.call(agent, 'job_kill', { job_id })
    await expect.poll(size).toBe(0)
  })

  test('the user can take up the offer of a rerun, and the model is given the result', async () => {
    const { k, agent, userHome } = await sandboxed('auto')
    const socket = join(userHome, 'service.sock')
    await serve(socket)
    const command = `node -e 'http.get({ socketPath: "${socket}" }, (reply) => reply.pipe(process.stdout))'`
    k.model.script({ calls: [{ name: 'bash', args: { command } }] }, 'I give up.', 'Thanks.')
    await k.turn(agent, 'Try')
    const { seq } = agent.session.events.find(({ type }) => type === 'sandbox/blocked')!
    const asked = k.answer('allowed-once')
    await k.client().call('bash.rerun', { sessionId: agent.id, seq })
    await agent.whenIdle()
    expect(asked).toMatchObject([{ cause: 'unconfined' }])
    expect(k.model.requests.at(-1)!.raw).toContain('served /')
    await expect(k.client().call('bash.rerun', { sessionId: agent.id, seq })).rejects.toThrow('has run again')

    const started = agent.session.events.findLast(({ type }) => type === 'tool/start')!
    const output = { ...started, seq: started.seq + 1, type: 'tool/output', data: { ...started.data, text: 'halfway' } }
    const events = [...agent.session.events.slice(0, started.seq), output]
    const cutOff = await k.ctx.agents.resume(k.ctx.sessions.create({ cwd: k.cwd, events }).id)
    k.model.script('I will check.')
    await k.turn(cutOff, 'And now?')
    expect(k.model.requests.at(-1)!.raw).toMatch(/outcome unknown.*halfway/)
    expect(asked).toHaveLength(1)

    const imported = await k.ctx.transcripts.import({ sessionId: agent.id, contents: events.slice(0, seq) }, k.cwd)
    await expect(k.client().call('bash.rerun', { sessionId: imported.id, seq })).rejects.toThrow('imported session')
  })
})
