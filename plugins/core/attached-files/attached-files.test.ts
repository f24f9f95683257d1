import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Document, Packer, Paragraph } from 'docx'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'

const SECRET = 'kq83-Zr7x-unguessable-0042'
const LOG = `${'INFO all is well\n'.repeat(30_000)}ERROR 磁盘已满\n`
const base64 = (content) => Buffer.from(content).toString('base64')
const file = (name, content) => ({ name, base64: base64(content) })
const folder = (name, files) => ({
  name,
  entries: Object.entries(files).map(([path, content]) => ({ path, base64: base64(content) })),
})

async function attach(files, options = {}) {
  const k = await startKernel({ profile: 'app', settings: { mode: 'read-only' }, ...options })
  k.model.otherwise('Seen')
  const agent = await k.agent()
  const submission = { sessionId: agent.id, id: 'm1', text: 'Look', files, delivery: 'followup' }
  await k.client().call('agent.send', submission)
  await agent.whenIdle()
  const paths = logged(agent, 'inbox/add')[0].message.content.flatMap(({ stored }) => stored?.path ?? [])
  return { k, agent, paths }
}

const output = async (k, agent, name, args) => textOf((await k.call(agent, name, args)).content)

test('a document, a large log and a folder are read unasked, and nothing lands in the workspace', async () => {
  const docx = await Packer.toBuffer(new Document({ sections: [{ children: [new Paragraph('季度目标')] }] }))
  const site = folder('site', { 'a.txt': 'top', '深/b c.txt': 'needle', empty: '' })
  const { k, agent, paths } = await attach([file('报告.docx', docx), file('app.log', LOG), site])
  const asked = k.answer({ outcome: 'rejected' })

  for (const path of paths) expect(k.model.requests[0].raw).toContain(path)
  expect(k.model.requests[0].raw).not.toContain('all is well')
  expect(await output(k, agent, 'read', { file_path: paths[0] })).toContain('季度目标')
  expect(await output(k, agent, 'grep', { pattern: 'ERROR', path: paths[1] })).toContain('磁盘已满')
  expect(await output(k, agent, 'grep', { pattern: 'needle', path: paths[2] })).toContain('深/b c.txt')
  expect(asked).toEqual([])
  expect(readdirSync(k.cwd)).toEqual([])

  await k.call(await k.agent(), 'read', { file_path: paths[1] })
  expect(asked).toMatchObject([{ cause: 'outside-workspace' }])
})

test.skipIf(process.env.BRIDLE_TEST_OVER_SSH)('a sandboxed command reads it, and cannot change it', async () => {
  const { k, agent, paths } = await attach([file('app.log', LOG)], { settings: { mode: 'auto' } })
  const asked = k.answer({ outcome: 'rejected' })
  await k.call(agent, 'bash', { command: `sed -i d '${paths[0]}'` })
  asked.length = 0
  expect(await output(k, agent, 'bash', { command: `tail -n 1 '${paths[0]}'` })).toContain('磁盘已满')
  expect(asked).toEqual([])
})

test('a fork reads it after a restart and after its origin is deleted, and the copy goes with the last session', async () => {
  const { k, agent, paths } = await attach([file('app.log', LOG)])
  const { sessionId } = await k.client().call('rewind.fork', { sessionId: agent.id, messageId: 'm1', text: 'Again' })
  await k.ctx.agents.get(sessionId).whenIdle()
  await k.ctx.sessions.delete(agent.id)
  expect(existsSync(paths[0])).toBe(true)
  await k.stop()
  // As after a restore: a backup has the database, and not the copies.
  rmSync(paths[0])

  const later = await k.another()
  const fork = await later.ctx.agents.resume(sessionId)
  await later.turn(fork, 'And now?')
  expect(await output(later, fork, 'grep', { pattern: 'ERROR', path: paths[0] })).toContain('磁盘已满')
  await later.ctx.sessions.delete(sessionId)
  await expect.poll(() => existsSync(join(paths[0], '..'))).toBe(false)
})

test('an export takes it to another home, where the model is told its new place', async () => {
  const { k, agent } = await attach([folder('site', { 'a/b.txt': 'needle' })])
  const other = await startKernel()
  other.model.otherwise('Seen')
  writeFileSync(join(other.home, 'export.jsonl'), [...k.ctx.transcripts.export(agent.id)].join('\n'))
  const recording = await other.ctx.transcripts.read(join(other.home, 'export.jsonl'))
  const imported = await other.ctx.agents.resume((await other.ctx.transcripts.import(recording, other.cwd)).id)
  await other.turn(imported, 'Go on')

  const [, path] = /is now at:\\n([^"\\]+)/.exec(other.model.requests[0].raw)
  expect(path).toContain(other.home)
  expect(await output(other, imported, 'read', { file_path: join(path, 'a/b.txt') })).toContain('needle')
})

test('the secrets of an attached .env reach neither the model, the copy nor an export', async () => {
  const env = `API_KEY=${SECRET}\nPORT=8080\n`
  const wide = Buffer.from(`\uFEFFDB_PASSWORD=wide-${SECRET.toUpperCase()}\n`, 'utf16le')
  const files = [file('notes.txt', `key ${SECRET}`), folder('app', { '.env': env }), file('prod.env', wide)]
  const { k, agent, paths } = await attach([...files, file('app.log', `${LOG}sent ${SECRET}\n`)])
  k.answer({ outcome: 'allowed-once', scope: 'once' })

  const shown = await output(k, agent, 'read', { file_path: join(paths[0], '.env') })
  expect(shown).toMatch(/API_KEY=\[secret:API_KEY\]\n.*PORT=8080/)
  expect(await output(k, agent, 'read', { file_path: paths[1] })).toContain('DB_PASSWORD=[secret:DB_PASSWORD]')
  const lines = [...k.ctx.transcripts.export(agent.id)]
  const stored = lines.map((line) => Buffer.from(JSON.parse(line).data.base64 ?? '', 'base64').toString()).join('')
  expect(stored).toContain('sent [secret:API_KEY]')
  expect(k.model.requests[0].raw + lines.join('') + stored).not.toMatch(new RegExp(SECRET, 'i'))
})

test('a name cannot lead out of the attachment’s own folder', async () => {
  const { paths } = await attach([file('../../x.bin', [0, 1]), file('..', [0, 2])])
  expect(paths.map((path) => readdirSync(join(path, '..')))).toEqual([['.._.._x.bin'], ['_']])
})

test('the model is told the path again after a summary', async () => {
  const { k, agent, paths } = await attach([file('app.log', LOG)])
  k.model.script('Words. '.repeat(3000), 'More')
  for (const text of ['Second', 'Third']) await k.turn(agent, text)
  expect(await k.ctx.commands.run(agent, '/compact')).toMatchObject({ kind: 'success' })
  await k.turn(agent, 'Go on')
  expect(k.model.requests.at(-1).raw).toContain(`is now at:\\n${paths[0]}`)
})
