import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'

const files = {
  '.env': 'KEY=1',
  'a.txt': 'a',
  'sub/.env': 'KEY=2',
  'vault/.hidden/k': 'k',
  'app/(admin)/[id]/p.ts': '',
}

async function governed(policy?: string) {
  const k = await startKernel({ files, policy })
  const agent = await k.agent({ mode: 'full' })
  async function denial(tool: string, args: object) {
    const { meta, error } = await k.call(agent, tool, { ...args })
    return meta?.denied ? error?.message : undefined
  }
  async function passing(tool: string, key: string, values: string[], more = {}) {
    const passed = []
    for (const value of values) if (!(await denial(tool, { [key]: value, ...more }))) passed.push(value)
    return passed
  }
  return { k, denial, passing, running: (commands: string[]) => passing('bash', 'command', commands) }
}

test.each([
  ["'**/.env'", ['.env', 'sub/.env', 'sub/../.env', '../.env', 'alias']],
  ['.env', ['.env', 'sub/.env', 'alias']],
  ['./.env', ['.env', 'alias']],
  ['vault/', ['vault', 'vault/.hidden/k']],
  ['vault/**', ['vault', 'vault/.hidden/k']],
  ['vault\\*', ['vault/.hidden/k']],
  ['alias', ['alias', '.env']],
  ["'app/(admin)/[id]'", ['app/(admin)/[id]/p.ts']],
  ["'app/*/[id]/*.{ts,js}'", ['app/(admin)/[id]/p.ts']],
  ['~/.private', ['~/.private/key']],
])('the read rule %s covers %j', async (pattern, paths) => {
  const { k, passing } = await governed(`deny:\n  - read: ${pattern}`)
  symlinkSync('.env', join(k.cwd, 'alias'))
  expect(await passing('read', 'file_path', [...paths, 'a.txt'])).toEqual(['a.txt'])
})

test('a denial gives the rule and its reason, and never prompts', async () => {
  const k = await startKernel({ files, policy: 'deny: [{ read: .env, reason: Secrets stay here }]' })
  const asked = k.answer('allowed-once')
  const { error } = await k.call(await k.agent({ mode: 'ask' }), 'edit', {
    file_path: '.env',
    old_string: 'K',
    new_string: 'L',
  })
  expect(error?.message).toMatch(/denies reading .*\.env \(read: \.env\)\. Secrets stay here/)
  expect(asked).toEqual([])
})

// `ship` is not a program, so a command that did get through would do nothing.
test('a command rule holds however the command is dressed', async () => {
  const { running } = await governed('deny: [{ command: ship prod }, { command: wipe -rf * }]')
  const allowed = [
    'ship test',
    'ship test prod',
    'echo ship prod',
    'ship test -m "$(echo x)"',
    'wipe -r x',
    'timeout 5 echo $X',
    'command -v ship',
  ]
  const denied = [
    'ship prod now',
    'true && ./bin/ship prod',
    's\'hi\'p "prod"',
    'ship -C dir prod',
    'ship >log prod',
    'A=1 ship prod',
    'env -u B A=1 nice -n 5 ship prod',
    'timeout 5s ship prod',
    'echo $(ship prod)',
    'if true; then ship prod; fi',
    'bash -lc "true; ship prod"',
    'bash -c "ship $X"',
    'eval ship prod',
    'echo ship prod | sh',
    'echo prod | xargs ship',
    'find . -exec ship prod \\;',
    'X=prod; ship $X',
    'X=ship; $X prod',
    'ship {prod,}',
    'sh\\\nip prod',
    'wipe -f x -r',
    'wipe -vfr x',
  ]
  expect(await running([...denied, ...allowed])).toEqual(allowed)
})

