import { rmSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { type Desktop, textOf } from '#sdk'
import { logged, startKernel, type TestKernel } from '#test/kernel.ts'
import { calling, failing, FOREVER } from '#test/script.ts'
import { Alarm, type AlarmOptions } from './alarm.ts'
import type { RoutineDraft } from './routine.ts'

const HOUR = 3_600_000
const APP = { profile: 'app' } as const
const PROPOSAL = { name: 'News', prompt: 'Read the news.', when: '0 9 * * 1-5', zone: 'Asia/Shanghai' }

/** A kernel with a bot. Only the wall clock is faked, so that a test can set it. */
async function start(mode: 'ask' | 'full' = 'ask') {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true })
  onTestFinished(() => void vi.useRealTimers())
  const k = await startKernel({ ...APP, patch: [{ id: 'routines', config: { retrySeconds: 0.1 } }] })
  const client = k.client()
  const avatar = { icon: 'bot', color: 'blue' } as const
  const bot = await client.call('bots.save', {
    profile: { name: 'Scout', avatar, role: '', cwd: k.cwd, mode, grants: [], budget: {} },
  })
  const draft: RoutineDraft = {
    botId: bot.id,
    name: 'Digest',
    prompt: 'Find papers.',
    schedule: { kind: 'interval', minutes: 60 },
    timeZone: 'UTC',
  }
  const save = (changes: Partial<RoutineDraft> = {}, id?: string) =>
    client.call('routines.save', { id, draft: { ...draft, ...changes } })
  const rows = client.watch('routines.list', { botId: bot.id })
  const notices = client.watch('attention.notices', {})
  return { k, client, bot, save, notices, routines: () => rows.at(-1) }
}

/** Sets the clock, and has the kernels look at it as their timers would within a minute. */
function travel(ms: number, ...kernels: TestKernel[]) {
  vi.setSystemTime(Date.now() + ms)
  for (const { ctx } of kernels) ctx.emit('routines/changed')
}

function historyOf(k: TestKernel, id: string) {
  const feed = k.client().watch('routines.history', { id })
  return () => feed.at(-1)
}

test('a run whose write was denied, or whose folder is gone, is not called done', async () => {
  const { k, client, save } = await start()
  const { id } = await save()
  const history = historyOf(k, id)
  k.answer('rejected')
  k.model.script(calling('write', { file_path: 'digest.md', content: 'Papers' }), 'Written.')
  await client.call('routines.run', { id })
  await expect.poll(history).toMatchObject([{ state: 'stopped', text: 'One of its calls was denied.\n\nWritten.' }])
  rmSync(k.cwd, { recursive: true })
  await client.call('routines.run', { id })
  await expect.poll(() => history()[0]).toMatchObject({ state: 'failed', text: `The folder ${k.cwd} does not exist.` })
})

test('a routine fires by its timer, reports its result, and does not fire again after a restart', async () => {
  const { k, bot, save, notices } = await start()
  const { id } = await save({ schedule: { kind: 'once', at: '2099-01-01T09:00' }, timeZone: 'Asia/Shanghai' })
  k.model.script('Three papers.', 'Again.')
  travel(Date.parse('2099-01-01T01:00Z') - Date.now() - 200, k)
  await expect
    .poll(() => notices)
    .toEqual([{ title: 'Scout · Digest', body: 'Three papers.', cwd: k.cwd, sessionId: bot.sessionId }])
  expect(k.model.requests[0].raw).toContain('Find papers.')
  await k.stop()

  const later = await k.another(APP)
  await later.client().call('routines.run', { id })
  await expect.poll(historyOf(later, id)).toMatchObject([
    { state: 'done', count: 0, text: 'Again.' },
    { state: 'done', count: 1, text: 'Three papers.' },
  ])
})

test('firings missed while Bridle was closed run once, and not under a short command', async () => {
  const { k, save } = await start()
  const { id } = await save()
  await k.stop()
  travel(5.5 * HOUR)
  const doctor = await k.another({ ...APP, flags: { unattended: true } })
  await expect.poll(historyOf(doctor, id)).toEqual([])
  await doctor.stop()

  k.model.script('Caught up.')
  await expect.poll(historyOf(await k.another(APP), id)).toMatchObject([{ state: 'done', count: 5 }])
  expect(k.model.requests).toHaveLength(1)
})

