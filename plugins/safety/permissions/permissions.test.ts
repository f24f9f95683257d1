import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'

/** On a machine with no sandbox. `outcome` is 'allow', 'deny' or the cause of the question, which the user then turns down. */
async function session(mode: string) {
  const k = await startKernel({ files: { 'a.txt': 'a', 'sub/b.txt': 'b' }, patch: [{ id: 'sandbox', disabled: true }] })
  writeFileSync(join(dirname(k.cwd), 'outside.txt'), 'x')
  const agent = await k.agent({ mode })
  let scope: string | undefined
  const asked = k.answer(() => (scope ? { outcome: 'allowed-once', scope } : 'rejected'))

  async function outcome(tool: string, args: object, who = agent) {
    const before = asked.length
    const { meta } = await k.call(who, tool, { ...args })
    return asked[before]?.cause ?? (meta?.denied ? 'deny' : 'allow')
  }

  async function allow(lasting: string, tool: string, args: object) {
    scope = lasting
    await outcome(tool, args)
    scope = undefined
  }

  return { k, agent, asked, outcome, allow, run: (command: string) => outcome('bash', { command }) }
}

const writing = (file_path: string) => ({ file_path, content: 'x' })

test.each([
  ['read-only', ['allow', 'outside-workspace', 'deny', 'deny', 'deny', 'no-sandbox', 'unknown-effects']],
  [
    'ask',
    ['allow', 'outside-workspace', 'edit', 'protected-file', 'outside-workspace', 'no-sandbox', 'unknown-effects'],
  ],
  [
    'auto',
    ['allow', 'outside-workspace', 'allow', 'protected-file', 'outside-workspace', 'no-sandbox', 'unknown-effects'],
  ],
  ['full', ['allow', 'allow', 'allow', 'allow', 'allow', 'allow', 'allow']],
])('the %s mode follows its row of the table', async (mode, expected) => {
  const { k, outcome, run } = await session(mode)
  k.ctx.tools.register({ name: 'mystery', description: '', parameters: { type: 'object' }, execute: () => '' })
  expect([
    await outcome('read', { file_path: 'a.txt' }),
    await outcome('read', { file_path: '../outside.txt' }),
    await outcome('write', writing('new.txt')),
    await outcome('write', writing('.git/hooks/pre-commit')),
    await outcome('write', writing('../new.txt')),
    await run('true'),
    await outcome('mystery', {}),
  ]).toEqual(expected)
})

test('a link that leaves the workspace is judged and shown by its real path', async () => {
  const { k, asked, outcome } = await session('auto')
  symlinkSync(dirname(k.cwd), join(k.cwd, 'up'))
  expect(await outcome('write', writing('up/new/c.txt'))).toBe('outside-workspace')
  expect(asked[0].effects).toEqual([
    { kind: 'write', path: join(dirname(k.cwd), 'new/c.txt'), requested: join(k.cwd, 'up/new/c.txt'), inside: false },
  ])
})

test('suggested rules are narrow', async () => {
  const { asked, run } = await session('ask')
  const suggestions = {
    'npm test -- --watch': ['npm test …'],
    'npm run build --if-present': ['npm run build …'],
    'cd sub && git status -s | head -3': ['git status …', 'head -3'],
    'git push origin main': ['git push origin main'],
    'python3 script.py': ['python3 script.py'],
    'rm -rf build': ['rm -rf build'],
    'rm $(cat list)': [],
    'A=1 npm test': [],
    'python3 - <<EOF\nprint(1)\nEOF': [],
    'echo true | sh': [],
    'ls | xargs wc': [],
  }
  for (const command of Object.keys(suggestions)) await run(command)
  const worded = asked.map(({ rules }) => rules.map(({ words, exact }) => words.join(' ') + (exact ? '' : ' …')))
  expect(worded).toEqual(Object.values(suggestions))
})

