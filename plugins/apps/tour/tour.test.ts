import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { SAMPLES } from './sample.ts'

async function start(language = 'en', profile = 'headless', without = []) {
  const k = await startKernel({
    settings: null,
    profile,
    patch: [{ id: 'tour', config: { pieceDelayMs: 0 } }, ...without.map((id) => ({ id, disabled: true }))],
  })
  const cwd = await k.client().call('tour.copySample', {})
  onTestFinished(() => rmSync(dirname(cwd), { recursive: true }))
  const agent = await k.ctx.agents.create({ cwd, choices: { model: `tour/${language}`, mode: 'ask' } })
  const sample = SAMPLES[k.ctx.shell.dialect]
  const source = join(cwd, sample.source)
  return {
    k,
    cwd,
    agent,
    sample,
    source,
    isFixed: () => readFileSync(source, 'utf8').includes(sample.fix),
    said: () =>
      logged(agent, 'assistant/message')
        .map(({ message }) => textOf(message.content))
        .join('\n'),
    plan: () => k.ctx.sessionProjections.stateOf(agent.session, 'todos').map(({ status }) => status === 'completed'),
  }
}

test.each([
  ['en', /is a script, not a model[^]*expected 1450, got 550[^]*all tests pass/, /only a script/],
  ['zh', /是一段脚本，不是模型[^]*expected 1450, got 550[^]*测试全部通过/, /只是一段脚本/],
])(
  'the tour in %s fixes a real bug through real approvals, then points to model set-up',
  async (language, story, after) => {
    const { k, agent, isFixed, said, plan } = await start(language)
    const asked = k.answer('allowed-once')

    expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
    expect(asked.map(({ toolName }) => toolName)).toEqual(['bash', 'edit', 'bash'])
    expect(isFixed()).toBe(true)
    expect(said()).toMatch(story)
    expect(said()).not.toMatch(after)
    expect(plan()).toEqual([true, true, true, true])

    await k.turn(agent, 'Now write me a game')
    expect(said()).toMatch(after)
    expect(asked).toHaveLength(3)
  },
)

test('a denied edit ends the tour with the file as it was', async () => {
  const { k, agent, isFixed, said, plan } = await start()
  const asked = k.answer(({ toolName }) =>
    toolName === 'edit' ? { outcome: 'rejected', feedback: 'not now' } : 'allowed-once',
  )
  await k.turn(agent, 'go')

  expect(asked).toHaveLength(2)
  expect(isFixed()).toBe(false)
  expect(said()).toMatch(/did not go through[^]*not now/)
  expect(plan()).toEqual([true, true, false, false])
})

test('a tour that was stopped at an approval asks again, and quotes a denial in its own language', async () => {
  const { k, agent, said, plan } = await start('zh')
  const outcomes = ['cancelled', 'allowed-once', 'rejected']
  const asked = k.answer(() => outcomes.shift())
  await k.turn(agent, 'go')

  expect(asked.map(({ toolName }) => toolName)).toEqual(['bash', 'bash', 'edit'])
  expect(said()).toContain('用户拒绝了')
  expect(plan()).toEqual([true, true, false, false])
})

test('with its commands denied, it claims no test result', async () => {
  const { k, agent, isFixed, said, plan } = await start()
  k.answer(({ toolName }) => (toolName === 'bash' ? 'rejected' : 'allowed-once'))
  await k.turn(agent, 'go')

  expect(isFixed()).toBe(true)
  expect(said()).toContain('not verified')
  expect(said()).not.toMatch(/test fails|tests pass/)
  expect(plan()).toEqual([false, true, true, false])
})

test('a bug that the user fixed first is left alone', async () => {
  const { k, agent, sample, source, said } = await start()
  writeFileSync(source, readFileSync(source, 'utf8').split(sample.bug).join(sample.fix))
  const asked = k.answer('allowed-once')
  await k.turn(agent, 'go')

  expect(asked.map(({ toolName }) => toolName)).toEqual(['bash'])
  expect(said()).toMatch(/pass already[^]*leave it alone/)
})

test('the script answers in its chart card, plays chess to the end of a game, and then is still only a script', async () => {
  const { k, agent, said } = await start('en', 'app')
  const client = k.client()
  const data = () => k.ctx.cards.list(agent.session).map((card) => card.data)
  k.answer('allowed-once')
  await k.turn(agent, 'go')
  await client.call('cards.act', { sessionId: agent.id, id: 'c1', text: 'teas=4' })
  await agent.whenIdle()
  expect(data()).toEqual([{ answer: 'On 4 teas, the bug charges 1050 cents too little.' }])

  await k.ctx.commands.run(agent, '/chess')
  for (const move of ['f3', 'g4']) {
    await client.call('cards.call', { sessionId: agent.id, id: 'c2', name: 'move', args: { move }, attested: true })
    await agent.whenIdle()
  }
  expect(data()[1]).toMatchObject({ moves: ['f3', 'e5', 'g4', 'Qh4#'], explanation: expect.stringContaining('script') })
  expect(said()).toMatch(/The game is over. Thank you for playing.$/)
  await k.turn(agent, 'Again?')
  expect(said()).toMatch(/take over this session.$/)
})

test('without cards, the tour ends without a chart', async () => {
  const { k, agent, said } = await start('en', 'app', ['cards'])
  k.answer('allowed-once')
  expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
  expect(said()).toMatch(/all tests pass\*\*.\nThat is the tour/)
})

test('with no model set up, the script answers a wish on the sample’s canvas', async () => {
  const { k, cwd } = await start('zh', 'app')
  const client = k.client()
  const place = { cwd, path: 'cart.excalidraw' }
  const box = { id: 'a', type: 'rectangle', x: 0, y: 0, width: 9, height: 9 }
  async function wish(id, shapes) {
    const selection = { shapes, around: [{ ...box, id: 'other' }] }
    const { sessionId } = await client.call('selection.begin', { ...place, id, kind: 'canvas', selection, wish: '改' })
    const agent = k.ctx.agents.get(sessionId)
    await agent.whenIdle()
    await client.call('selection.take', { ...place, id })
    return logged(agent, 'selection/staged').at(-1).replacement
  }
  expect(await wish('first', [box])).toEqual([{ ...box, fill: '#b2f2bb' }])
  expect(await wish('second', [])).toMatchObject([{ label: '由脚本绘制' }])
})