test('two kernels on one home share each firing, and runs do not overlap', async () => {
  const { k, client, save } = await start()
  const other = await k.another(APP)
  const { id } = await save()
  const first = Promise.withResolvers<void>()
  k.model.script({ text: 'One.', hold: first.promise }, 'Two.')
  travel(HOUR, other, k)
  await expect.poll(() => k.model.requests).toHaveLength(1)
  travel(2 * HOUR, k, other)
  await expect(client.call('routines.run', { id })).rejects.toThrow('is running already')
  const history = historyOf(other, id)
  await expect.poll(history).toMatchObject([{ state: 'running' }])

  first.resolve()
  await expect.poll(history).toMatchObject([
    { state: 'done', count: 2, text: 'Two.' },
    { state: 'done', count: 1, text: 'One.' },
  ])
  expect(k.model.requests).toHaveLength(2)
})

test('a firing waits, and says so once, while another process holds the conversation', async () => {
  const { k, bot, save, notices } = await start()
  const { id } = await save()
  const release = (await k.another({ ...APP, flags: { unattended: true } })).ctx.sessions.open(bot.sessionId).hold()
  k.model.script('At last.')
  travel(HOUR, k)
  const history = historyOf(k, id)
  await expect.poll(history).toMatchObject([{ state: 'waiting' }])
  release()
  await expect.poll(history).toMatchObject([{ state: 'done', count: 1 }])
  await expect.poll(() => notices).toMatchObject([{ body: expect.stringContaining('Waiting') }, { body: 'At last.' }])
})

test('a run that quitting cuts off is reported, and not repeated', async () => {
  const { k, client, save } = await start()
  const { id } = await save()
  k.model.script({ text: 'Half', hold: FOREVER })
  await client.call('routines.run', { id })
  await expect.poll(() => k.model.requests).toHaveLength(1)
  await k.stop()
  await expect.poll(historyOf(await k.another(APP), id)).toMatchObject([{ state: 'interrupted' }])
  expect(k.model.requests).toHaveLength(1)
})

test('a run that was still waiting its turn at quitting takes place after the restart', async () => {
  const { k, client, save } = await start()
  const [first, second] = [await save(), await save({ name: 'Second' })]
  k.model.script({ text: 'Half', hold: FOREVER }, 'My turn.')
  for (const { id } of [first, second]) await client.call('routines.run', { id })
  await expect.poll(() => k.model.requests).toHaveLength(1)
  await k.stop()
  await expect.poll(historyOf(await k.another(APP), second.id)).toMatchObject([{ state: 'done', text: 'My turn.' }])
})

test('a run that waits its turn goes with its routine, and one that has begun goes on', async () => {
  const { k, client, bot, save } = await start()
  const [begun, waiting, kept] = [await save(), await save({ name: 'Waiting' }), await save({ name: 'Kept' })]
  const gate = Promise.withResolvers<void>()
  k.model.otherwise({ text: 'Done.', hold: gate.promise })
  for (const { id } of [begun, waiting, kept]) await client.call('routines.run', { id })
  await expect.poll(() => k.model.requests).toHaveLength(1)
  for (const { id } of [begun, waiting]) await client.call('routines.delete', { id })
  gate.resolve()
  await expect.poll(historyOf(k, kept.id)).toMatchObject([{ state: 'done' }])
  const agent = await k.ctx.bots.agentOf(bot.id)
  expect(logged(agent, 'bot/task').map(({ from }) => from.name)).toEqual(['Digest', 'Kept'])
  expect(logged(agent, 'turn/end').map(({ reason }) => reason.kind)).toEqual(['completed', 'completed'])
})

