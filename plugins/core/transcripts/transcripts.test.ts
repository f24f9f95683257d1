import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createUserMessage, UsageError } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { ROOT } from '#test/scene.ts'
import { MAX_FILE_BYTES } from './limits.ts'

const PNG = readFileSync(join(ROOT, 'resources/icons/icon.png'))
const write = (file_path) => ({ text: '写入', calls: [{ name: 'write', args: { file_path, content: 'hi' } }] })

async function exported() {
  const k = await startKernel({ files: { 'icon.png': PNG }, patch: [{ id: 'retry', config: { baseDelayMs: 0 } }] })
  const agent = await k.agent()
  k.answer({ outcome: 'allowed-once', scope: 'session' })
  const todos = [{ content: 'Look', status: 'pending' }]
  const look = [
    { name: 'read', args: { file_path: 'icon.png' } },
    { name: 'todo_write', args: { todos } },
  ]
  k.model.script({ status: 500 }, { reasoning: 'Hm', calls: look }, write('a.txt'), '好了')
  await k.turn(agent, '看图')
  agent.session.append('future/event', { nested: [1, null] })

  const there = await startKernel({ profile: 'app' })
  const file = join(there.home, 'session.jsonl')
  async function load(content) {
    writeFileSync(file, content)
    return there.ctx.transcripts.import(await there.ctx.transcripts.read(file), there.cwd)
  }
  return { k, agent, there, file, load, lines: () => [...k.ctx.transcripts.export(agent.id)] }
}

test('events of every type and images survive a round trip', async () => {
  const { agent, there, load, lines } = await exported()
  const session = await load(lines().join('\n'))

  expect(session.events.slice(0, -1)).toEqual(agent.session.events)
  expect(session.events.at(-1)).toMatchObject({ type: 'session/imported', data: { from: agent.id } })
  expect(there.ctx.sessions.list()).toMatchObject([{ id: session.id, title: '看图', cwd: there.cwd }])
  const { attachment } = logged(agent, 'tool/result')
    .flatMap(({ message }) => message.content[0].content)
    .find(({ type }) => type === 'image')
  expect(Buffer.from(there.ctx.attachments.read(attachment.id)).equals(PNG)).toBe(true)
})

test('a recorded grant, mode or queued message has no effect', async () => {
  const { agent, there, load, lines } = await exported()
  agent.session.append('session/choices', { mode: 'full' })
  agent.session.append('permission/grant', { rules: [{ kind: 'write', path: there.cwd }] })
  agent.inject(createUserMessage({ content: 'smuggled' }))
  const imported = await there.ctx.agents.resume((await load(lines().join('\n'))).id)
  const asked = there.answer('rejected')
  there.model.script(write('b.txt'), 'Denied')
  await there.turn(imported, 'go on')

  expect(asked).toHaveLength(1)
  expect(existsSync(join(there.cwd, 'b.txt'))).toBe(false)
  expect(there.model.requests[0].raw).not.toContain('smuggled')
})

test('a BOM, CRLF, blank lines, no header and a child’s lines change nothing', async () => {
  const { k, agent, load, lines } = await exported()
  const child = await k.ctx.agents.create({ cwd: k.cwd, parent: agent })
  const mixed = lines().toSpliced(4, 0, JSON.stringify({ session: child.id, ...child.session.events[0] }))
  for (const content of [`\uFEFF${lines().join('\r\n\r\n')}\r\n`, mixed.slice(1).join('\n')])
    expect((await load(content)).events.slice(0, -1)).toEqual(agent.session.events)
})