test('a command goes unasked only if every part of it is allowed', async () => {
  const { k, allow, outcome, run } = await session('ask')
  await allow('session', 'bash', { command: 'echo a; ls; touch t' })
  const expected = {
    'echo b && ls -l | echo $(ls) 2>&1 >/dev/null': 'allow',
    [`cd ${k.cwd}/sub && ls`]: 'allow',
    'touch t': 'allow',
    'touch t u': 'no-sandbox',
    'echo b && touch x': 'no-sandbox',
    'echo b\ntouch x': 'no-sandbox',
    'echo "$(touch x)"': 'no-sandbox',
    'ls <(touch x)': 'no-sandbox',
    './ls': 'no-sandbox',
    'env ls': 'no-sandbox',
    'echo b > x': 'edit',
    'cd sub && echo b > ../.git/config': 'protected-file',
    'echo b > ../x': 'outside-workspace',
    'cd .. && ls': 'outside-workspace',
    'cd $X && ls': 'unparsed-command',
    'PATH=. ls': 'unparsed-command',
    'echo "a': 'unparsed-command',
  }
  const actual: Record<string, string> = {}
  for (const command of Object.keys(expected)) actual[command] = await run(command)
  expect(actual).toEqual(expected)
  expect(await outcome('bash', { command: 'ls', workdir: '..' })).toBe('outside-workspace')
})

test('leave to edit covers the workspace but not .git, and nothing in read-only mode', async () => {
  const { agent, allow, outcome, run } = await session('ask')
  await allow('workspace', 'write', writing('one.txt'))
  await allow('workspace', 'bash', { command: 'echo a; touch t' })
  expect(await outcome('write', writing('sub/two.txt'))).toBe('allow')
  expect(await outcome('write', writing('.git/config'))).toBe('protected-file')

  agent.session.append('session/choices', { mode: 'read-only' })
  expect([await outcome('write', writing('three.txt')), await run('echo a > x'), await run('touch t')]).toEqual([
    'deny',
    'deny',
    'deny',
  ])
})

test('rules keep to their scope, survive a restart, and can be listed and removed', async () => {
  const { k, agent, allow, outcome } = await session('ask')
  await allow('session', 'bash', { command: 'pwd' })
  await allow('workspace', 'bash', { command: 'ls' })
  const sibling = await k.agent()
  const stranger = await k.ctx.agents.create({ cwd: join(k.cwd, 'sub') })
  expect(await outcome('bash', { command: 'pwd' }, sibling)).toBe('no-sandbox')
  expect(await outcome('bash', { command: 'ls' }, sibling)).toBe('allow')
  expect(await outcome('bash', { command: 'ls' }, stranger)).toBe('no-sandbox')

  await k.stop()
  const next = await k.another()
  const resumed = await next.ctx.agents.resume(agent.id)
  const asked = next.answer('rejected')
  expect((await next.call(resumed, 'bash', { command: 'pwd; ls' })).isError).toBe(false)

  const client = next.client()
  const feed = client.watch('permissions.rules', { sessionId: agent.id })
  await expect.poll(() => feed.at(-1)).toMatchObject([{ scope: 'session' }, { scope: 'workspace', owner: k.cwd }])
  for (const { scope, owner, key } of feed.at(-1)) await client.call('permissions.revoke', { scope, owner, key })
  await expect.poll(() => feed.at(-1)).toEqual([])
  await next.call(resumed, 'bash', { command: 'pwd; ls' })
  expect(asked[0].rules).toHaveLength(2)
})

test('leave to edit that is saved for all folders means the open one, and opens no other', async () => {
  const k = await startKernel()
  const other = join(dirname(k.cwd), 'other')
  mkdirSync(other)
  const asked = k.answer(() => (asked.length === 1 ? { outcome: 'allowed-once', scope: 'everywhere' } : 'rejected'))
  await k.call(await k.agent(), 'write', { file_path: 'a', content: '' })
  const there = await k.ctx.agents.create({ cwd: other })
  const fails = async (file_path) => (await k.call(there, 'write', { file_path, content: '' })).isError
  expect([await fails('b'), await fails(join(k.cwd, 'b')), await fails('.git/config')]).toEqual([false, true, true])
})
