import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'

async function looking(path, options = {}) {
  const kernel = await startKernel({ profile: 'app', files: { 'a.txt': 'a' }, ...options })
  const client = kernel.client()
  async function look(at) {
    client.watch('editor.focus', {
      cwd: kernel.cwd,
      path: at,
      unsaved: false,
      selection: { from: 1, to: 2, text: `in ${at}` },
    })
    await client.call('host.plugins', {})
  }
  await look(path)
  return { ...kernel, look, window: client }
}

test('the model hears of what was open when the message was sent, and that it no longer is', async () => {
  const { model, agent, turn, look, window } = await looking('first.ts')
  model.script(async () => (await look('second.ts'), calling('read', { file_path: 'a.txt' })), 'Done.', 'Again.')
  const session = await agent()
  await turn(session, 'Go')
  expect(model.requests[1].raw).toContain('in first.ts')
  expect(model.requests[1].raw).not.toContain('second.ts')

  window.close()
  await turn(session, 'More')
  expect(model.requests[2].raw).toContain('no longer applies')
})

test('a file that the policy hides is not passed on', async () => {
  const { model, agent, turn } = await looking('.env', { policy: "deny:\n  - { read: '**/.env' }\n" })
  model.script('Done.')
  await turn(await agent(), 'Go')
  expect(model.requests[0].raw).not.toContain('in .env')
})