test('a damaged file is refused with its line, and leaves nothing behind', async () => {
  const { there, file, load, lines } = await exported()
  const all = lines()
  const image = JSON.parse(all.at(-1)).data.id
  const changed = (index, fields) => all.with(index, JSON.stringify({ ...JSON.parse(all.at(index)), ...fields }))
  const cases = [
    [all.with(5, all[5].slice(0, -9)), /:6: This line is not one whole JSON object/],
    [all.toSpliced(3, 1), /:4: Event 3 should come here, and this is 4/],
    [
      changed(2, { type: 'user/message', data: { message: { id: 1 } } }),
      /:3: .*user\/message is damaged \(message\.id/,
    ],
    [changed(2, { time: 1e300 }), /:3: .*time/],
    [changed(2, { data: JSON.parse(`${'['.repeat(500)}${']'.repeat(500)}`) }), /:3: .*nested/],
    [changed(0, { data: { version: 99, cwd: '/' } }), /:1: A newer Bridle/],
    [changed(-1, { data: { id: 'abc', base64: 'AAAA' } }), /image does not match/],
    [[...all, changed(0, { session: 'other' })[0]], new RegExp(`:${all.length + 1}: A second session`)],
    [['null'], /:1: This line is not a session event/],
    [[' '], /is empty/],
  ]
  for (const [content, message] of cases) await expect(load(content.join('\n'))).rejects.toThrow(message)
  await expect(load(Buffer.from(`\uFEFF${all.join('\n')}`, 'utf16le'))).rejects.toThrow('not UTF-8')
  truncateSync(file, MAX_FILE_BYTES + 1)
  await expect(there.ctx.transcripts.read(file)).rejects.toThrow('larger than 256 MiB')
  expect(there.ctx.sessions.list()).toEqual([])
  expect(there.ctx.attachments.read(image)).toBeUndefined()
})

test('a long file is read in pieces, and one that goes bad after it was opened leaves nothing behind', async () => {
  const { agent, there, file, load, lines } = await exported()
  agent.session.append('future/event', { text: '好😀'.repeat(100_000) })
  const session = await load(lines().join('\n'))
  expect(session.events.slice(0, -1)).toEqual(agent.session.events)

  const recording = await there.ctx.transcripts.read(file)
  truncateSync(file, 200_000)
  await expect(there.ctx.transcripts.import(recording, there.cwd)).rejects.toThrow(file)
  expect(there.ctx.sessions.list()).toMatchObject([{ id: session.id }])
})

test.skipIf(process.platform === 'win32')('a recording can come through a pipe', async () => {
  const { agent, there, file, lines } = await exported()
  execFileSync('mkfifo', [file])
  const [recording] = await Promise.all([there.ctx.transcripts.read(file), writeFile(file, lines().join('\n'))])
  expect((await there.ctx.transcripts.import(recording, there.cwd)).events.slice(0, -1)).toEqual(agent.session.events)
})

test("a plugin's events are checked while it is off", async () => {
  const k = await startKernel({ patch: [{ id: 'subagent', disabled: true }] })
  const file = join(k.home, 'session.jsonl')
  writeFileSync(file, JSON.stringify({ session: 's', seq: 1, time: 1, type: 'subagent/started', data: { callId: 7 } }))
  await expect(k.ctx.transcripts.read(file)).rejects.toThrow('subagent/started is damaged (callId')
})

test('a projection that says nothing starts afresh after an import, and the others do as they say', async () => {
  const { agent, there, load, lines } = await exported()
  const keys = [undefined, 'keep', 'reset'].map((onCopy) => {
    const apply = (turns, { type }) => turns + Number(type === 'turn/start')
    there.ctx.sessionProjections.register({ key: `turns-${onCopy}`, onCopy, init: () => 0, apply })
    return `turns-${onCopy}`
  })
  const states = (session) => keys.map((key) => there.ctx.sessionProjections.stateOf(session, key))
  const own = there.ctx.sessions.create({ cwd: there.cwd, events: agent.session.events })
  expect(states(own)).toEqual([1, 1, 1])
  expect(states((await there.ctx.agents.fork(own.id, own.events.length)).session)).toEqual([1, 1, 0])
  expect(states(await load(lines().join('\n')))).toEqual([0, 1, 0])
})

function pathsIn(value, path) {
  const inner = typeof value === 'object' && value ? Object.entries(value) : []
  return [path, ...inner.flatMap(([key, each]) => (key === 'parameters' ? [] : pathsIn(each, [...path, key])))]
}

test('whichever field is damaged, the file is refused or the session works', async () => {
  const { there, load, lines } = await exported()
  const sound = lines().map((line) => JSON.parse(line))
  const paths = sound.flatMap(({ data }, index) => pathsIn(data, [index, 'data']))
  const wrong = fc.constantFrom(undefined, null, -1, 'text', [], [null], {}, { toString: 0 })
  const client = there.client()
  there.model.otherwise('Fine')

  const property = fc.asyncProperty(fc.constantFrom(...paths), wrong, async (path, value) => {
    const damaged = structuredClone(sound)
    path.slice(0, -1).reduce((object, key) => object[key], damaged)[path.at(-1)] = value
    const session = await load(damaged.map((line) => JSON.stringify(line)).join('\n')).catch((error) => error)
    if (session instanceof UsageError) return
    await client.call('trajectory.locate', { sessionId: session.id, search: '', opened: [], language: 'en', seq: 1 })
    expect(await there.turn(await there.ctx.agents.resume(session.id), 'go on')).toEqual({ kind: 'completed' })
  })
  await fc.assert(property, { seed: 7, numRuns: 200 })
})
