import { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { hasBubblewrap } from '../../../e2e/launch/machine.ts'

async function marked(mode, options = {}) {
  const k = await startKernel({ files: { '资料/notes/a.txt': 'original', 'b.txt': 'original' }, ...options })
  symlinkSync('资料/notes', join(k.cwd, 'link'))
  k.answer('allowed-once')
  const agent = await k.agent({ mode, readOnly: ['资料/notes', 'b.txt'] })
  const run = async (name, args, by = agent) => textOf((await k.call(by, name, args)).content)
  const contents = () => ['资料/notes/a.txt', 'b.txt'].map((path) => readFileSync(join(k.cwd, path), 'utf8'))
  return { k, agent, run, contents }
}

test('tools cannot change what is marked, by any path, until the mark is lifted, and other sessions can', async () => {
  const { k, agent, run, contents } = await marked('full')
  for (const file_path of ['b.txt', '资料/notes/new.txt', 'link/a.txt'])
    expect(await run('write', { file_path, content: 'x' })).toContain('read-only for this session')
  expect(await run('read', { file_path: 'b.txt' })).toContain('original')
  expect(await run('write', { file_path: '资料/report.txt', content: 'x' })).not.toContain('Denied')
  expect(
    await run('write', { file_path: '资料/notes/other.txt', content: 'x' }, await k.agent({ mode: 'full' })),
  ).not.toContain('Denied')
  expect(contents()).toEqual(['original', 'original'])

  k.model.script('Noted.')
  await k.turn(agent, 'Go')
  expect(k.model.requests[0].raw).toContain('The user marked these read-only')
  agent.session.append('session/choices', { readOnly: [] })
  await run('write', { file_path: 'b.txt', content: 'changed' })
  expect(contents()).toEqual(['original', 'changed'])
})

test.skipIf(!hasBubblewrap()).each(['auto', 'full'])('in mode %s, commands cannot either', async (mode) => {
  const { run, contents } = await marked(mode)
  const command = 'echo x > link/a.txt; echo x >> b.txt; rm -rf b.txt 资料; mv 资料 moved; echo made > c.txt; cat c.txt'
  expect(await run('bash', { command })).toContain('made')
  expect(contents()).toEqual(['original', 'original'])
})

test('without a sandbox, commands are refused while something is marked', async () => {
  const { run, contents } = await marked('full', { patch: [{ id: 'sandbox', disabled: true }] })
  expect(await run('bash', { command: 'echo x > b.txt' })).toContain('without a sandbox')
  expect(contents()).toEqual(['original', 'original'])
})
