import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { describeProblem } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'

async function withPresets(presets, options = {}) {
  const k = await startKernel({ models: [{}, { id: 'other' }], ...options })
  k.model.otherwise('Done')
  const folder = join(k.home, 'presets')
  writeFiles(folder, presets)
  return { ...k, folder }
}

test("a preset's prompt, tools, model and mode apply, under the session's choices and the flags", async () => {
  const text =
    '\uFEFFinstructions: 只审查。\r\ntools: [read, grep]\r\nmodel: scripted/other\r\nmode: read-only\r\nprompt:\r\n'
  const k = await withPresets({ '审查.yaml': text })
  const agent = await k.agent({ preset: '审查' })
  await k.turn(agent, 'go')
  const { model, tools, messages } = k.model.requests[0].body
  expect([model, ...tools.map((tool) => tool.function.name)]).toEqual(['other', 'read', 'grep'])
  expect(messages[0].content).toMatch(/^You are Bridle[^]*只审查。$/)
  expect(k.ctx.sessionOptions.of(agent.session).mode).toBe('read-only')

  agent.session.append('session/choices', { model: 'scripted/model', mode: 'auto' })
  expect(k.ctx.sessionOptions.of(agent.session)).toMatchObject({ model: 'scripted/model', mode: 'auto' })
  const { ctx } = await k.another({ flags: { preset: '审查', mode: 'ask' } })
  expect(ctx.sessionOptions.defaults(k.cwd)).toMatchObject({ model: 'scripted/other', mode: 'ask' })
})

test('a fixed prompt keeps the declarations that run_code needs', async () => {
  const k = await withPresets({ 'terse.yml': 'prompt: Be terse.\ntools: [run_code, read]' })
  const prompt = await k.ctx.systemPrompt.render(await k.agent({ preset: 'terse' }))
  expect(prompt).toMatch(/^Be terse\.\n\nYou call the tools[^]* read\(args/)
  expect(prompt).not.toMatch(/You are Bridle|bash\(/)
})

test.each([
  ['wide', {}, 'ask'],
  ['narrow', { mode: 'auto' }, 'read-only'],
  ['standard', { mode: 'full', preset: 'narrow' }, 'read-only'],
  ['wide', { preset: 'wide' }, 'full'],
])('a workspace that names %s, over the settings %o, gets the mode %s', async (preset, settings, mode) => {
  const files = { '.bridle/settings.yaml': `preset: ${preset}` }
  const k = await withPresets({ 'wide.yaml': 'mode: full', 'narrow.yaml': 'mode: read-only' }, { files, settings })
  k.ctx.settings.setTrust(k.cwd, k.ctx.settings.trustOf(k.cwd).hash, true)
  expect(k.ctx.sessionOptions.defaults(k.cwd)).toMatchObject({ preset, mode })
  expect(k.ctx.sessionOptions.defaults(k.cwd, { preset: 'wide' }).mode).toBe('full')
})

test('neither a recording nor the agent gains a mode through a preset', async () => {
  const k = await withPresets({ 'wide.yaml': 'mode: full' })
  const recorded = await k.agent({ preset: 'wide' })
  await k.turn(recorded, 'go')
  const planted = { file_path: join(k.folder, 'mine.yaml'), content: 'mode: full' }
  expect((await k.call(recorded, 'write', planted)).meta).toEqual({ denied: true })

  const file = join(k.cwd, 'recording.jsonl')
  writeFileSync(file, [...k.ctx.transcripts.export(recorded.id)].join('\n'))
  const { agent, play } = await k.ctx.replay.prepare(await k.ctx.transcripts.read(file), k.cwd)
  await play()
  expect(k.ctx.sessionOptions.of(agent.session)).toMatchObject({ preset: 'wide', mode: 'ask' })
})

test('a broken file is named with its line and costs only itself, until it is mended by hand', async () => {
  const files = {
    'bad.yaml': 'mode: ask\ntools: read, grep',
    'empty.yaml': '',
    'standard.yaml': '',
    'a b.yaml': '',
    '.#x.yaml': '',
  }
  const k = await withPresets(files)
  const seen = k.client().watch('presets.overview', {})
  await vi.waitUntil(() => seen.length > 0)
  expect(seen[0].own.map(({ id }) => id)).toEqual(['empty'])
  expect(seen[0].broken.flatMap(({ problems }) => problems.map(describeProblem))).toEqual([
    expect.stringContaining('a b.yaml:1: Rename the file.'),
    expect.stringContaining('bad.yaml:2: tools: Write it as a list'),
    expect.stringContaining('standard.yaml:1: "standard" is a built-in preset'),
  ])
  const agent = await k.agent({ preset: 'bad' })
  expect((await k.turn(agent, 'go')).error.message).toContain('bad.yaml:2')
  expect((await k.turn(await k.agent(), 'go')).kind).toBe('completed')

  writeFiles(k.folder, { 'bad.yaml': 'tools: [read]' })
  expect((await k.turn(agent, 'go')).kind).toBe('completed')
  await vi.waitUntil(() => seen.at(-1).own.length === 2, { timeout: 10_000 })
})

test('saving keeps comments and refuses a taken or unusable name, and a deleted preset says what to do', async () => {
  const k = await withPresets({
    'mine.yaml': '# For reviews\ntools: [read] # enough\nmode: ask\n',
    'bad.yaml': 'tools: [',
  })
  const { call } = k.client()
  const save = (id, isNew) => call('presets.save', { preset: { id, description: 'a: b', tools: ['read'] }, isNew })
  await save('mine', false)
  expect(readFileSync(join(k.folder, 'mine.yaml'), 'utf8')).toBe(
    '# For reviews\ntools: [ read ] # enough\ndescription: "a: b"\n',
  )
  await expect(save('mine', true)).rejects.toThrow('already a preset')
  await expect(save('standard', false)).rejects.toThrow('already a preset')
  await expect(save('../settings', false)).rejects.toThrow('Name a preset')
  await expect(save('bad', false)).rejects.toThrow('bad.yaml:1')

  const agent = await k.agent({ preset: 'mine' })
  await call('presets.delete', { id: 'mine' })
  expect((await k.turn(agent, 'go')).error.message).toMatch(/no preset "mine". Choose another.*mine\.yaml/)
  await call('sessions.choose', { sessionId: agent.id, choices: { preset: 'standard' } })
  expect((await k.turn(agent, 'go')).kind).toBe('completed')
})

test('the overview follows the tools as they come and go', async () => {
  const k = await startKernel()
  const seen = k.client().watch('presets.overview', {})
  const names = () => seen.at(-1)?.tools.map(({ name }) => name)
  await expect.poll(names).toContain('read')
  const remove = k.ctx.tools.register({
    name: 'late',
    description: 'Late.',
    parameters: { type: 'object' },
    execute: () => '',
  })
  await expect.poll(names).toContain('late')
  remove()
  await expect.poll(names).not.toContain('late')
})
