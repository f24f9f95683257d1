import { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'
import { headOf, importsIn } from './rule-files.ts'

const FILES = {
  '.git/HEAD': 'ref: refs/heads/main',
  'AGENTS.md': 'MARK-top, and @shared/notes.md',
  'shared/notes.md': 'MARK-outside',
  'app/AGENTS.md': '\uFEFFMARK-agents\r\n',
  'app/CLAUDE.md': '@AGENTS.md\nMARK-claude：见 @docs/风格.md。 `@docs/code.md` @.env @docs/gone.md me@docs/code.md',
  'app/CLAUDE.local.md': 'MARK-local',
  'app/.env': 'MARK-secret',
  'app/docs/风格.md': 'MARK-style @../CLAUDE.md',
  'app/docs/code.md': 'MARK-code',
  'app/.claude/rules/all.md': 'MARK-rule',
  'app/.claude/rules/api/ts.md': '---\npaths:\n  - "src/**/*.{ts,tsx}"\n---\nMARK-ts',
  'app/.cursor/rules/always.mdc': '---\ndescription:\nglobs:\nalwaysApply: true\n---\nMARK-always',
  'app/.cursor/rules/py.mdc': '---\nglobs: *.py, tests/*\nalwaysApply: false\n---\nMARK-py',
  'app/.cursor/rules/asked.mdc': '---\ndescription: Releasing\n---\nMARK-asked',
  'app/.cursor/rules/manual.mdc': 'MARK-manual',
  'app/src/AGENTS.md': 'MARK-src',
  'app/src/deep/a.ts': 'a',
  'app/node_modules/x/AGENTS.md': 'MARK-package',
  'app/node_modules/x/a.js': 'a',
}
const marksIn = ({ raw }) => raw.match(/(?<=MARK-)[a-z]+/g)

async function start() {
  const k = await startKernel({ files: FILES })
  k.model.otherwise('OK')
  const { address } = await k.ctx.workspaces.open(join(k.cwd, 'app'))
  return { k, address, agent: await k.ctx.agents.create({ cwd: address }) }
}

test('instructions come from the root down, and a subfolder’s are appended once the agent works there', async () => {
  const { k, agent } = await start()
  writeFiles(k.home, { 'AGENTS.md': 'MARK-own' })
  const read = (file_path) => calling('read', { file_path })
  k.model.script(read('node_modules/x/a.js'), read('src/deep/a.ts'), read('src/deep/a.ts'), 'Done')
  await k.turn(agent, 'Go')
  await k.turn(agent, 'Again')
  const first = ['own', 'top', 'agents', 'claude', 'style', 'local', 'rule', 'always']
  const { requests } = k.model
  expect(requests.map(marksIn)).toEqual([first, first, ...Array.from({ length: 3 }, () => [...first, 'ts', 'src'])])
  expect(requests[0].raw).toContain('Read .cursor/rules/asked.mdc when this applies: Releasing')
  for (const [index, { body }] of requests.slice(1).entries()) {
    const earlier = requests[index].body.messages
    expect(body.messages.slice(0, earlier.length)).toEqual(earlier)
  }
})

test('each file is listed with what became of it, and what lies outside waits for trust', async () => {
  const { k, agent, address } = await start()
  writeFiles(k.cwd, { '../private.md': 'MARK-private' })
  symlinkSync(join(k.cwd, '../private.md'), join(k.cwd, 'CLAUDE.md'))
  const items = (await k.ctx.setup.list(address)).filter(({ kind }) => kind === 'instructions')
  expect(Object.fromEntries(items.map(({ name, state }) => [name, state]))).toMatchObject({
    '../AGENTS.md': 'in-force',
    '../CLAUDE.md': 'needs-trust',
    '../shared/notes.md': 'needs-trust',
    '.env': 'passed-over',
    'docs/gone.md': 'passed-over',
    '.cursor/rules/manual.mdc': 'passed-over',
    '.cursor/rules/py.mdc': 'on-demand',
    'src/AGENTS.md': 'on-demand',
  })
  const { trust } = items.find(({ name }) => name === '../shared/notes.md')
  await expect(
    k.client().call('setup.trust', { ...trust, text: 'other', cwd: address, trusted: true }),
  ).rejects.toThrow('changed')
  await k.client().call('setup.trust', { ...trust, cwd: address, trusted: true })
  await k.turn(agent, 'Go')
  expect(marksIn(k.model.requests[0])).toContain('outside')
  expect(marksIn(k.model.requests[0])).not.toContain('private')
})

test('another tool’s instructions are offered, and brought over as an import', async () => {
  const { k, agent } = await start()
  const { claude } = k.ctx.setup.homes
  writeFiles(claude, { 'CLAUDE.md': 'MARK-personal @more.md', 'more.md': 'MARK-more' })
  writeFiles(k.home, { 'AGENTS.md': 'MARK-own' })
  const offered = async () => (await k.ctx.setup.list()).filter(({ state }) => state === 'offered')
  const [{ file }] = await offered()
  await k.client().call('instructions.bring', { file })
  expect(readFileSync(join(k.home, 'AGENTS.md'), 'utf8')).toBe('MARK-own\n\n@~/.claude/CLAUDE.md\n')
  expect(await offered()).toEqual([])
  await k.turn(agent, 'Go')
  expect(marksIn(k.model.requests[0]).slice(0, 3)).toEqual(['own', 'personal', 'more'])
})

test.each([
  ['globs: *.ts,src/**/*.{a,b}', ['*.ts', 'src/**/*.{a,b}']],
  ['globs: ["a/**", \'b\']', ['a/**', 'b']],
  ['globs: "a, b"', ['a', 'b']],
  ['paths:\n- a # why\n- "b"\nother: 1', ['a', 'b']],
  ['globs:\nalwaysApply: false', []],
  ['globs: []', []],
])('the globs of %j are %j', (head, globs) => {
  expect(headOf(`---\n${head}\n---\nText`)).toMatchObject({ globs, body: 'Text' })
})

test('what stands in code, in a comment or in an address is no import', () => {
  expect(importsIn('See @a.md, (@b/c.md) @my\\ file.md\n```\n@no.md\n```\n<!-- @no.md --> a@b.md x.com/@y')).toEqual([
    'a.md',
    'b/c.md',
    'my file.md',
  ])
})