test('pausing skips firings, editing keeps the beat, a failure is told, and the routines go with their bot', async () => {
  const { k, client, bot, save, notices, routines } = await start()
  const standby = vi.spyOn(k.ctx.desktop as Desktop, 'setStandby')
  const { id, cursor } = await save()
  await expect.poll(() => standby.mock.lastCall).toMatchObject([{ summary: 'Bridle has 1 active routine' }])
  await client.call('routines.pause', { id, paused: true })
  await expect.poll(() => standby.mock.lastCall).toEqual([null])
  travel(3.5 * HOUR, k)
  await client.call('routines.pause', { id, paused: false })
  expect((await save({ name: 'Renamed' }, id)).cursor.nextAt).toBe(cursor.anchor + 4 * HOUR)
  await expect(save({ schedule: { kind: 'cron', cron: '0 0 31 2 *' } }, id)).rejects.toThrow('never fires')

  await k.ctx.host.configure('routines', { retrySeconds: 0.2 })
  k.model.script(failing(401, 'Bad key'))
  travel(HOUR, k)
  await expect.poll(historyOf(k, id)).toMatchObject([{ state: 'failed', count: 1 }])
  await expect
    .poll(() => notices)
    .toMatchObject([{ title: 'Scout · Renamed', body: expect.stringMatching(/^Failed\n./) }])
  expect(routines()).toHaveLength(1)

  await client.call('bots.delete', { id: bot.id })
  await expect.poll(historyOf(k, id)).toEqual([])
  await expect.poll(() => standby.mock.lastCall).toEqual([null])
  await expect(save()).rejects.toThrow('bot has been deleted')
})

test('the alarm has no timer without an active routine, and looks at the clock once a minute with one', () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const row = { id: 'a', cursor: { anchor: 0, setAt: Date.now(), nextAt: undefined } }
  const list = vi.fn<AlarmOptions['list']>(() => [row])
  const attend = vi.fn<AlarmOptions['attend']>(() => FOREVER)
  const alarm = new Alarm({ list, attend, retryMs: 1, signal: new AbortController().signal })
  alarm.check()
  expect(vi.getTimerCount()).toBe(0)

  row.cursor.nextAt = Date.now() + 9 * HOUR
  list.mockClear()
  alarm.check()
  vi.advanceTimersByTime(HOUR)
  expect(list).toHaveBeenCalledTimes(61)
  expect(attend).not.toHaveBeenCalled()
  vi.setSystemTime(Date.now() + 10 * HOUR)
  vi.advanceTimersByTime(60_000)
  expect(attend).toHaveBeenCalledOnce()
})

test('a proposal schedules nothing until the user confirms it, even in full mode', async () => {
  const { k, client, bot, routines } = await start('full')
  const agent = await k.ctx.bots.agentOf(bot.id)
  const proposals = client.watch('routines.proposals', { sessionId: agent.id })
  async function propose(args: object) {
    const result = k.call(agent, 'propose_routine', { ...PROPOSAL, ...args })
    await expect.poll(() => proposals.at(-1)).toMatchObject([{ botId: bot.id, draft: { name: args.name } }])
    return { ...proposals.at(-1)[0], said: async () => textOf((await result).content) }
  }

  const declined = await propose({ name: 'Often', when: '2h' })
  expect(declined.draft.schedule).toEqual({ kind: 'interval', minutes: 120 })
  await client.call('routines.answer', { id: declined.id })
  expect(await declined.said()).toContain('declined')

  const { id, draft, said } = await propose({ name: 'News' })
  expect(routines()).toEqual([])
  const edited = { ...draft, botId: bot.id, name: 'Edited' }
  await client.call('routines.answer', { id, draft: edited })
  await expect(client.call('routines.answer', { id, draft: edited })).rejects.toThrow('has been answered')
  expect(await said()).toContain('"name":"Edited"')
  await expect.poll(routines).toMatchObject([{ name: 'Edited', timeZone: 'Asia/Shanghai' }])

  const past = await k.call(agent, 'propose_routine', { ...PROPOSAL, when: '2020-01-01 09:00' })
  expect(past.error.message).toMatch(/has passed.*It is now \d{4}-/)
  const long = await k.call(agent, 'propose_routine', { ...PROPOSAL, name: 'x'.repeat(81) })
  expect(long.error.message).toContain('80')
})

test('an unattended run cannot propose a routine', async () => {
  const { k, client, bot, save, routines } = await start('full')
  k.model.script(calling('propose_routine', PROPOSAL), 'I could not.')
  await client.call('routines.run', { id: (await save()).id })
  await expect.poll(routines).toMatchObject([{ lastRun: { state: 'done' } }])
  expect(JSON.stringify(logged(await k.ctx.bots.agentOf(bot.id), 'tool/result'))).toContain('Nobody is here')
})
