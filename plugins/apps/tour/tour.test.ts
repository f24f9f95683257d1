import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { SAMPLES } from './sample.ts'

async function start(language = 'en') {
  const k = await startKernel({ settings: null, patch: [{ id: 'tour', config: { pieceDelayMs: 0 } }] })
  const cwd = await k.client().call('tour.copySample', {})
  onTestFinished(() => rmSync(dirname(cwd), { recursive: true }))
  const agent = await k.ctx.agents.create({ cwd, choices: { model: `tour/${language}`, mode: 'ask' } })
  const sample = SAMPLES[k.ctx.shell.dialect]
  const source = join(cwd, sample.source)
  return {
    k,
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
