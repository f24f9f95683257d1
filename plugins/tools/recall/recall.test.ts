import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'

async function start(options) {
  const k = await startKernel(options)
  const elsewhere = join(k.cwd, '../other')
  mkdirSync(elsewhere)
  const recall = async (agent, where, query) => textOf((await k.call(agent, 'recall', { query, in: where })).content)
  return { ...k, recall, stranger: await k.ctx.agents.create({ cwd: elsewhere }) }
}

test('a note stays in its folder unless the user agrees to more, links to its source, and can be edited and deleted', async () => {
  const k = await start()
  const asked = k.answer('allowed-once')
  const first = await k.agent()
  k.model.script(
    calling('remember', { text: '部署用 make ship' }),
    calling('remember', { text: 'Prefers tabs', scope: 'user' }),
    'Noted.',
  )
  k.model.otherwise('Hello.')
  await k.turn(first, 'Remember both')
  expect(asked).toMatchObject([{ arguments: { text: 'Prefers tabs' } }])

  const { call, watch } = k.client()
  const lists = watch('notes.list', { cwd: k.cwd })
  const deploy = (await vi.waitUntil(() => lists.at(-1))).find(({ cwd }) => cwd)
  expect(first.session.events[deploy.source.seq - 1].data.message.content).toEqual([
    { type: 'text', text: 'Remember both' },
  ])
  expect(await k.recall(first, 'notes', '怎么部署')).toContain('make ship')
  expect(await k.recall(k.stranger, 'notes', '部署')).toContain('Nothing in notes')
  expect((await k.call(k.stranger, 'remember', { text: 'x', replaces: deploy.id })).isError).toBe(true)

  await k.turn(k.stranger, 'Hi')
  expect(k.model.requests.at(-1).raw).toContain('Prefers tabs')
  expect(k.model.requests.at(-1).raw).not.toContain('make ship')
  await call('notes.save', { id: deploy.id, text: 'Deploy by hand' })
  await expect
    .poll(() => lists.at(-1)[0])
    .toMatchObject({ ...deploy, text: 'Deploy by hand', time: expect.any(Number) })
  await call('notes.delete', { id: deploy.id })
  expect(await k.recall(first, 'notes', 'deploy')).toContain('Nothing in notes')
})

test('earlier sessions are searched in this folder alone', async () => {
  const k = await start()
  const [earlier, now] = [await k.agent(), await k.agent()]
  k.model.script('折扣要在税前计算。', '折扣 elsewhere', '折扣 right here')
  for (const agent of [earlier, k.stranger, now]) await k.turn(agent, 'Question')
  const found = await k.recall(now, 'sessions', '上次折扣是怎么定的')
  expect(found).toMatch(/^\d{4}-\d\d-\d\d, "Question", you: 折扣要在税前计算。$/)
})

test('documents are found by their words, and only what changed is read again', async () => {
  const files = {
    'a.md': '# 计划\n\n下周上线支付功能。',
    'b.csv': '项目,金额\n支付网关,1200\n',
    'secret.txt': '支付密码',
    'code.ts': '// 支付',
    'bad.pdf': 'not a pdf',
  }
  const k = await start({ files })
  const agent = await k.agent()
  const read = vi.spyOn(k.ctx.documents, 'read')
  const places = async (query) =>
    (await k.recall(agent, 'documents', query))
      .split('\n')
      .map((line) => line.split(/[,.] /)[0])
      .sort()
  expect(await places('支付')).toEqual(['[1 not searched in full', 'a.md', 'b.csv', 'secret.txt'])
  expect(await k.recall(agent, 'documents', '网关的金额是多少 "OR')).toMatch(/b\.csv, .*1200/)

  read.mockClear()
  writeFiles(k.cwd, { 'a.md': '退款功能推迟。' })
  for (const name of ['b.csv', 'bad.pdf']) rmSync(join(k.cwd, name))
  writeFiles(k.home, { 'policy.yaml': 'deny:\n  - { read: secret.txt }' })
  expect(await places('支付 退款')).toEqual(['a.md'])
  expect(read.mock.calls.map(([, file]) => file.displayPath)).toEqual(['a.md'])
  expect(await k.recall(k.stranger, 'documents', '退款')).toContain('No indexed document')
})
