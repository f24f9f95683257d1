import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'

const questions = [
  { question: 'Which?', options: [{ label: 'A' }, { label: 'B' }], multi_select: true },
  { question: 'Why?' },
]

async function asking(signal?: AbortSignal) {
  const k = await startKernel()
  const agent = await k.agent()
  const client = k.client()
  const feed = client.watch('questions.pending', { sessionId: agent.id })
  const result = k.call(agent, 'ask_user_question', { questions }, signal)
  await expect.poll(() => feed.at(-1)).toMatchObject([{ questions }])
  return { client, feed, result, id: feed.at(-1)[0].id }
}

test('the model gets what the user chose, and learns what was skipped', async () => {
  const { client, result, id } = await asking()
  await client.call('questions.answer', { id, answers: [['A', '都不是']] })
  expect(textOf((await result).content)).toBe('Q: Which?\nA: A; 都不是\n\nQ: Why?\nA: [The user skipped this.]')
})

test('cancelling withdraws the questions', async () => {
  const abort = new AbortController()
  const { feed, result } = await asking(abort.signal)
  abort.abort()
  expect((await result).isError).toBe(true)
  await expect.poll(() => feed.at(-1)).toEqual([])
})

test('an unattended run tells the model that nobody can be asked', async () => {
  const k = await startKernel({ flags: { unattended: true } })
  expect((await k.call(await k.agent(), 'ask_user_question', { questions })).error?.message).toMatch(
    /Nobody can be asked/,
  )
})