test("path rules bind a command's redirections and plain arguments", async () => {
  const { running } = await governed("deny: [{ read: [.env, vault/.hidden] }, { write: '*.txt' }]")
  const allowed = ['cat a.txt', 'echo .env >> .gitignore', 'cp a.txt b.md', 'ls *']
  const denied = [
    'cat .env',
    'cat < sub/.env',
    'cat .e*',
    'cd vault && cat .hidden/k',
    'sort --files0-from=.env',
    'F=.env; cat $F',
    'sh -c "cat .env"',
    'echo > a.txt',
    'rm a.txt',
    'sed -i s/a/b/ a.txt',
    'cp a.txt sub',
    'echo | tee -a a.txt',
  ]
  expect(await running([...denied, ...allowed])).toEqual(allowed)
})

test('host rules cover subdomains, and tool rules take wildcards', async () => {
  const { k, denial, passing, running } = await governed("deny: [{ host: 'https://Blocked.test/' }, { tool: 'job_*' }]")
  k.ctx.tools.register({
    name: 'pretend',
    description: '',
    parameters: { type: 'object' },
    effects: ({ host }) => [{ kind: 'net', host }],
    execute: () => '',
  })
  expect(
    await passing('pretend', 'host', ['blocked.test', 'a.BLOCKED.test:8080', 'blocked.test.', 'unblocked.test']),
  ).toEqual(['unblocked.test'])
  expect(await running(['ship https://me@blocked.test/x', 'ship git@blocked.test:a/b'])).toEqual([])
  expect(await denial('job_kill', { job_id: 'x' })).toMatch(/the tool job_kill/)
})

test("with no policy and full access, Bridle's own files still cannot be written", async () => {
  const { k, passing, running } = await governed()
  symlinkSync(k.home, join(k.cwd, 'home'))
  mkdirSync(join(k.cwd, 'dotfiles'))
  writeFileSync(join(k.cwd, 'dotfiles/policy.yaml'), '')
  symlinkSync(join(k.cwd, 'dotfiles/policy.yaml'), join(k.home, 'policy.yaml'))
  const paths = [
    join(k.home, 'patch.yaml'),
    'home/plugins/x.js',
    '.bridle/settings.yaml',
    'sub/.bridle/x',
    'dotfiles/policy.yaml',
  ]
  expect(await passing('write', 'file_path', [...paths, '.bridled'], { content: '' })).toEqual(['.bridled'])
  expect(await running(['echo > $BRIDLE_HOME/patch.yaml', 'mkdir .bridle', 'cd home && touch x', 'ls home'])).toEqual([
    'ls home',
  ])
})

test.each([
  ['deny:\n  - read: a\n  - raed: b', /policy.yaml:3: deny.1.raed/],
  ['denny:\n  - read: a', /policy.yaml:1: denny/],
  ['deny:\n  - read: **/.env', /policy.yaml:2: .*needs quotes: '\*\*\/.env'/],
  ['# Mine\rdeny:\r  - read: a', /policy.yaml:1: .*carriage return/],
  ['deny:\n  - read:\u00a0a', /policy.yaml:2: .*no-break/],
  ['deny:\n  - read:', /policy.yaml:2: deny.0.read/],
  ['deny:\n  - reason: why', /policy.yaml:2: deny.0: A rule needs one of/],
  ['deny:\n  - read: “.env”', /policy.yaml:2: .*typographic/],
  ['deny:\n  - command: a | sh', /policy.yaml:2: .*one simple command/],
])('the invalid policy %j denies every call until it is fixed', async (policy, message) => {
  const { k, denial } = await governed(policy)
  expect(await denial('todo_write', { todos: [] })).toMatch(message)
  const findings = []
  await k.ctx.serial('doctor/check', (finding) => void findings.push(finding))
  expect(findings).toContainEqual({ topic: 'Policy', status: 'error', detail: expect.stringMatching(message) })

  writeFileSync(join(k.home, 'policy.yaml'), '\uFEFF# Nothing yet\r\ndeny:\r\n')
  expect(await denial('todo_write', { todos: [] })).toBeUndefined()
})
