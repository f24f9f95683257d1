import { symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'

async function firstRequest(k, choices) {
  k.model.script('Yes')
  await k.turn(await k.agent(choices), 'go')
  return k.model.requests[0]
}

test('live context is appended when it changes, and only then', async () => {
  const k = await startKernel()
  let file = 'a.ts'
  k.ctx.systemPrompt.context({ name: 'editor', order: 0, text: () => file })
  k.model.otherwise('Yes')
  const agent = await k.agent()
  for (const next of ['a.ts', 'a.ts', 'b.ts', undefined, undefined]) {
    file = next
    await k.turn(agent, 'go')
  }
  const told = logged(agent, 'user/message').map(({ message }) => textOf(message.content))
  expect(told.filter((text) => text.includes('"editor"')).map((text) => text.split('\n')[1])).toEqual([
    'a.ts',
    'b.ts',
    'What was said here before no longer applies.',
  ])
})

test.each([
  [{ 'AGENTS.md': 'Use tabs {{cwd}}' }, 'Use tabs {{cwd}}'],
  [{ 'CLAUDE.md': '\ufeff用中文回答\r\n第二行' }, '用中文回答\\n第二行'],
  [{ 'AGENTS.md': 'x'.repeat(200_000) }, '[Cut here.'],
])("the workspace's instructions reach the model (%#)", async (files, expected) => {
  const { raw } = await firstRequest(await startKernel({ files }))
  expect(raw).toContain(expected)
  expect(raw.length).toBeLessThan(50_000)
})

test('instructions that link out of the workspace are not read', async () => {
  const k = await startKernel()
  writeFileSync(join(k.cwd, '../outside.txt'), 'private words')
  symlinkSync('../outside.txt', join(k.cwd, 'AGENTS.md'))
  const { raw } = await firstRequest(k)
  expect(raw).not.toContain('private words')
  expect(raw).toContain('is outside the workspace')
})

test('the minimal preset has two tools and a fixed prompt, and nothing else can be called', async () => {
  const k = await startKernel({ files: { 'AGENTS.md': 'Use tabs' } })
  const { body } = await firstRequest(k, { preset: 'minimal' })
  expect(body.messages.map(({ role }) => role)).toEqual(['system', 'user'])
  expect(body.messages[0].content).toBe(k.ctx.presets.get('minimal').prompt)
  expect(body.tools).toHaveLength(2)

  const result = await k.call(k.ctx.agents.list()[0], 'read', { file_path: 'AGENTS.md' })
  expect(result.error.message).toContain('There is no tool "read"')
})

test('the first request of the standard preset leaves room under 12 KB', async () => {
  const { raw } = await firstRequest(await startKernel())
  expect(Buffer.byteLength(raw)).toBeLessThan(10_000)
})
