import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { hasBubblewrap } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'
import { rulesOf } from './rules.ts'

const SETTINGS = `\uFEFF{\r
  // Shared with the team\r
  "permissions": { "allow": ["Bash"], "deny": ["Read(./.env)", "Read(./private/**)", "Bash(curl:*)", "Agent(Explore)",] }\r
}`

async function start(mode) {
  const files = {
    '.claude/settings.json': SETTINGS,
    '.env': 'NAME=hidden-word',
    'private/a.txt': 'hidden-word',
    'b.txt': 'word',
    '.cursorignore': 'b.txt',
  }
  const k = await startKernel({ files, settings: { mode } })
  const agent = await k.agent()
  return { k, agent, call: async (name, args, by = agent) => textOf((await k.call(by, name, args)).content) }
}

test('a project’s deny rules hold at once, in every mode, and in that project alone', async () => {
  const { k, call } = await start('full')
  expect(await call('read', { file_path: '.env' })).toMatch(/settings\.json denies reading/)
  expect(await call('bash', { command: 'true && curl localhost' })).toContain('denies running')
  expect(await call('grep', { pattern: 'word' })).not.toContain('hidden')
  expect(await call('write', { file_path: '.claude/settings.json', content: '{}' })).toContain(
    'may not change its own rules',
  )
  writeFiles(k.cwd, { '../other/.env': 'A=1' })
  const other = await k.ctx.agents.create({ cwd: (await k.ctx.workspaces.open(join(k.cwd, '../other'))).address })
  expect(await call('read', { file_path: '.env' }, other)).toContain('A=1')
  const items = (await k.ctx.setup.list(k.cwd)).filter(({ state }) => state === 'passed-over')
  expect(items.map(({ name }) => name)).toEqual(['Agent(Explore)', 'permissions.allow', '.cursorignore'])
})

test.skipIf(!hasBubblewrap())('a script can neither read what is denied nor take the rule away', async () => {
  const { k, call } = await start('auto')
  writeFiles(k.cwd, { 'try.sh': 'cat .env private/a.txt b.txt; echo {} > .claude/settings.json; mv .claude moved' })
  const output = await call('bash', { command: 'sh try.sh' })
  expect(output).toContain('word')
  expect(output).not.toMatch(/hidden-word|secret:NAME/)
  expect(readFileSync(join(k.cwd, '.claude/settings.json'), 'utf8')).toBe(SETTINGS)
})

test('a rule that the user adds holds from the next turn, even in a file that is broken further down', async () => {
  const { k, agent, call } = await start('auto')
  expect(await call('read', { file_path: 'b.txt' })).toContain('word')
  writeFiles(k.ctx.setup.homes.claude, { 'settings.json': '{"permissions": {"deny": ["Read(b.txt)"]}\n"model": ' })
  k.model.otherwise('OK')
  await k.turn(agent, 'Go')
  expect(await call('read', { file_path: 'b.txt' })).toContain('denies reading')
  expect(await k.ctx.setup.list(k.cwd)).toContainEqual(
    expect.objectContaining({ reason: 'It is not valid JSON from line 2 on.' }),
  )
})

test.skipIf(!hasBubblewrap()).each([
  ['auto', ['Bash(git push:*)', 'Edit(*.lock)']],
  ['full', []],
])('in %s, ask rules ask about %j, and deny nothing', async (mode, rules) => {
  const files = { '.claude/settings.json': '{"permissions": {"ask": ["Bash(git push:*)", "Edit(*.lock)"]}}' }
  const k = await startKernel({ files, settings: { mode } })
  const [agent, asked] = [await k.agent(), k.answer('allowed-once')]
  await k.call(agent, 'bash', { command: 'git status' })
  await k.call(agent, 'bash', { command: 'true && git push -h' })
  await k.call(agent, 'write', { file_path: 'a.lock', content: 'a' })
  expect(asked.map(({ reason }) => reason.split('asks first: ')[1])).toEqual(rules)
  expect(readFileSync(join(k.cwd, 'a.lock'), 'utf8')).toBe('a')
})

test.each([
  ['Edit(/src/**)', ['write /p/src/**', 'write /src/**']],
  ['Write(//etc/**)', ['write /etc/**']],
  ['Read(*.pem)', ['read *.pem', 'write *.pem']],
  ['Edit(~/.zshrc)', ['write ~/.zshrc']],
  ['Bash(git push *)', ['command git push *']],
  ['Bash(*)', ['tool bash']],
  ['WebFetch(domain:example.com)', ['host example.com']],
  ['mcp__db', ['tool mcp__db', 'tool mcp__db__*']],
])('%s is %j', (written, rules) => {
  expect(rulesOf(written, '/p').map(({ kind, pattern }) => `${kind} ${pattern}`)).toEqual(rules)
})
