import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'

const words = { heading: 'Please', before: '(before)', gone: '(gone)' }
const on = (line, code) => ({ id: code, path: 'a.txt', side: 'after', line, endLine: line, code, text: 'Look' })

test('a comment quotes nothing of a denied file, and no secret reaches the model', async () => {
  const files = {
    '.env': 'API_KEY=a-long-secret-word',
    'db.js': 'connect("another-hidden-word")',
    'private.txt': 'Salaries',
  }
  const k = await startKernel({
    profile: 'app',
    files: { ...files, 'sub/.env': 'DB_PASSWORD=another-hidden-word' },
    policy: 'deny: [{ read: private.txt }]',
  })
  const agent = await k.agent()
  const comments = Object.entries(files).map(([path, code]) => ({
    id: path,
    path,
    side: 'after',
    line: 1,
    endLine: 1,
    code,
    text: 'Look',
  }))
  k.model.script('Seen.')
  await k.client().call('comments.send', { sessionId: agent.id, comments, words })
  await agent.whenIdle()
  expect(k.model.requests[0].raw).toContain(String.raw`3. private.txt:1\nLook`)
  expect(k.model.requests[0].raw).toContain('API_KEY=')
  expect(k.model.requests[0].raw).not.toMatch(/secret-word|hidden-word/)
})

test('a comment names the place where its lines are now, or says that they have changed', async () => {
  const k = await startKernel({ profile: 'app', files: { 'a.txt': 'new\r\nnew\r\none\r\n2\r\n' } })
  const agent = await k.agent()
  k.model.script('Seen.')
  await k.client().call('comments.send', { sessionId: agent.id, comments: [on(1, 'one'), on(2, 'two')], words })
  await agent.whenIdle()
  expect(k.model.requests[0].body.messages.map(({ content }) => content)).toContain(
    'Please\n\n1. a.txt:3\n> one\nLook\n\n2. a.txt:2 (gone)\n> two\nLook',
  )
})

test('comments for a room reach its bots', async () => {
  const k = await startKernel({ profile: 'app', files: { 'a.txt': 'one' } })
  const client = k.client()
  const profile = {
    name: 'Ann',
    avatar: { icon: 'bot', color: 'blue' },
    role: '',
    cwd: k.cwd,
    mode: 'ask',
    grants: [],
    budget: {},
  }
  const bot = await client.call('bots.save', { profile })
  const plan = { name: 'Review', members: [bot.id], order: [], maxRounds: 2, budget: {} }
  const room = await client.call('rooms.save', { cwd: k.cwd, plan })
  k.model.otherwise(() => 'Seen.')
  await client.call('comments.send', { sessionId: room.id, comments: [on(1, 'one')], words })
  await expect.poll(() => k.model.requests[0]?.raw).toContain('1. a.txt:1')
})
