import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'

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
  const words = await k.client().call('comments.word', { sessionId: agent.id, comments, before: '' })
  expect(words).toContain('3. private.txt:1\nLook')
  k.model.script('Seen.')
  await k.turn(agent, words)
  expect(k.model.requests[0].raw).toContain('API_KEY=')
  expect(k.model.requests[0].raw).not.toMatch(/secret-word|hidden-word/)
})
