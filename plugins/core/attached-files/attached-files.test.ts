import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { deflateRawSync, gunzipSync } from 'node:zlib'

import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { unpack } from '#sdk/shared/folder-archive'
import { runCli } from '#test/cli.ts'
import { docxOf } from '#test/documents.ts'
import { logged, startKernel } from '#test/kernel.ts'
import { hasBubblewrap } from '#test/sandbox.ts'
import { calling } from '#test/script.ts'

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
  return send(k, await k.agent(), files)
}

async function send(k, agent, files, id = 'm1') {
  const submission = { sessionId: agent.id, id, text: 'Look', files, delivery: 'followup' }
  await k.client().call('agent.send', submission)
  await agent.whenIdle()
  const paths = logged(agent, 'inbox/add')
    .at(-1)
    .message.content.flatMap(({ stored }) => stored?.path ?? [])
  return { k, agent, paths }
}

const output = async (k, agent, name, args) => textOf((await k.call(agent, name, args)).content)

test('a document, a large log and a folder are read unasked, and nothing lands in the workspace', async () => {
  const docx = docxOf(['季度目标'])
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

test.skipIf(!hasBubblewrap())('a sandboxed command reads it, and cannot change it', async () => {
  const k = await startKernel({ profile: 'app', settings: { mode: 'auto' } })
  k.model.otherwise('Seen')
  // Only this machine has a sandbox.
  const { agent, paths } = await send(k, await k.ctx.agents.create({ cwd: k.cwd }), [file('app.log', LOG)])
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

test('the secrets of an attached .env reach neither the model nor an export', async () => {
  const env = `API_KEY=${SECRET}\nPORT=8080\n`
  const wide = Buffer.from(`\uFEFFDB_PASSWORD=wide-${SECRET.toUpperCase()}\n`, 'utf16le')
  const files = [file('notes.txt', `key ${SECRET}`), folder('app', { '.env': env }), file('prod.env', wide)]
  const { k, agent, paths } = await attach([...files, file('app.log', `${LOG}sent ${SECRET}\n`)])
  k.answer({ outcome: 'allowed-once', scope: 'once' })

  const shown = await output(k, agent, 'read', { file_path: join(paths[1], '.env') })
  expect(shown).toMatch(/API_KEY=\[secret:API_KEY\]\n.*PORT=8080/)
  expect(await output(k, agent, 'read', { file_path: paths[2] })).toContain('DB_PASSWORD=[secret:DB_PASSWORD]')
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

const GBK = Buffer.concat([Buffer.from('23c1acbdd3cafdbeddbfe2b5c4c5e4d6c3cec4bcfe0a', 'hex'), Buffer.from(SECRET)])
const shopFiles = (secret = SECRET) => ({
  '.env': `DB_PASSWORD=${secret}\n`,
  'db.py': `connect("${secret}")\n`,
  'readme.md': 'A shop',
})

test('a command copies the user’s exact bytes into the workspace', async () => {
  const files = { ...shopFiles(), 'gbk.txt': GBK }
  const small = file('small.py', files['db.py'])
  const { k, agent, paths } = await attach([folder('shop', files), small], { settings: { mode: 'full' } })
  const command = `cp -r '${paths[0]}' '${paths[1]}' . && cat shop/db.py`
  expect(await output(k, agent, 'bash', { command })).toContain('connect("[secret:DB_PASSWORD]")')
  for (const [name, content] of Object.entries(files))
    expect(readFileSync(join(k.cwd, 'shop', name))).toEqual(Buffer.from(content))
  expect(readFileSync(join(k.cwd, 'small.py'), 'utf8')).toBe(files['db.py'])
  expect(k.model.requests[0].raw).toContain(JSON.stringify('connect("[secret:DB_PASSWORD]")').slice(1, -1))
  expect(statSync(join(paths[0], '../..')).mode & 0o77).toBe(0)
})

test('no backup has the copy, nor a secret file that was copied in, which undo still brings back', async () => {
  const files = { '.env': `DB_PASSWORD=${SECRET}\n`, 'readme.md': 'A shop' }
  const { k, agent, paths } = await attach([folder('shop', files)], { settings: { mode: 'full' } })
  k.model.script(
    calling('bash', { command: `cp -r '${paths[0]}' .` }),
    'Copied',
    calling('bash', { command: 'rm -r shop' }),
  )
  for (const text of ['Copy it', 'Remove it']) await k.turn(agent, text)
  const archive = gunzipSync(readFileSync((await k.ctx.host.backUp(join(k.home, '../b.tar.gz'))).file))
  expect(archive.includes('DB_PASSWORD=[secret:DB_PASSWORD]')).toBe(true)
  expect(archive.includes(SECRET)).toBe(false)
  expect(Object.values(files).map((text) => archive.includes(deflateRawSync(text, { level: 1 })))).toEqual([
    false,
    true,
  ])
  await runCli(k, ['sessions', 'undo', agent.id])
  expect(readFileSync(join(k.cwd, 'shop/.env'), 'utf8')).toBe(files['.env'])
})

test.for(['itself', 'fork', 'subagent', 'stranger', 'upload'])(
  'after a restart, a copy’s secret is hidden though the file that named it is gone: %s',
  async (reader) => {
    const k = await startKernel({
      profile: 'app',
      settings: { mode: 'full' },
      files: { '.env': `DB_PASSWORD=${SECRET}` },
    })
    k.model.otherwise('Seen')
    const { agent, paths } = await send(k, await k.agent(), [folder('shop', { 'db.py': shopFiles()['db.py'] })])
    await k.stop()
    rmSync(join(k.cwd, '.env'))

    const later = await k.another({ profile: 'app' })
    let next = reader === 'stranger' ? await later.agent() : await later.ctx.agents.resume(agent.id)
    if (reader === 'fork') next = await later.ctx.agents.fork(agent.id, next.session.length)
    const read = calling('read', { file_path: join(paths[0], 'db.py') })
    const task = calling('subagent', { description: 'Read', prompt: 'Read it' })
    if (reader === 'upload') await send(later, next, [file('again.py', shopFiles()['db.py'])], 'm2')
    else {
      k.model.script(...(reader === 'subagent' ? [task, read] : [read]))
      await later.turn(next, 'Read it')
    }
    const sent = k.model.requests.map(({ raw }) => raw).join('')
    expect(sent).toContain('connect(\\"[secret:DB_PASSWORD]')
    expect(sent).not.toContain(SECRET)
  },
)

test('attachments that differ only in a secret have a copy each, which goes with its session', async () => {
  const { k, agent, paths } = await attach([folder('shop', shopFiles())])
  await k.stop()
  const later = await k.another({ profile: 'app' })
  const other = await send(later, await later.agent(), [folder('shop', shopFiles('other-Pw9-of-the-same-shop'))])
  expect(readFileSync(join(paths[0], 'db.py'), 'utf8')).toContain(SECRET)
  expect(readFileSync(join(other.paths[0], 'db.py'), 'utf8')).toContain('other-Pw9')

  const copies = join(paths[0], '../..')
  await later.ctx.sessions.delete(agent.id)
  await expect.poll(() => existsSync(paths[0])).toBe(false)
  expect(existsSync(other.paths[0])).toBe(true)
  await later.ctx.sessions.delete(other.agent.id)
  await expect.poll(() => readdirSync(copies)).toEqual([])
})

test.for(['restore', 'import'])('after a %s, the model is told once which files have placeholders', async (how) => {
  const { k, agent, paths } = await attach([folder('shop', shopFiles())])
  let next = agent
  if (how === 'restore') rmSync(join(paths[0], '../..'), { recursive: true })
  else {
    writeFileSync(join(k.home, 'export.jsonl'), [...k.ctx.transcripts.export(agent.id)].join('\n'))
    const recording = await k.ctx.transcripts.read(join(k.home, 'export.jsonl'))
    next = await k.ctx.agents.resume((await k.ctx.transcripts.import(recording, agent.workspace.address)).id)
  }
  for (const text of ['Go on', 'And on']) await k.turn(next, text)

  const told = [...k.model.requests.at(-1).raw.matchAll(/is now at ([^"\\]+?), .*?real values\.(.*?)"/g)]
  expect(told).toHaveLength(1)
  const [[, path, list]] = told
  expect(list).toMatch(/^\\n\.env\\ndb\.py/)
  expect(list).not.toContain('readme.md')
  expect(await output(k, next, 'read', { file_path: join(path, 'db.py') })).toContain('[secret:DB_PASSWORD]')
})

test('texts are in the message while they take a small share of the window, and the rest go as paths', async () => {
  const lines = (word, count) => `${word} request served\n`.repeat(count)
  const files = [file('big.log', lines('BIG', 11_000)), ...['ONE', 'TWO'].map((word) => file(word, lines(word, 900)))]
  const { k, agent, paths } = await attach(files, { models: [{ contextWindow: 32_000 }] })
  expect(logged(agent, 'turn/end')).toMatchObject([{ reason: { kind: 'completed' } }])
  expect(paths).toEqual([expect.stringMatching(/big\.log$/), expect.stringMatching(/TWO$/)])
  expect(k.model.requests[0].raw).toContain('ONE request served')
  expect((await attach(files, { models: [{ contextWindow: 1_000_000 }] })).paths).toEqual([])
})

test('an agent that cannot read files gets a text in the message, whatever its share', async () => {
  const k = await startKernel({ profile: 'app', models: [{ contextWindow: 32_000 }] })
  mkdirSync(join(k.home, 'presets'), { recursive: true })
  writeFileSync(join(k.home, 'presets/talk.yaml'), 'description: Talks\ntools: []\n')
  k.model.otherwise('Seen')
  const { paths } = await send(k, await k.agent({ preset: 'talk' }), [file('a.log', 'all is well\n'.repeat(4000))])
  expect(paths).toEqual([])
  expect(k.model.requests[0].raw).toContain('all is well')
})

test('the user gets an attachment back as it was, and is told once only placeholders are left', async () => {
  const code = `connect("${SECRET}")`
  const { k, agent, paths } = await attach([folder('app', { '.env': `DB_PASSWORD=${SECRET}\n`, 'src/db.py': code })])
  async function read() {
    const got = await k.client().call('attachedFiles.read', { sessionId: agent.id, path: paths[0] })
    const { bytes } = unpack(Buffer.from(got.base64, 'base64')).find(({ path }) => path === 'src/db.py')
    return [Buffer.from(bytes).toString(), got.hasPlaceholders]
  }
  expect(await read()).toEqual([code, false])
  rmSync(paths[0], { recursive: true })
  expect(await read()).toEqual(['connect("[secret:DB_PASSWORD]")', true])
})
