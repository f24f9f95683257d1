import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'

async function start(options = {}) {
  const k = await startKernel({ models: [{ id: 'model' }, { id: 'other' }], ...options })
  k.model.otherwise('Done')
  const changeDefaults = () => {
    k.ctx.settings.set(['model'], 'scripted/other')
    k.ctx.settings.set(['mode'], 'auto')
  }
  const agent = await k.agent()
  await k.turn(agent, 'one')
  return { k, agent, changeDefaults, optionsOf: ({ session }, { ctx } = k) => ({ ...ctx.sessionOptions.of(session) }) }
}
const OLD = { model: 'scripted/model', mode: 'ask' }
const NEW = { model: 'scripted/other', mode: 'auto' }

test('new defaults reach new sessions only, after a restart and a rewind too, and a choice still wins', async () => {
  const { k, agent, changeDefaults, optionsOf } = await start()
  changeDefaults()
  const later = await k.another()
  const resumed = await later.ctx.agents.resume(agent.id)
  await later.turn(resumed, 'two')

  expect(k.model.requests.at(-1).body.model).toBe('model')
  expect(optionsOf(resumed, later)).toMatchObject(OLD)
  expect(optionsOf(await k.ctx.agents.fork(agent.id, 0))).toMatchObject(OLD)
  expect(optionsOf(await k.agent())).toMatchObject(NEW)
  resumed.session.append('session/choices', NEW)
  expect(optionsOf(resumed, later)).toMatchObject(NEW)
})

test('a log with no record of its defaults keeps what its requests were made with', async () => {
  const { k, agent, changeDefaults, optionsOf } = await start()
  const events = agent.session.events
    .filter(({ type }) => type !== 'session/defaults')
    .map((event, index) => ({ ...event, seq: index + 1 }))
  const old = await k.ctx.agents.resume(k.ctx.sessions.create({ cwd: k.cwd, events }).id)
  changeDefaults()
  expect(optionsOf(old)).toMatchObject(OLD)
  await k.turn(old, 'two')
  expect([k.model.requests.at(-1).body.model, optionsOf(old)]).toMatchObject(['model', OLD])
})

test('a new default preset brings neither its model nor a wider mode', async () => {
  const { k, agent, optionsOf } = await start()
  k.ctx.presets.register({ id: 'bold', description: '', ...NEW })
  k.ctx.settings.set(['preset'], 'bold')
  expect([optionsOf(agent), optionsOf(await k.agent())]).toMatchObject([OLD, NEW])
})

test('a mode given as a flag does not outlast its run', async () => {
  const { k, agent, optionsOf } = await start({ flags: { mode: 'full' } })
  const later = await k.another()
  const resumed = await later.ctx.agents.resume(agent.id)
  await later.turn(resumed, 'two')
  expect(optionsOf(resumed, later).mode).toBe('ask')
})

test('an imported session brings no mode or model with it', async () => {
  const { k, agent, changeDefaults, optionsOf } = await start({ settings: { mode: 'full' } })
  changeDefaults()
  const { text } = await k.client().call('transcripts.export', { sessionId: agent.id })
  const file = { name: 'a.jsonl', base64: Buffer.from(text).toString('base64'), cwd: k.cwd }
  expect(optionsOf(await k.ctx.agents.resume(await k.client().call('transcripts.import', file)))).toMatchObject(NEW)
})
