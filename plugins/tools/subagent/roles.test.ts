import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'
import { cast, delegation } from '#test/subagents.ts'

const REVIEWER =
  '\uFEFF---\r\nname: reviewer\r\ndescription: Reviews: a change\r\ntools: Read, Grep, Bash(git diff *)\r\nmodel: opus\r\n---\r\nOnly report bugs.'
const further = (role, prompt, more) => ({ calls: [delegation(role, { to: role, prompt, ...more })] })

test('a project’s subagent is told of, and has its own instructions and no other tools than it names', async () => {
  const files = { '.claude/agents/team/reviewer.md': REVIEWER, '.claude/agents/blank.md': 'No head' }
  const k = await startKernel({ files, settings: { mode: 'auto' } })
  const heard = cast(k.model, {
    parent: [
      { calls: [delegation('child', { subagent_type: 'reviewer' }), delegation('other', { subagent_type: 'nobody' })] },
      'Done',
    ],
    child: [calling('write', { file_path: 'a.txt', content: 'a' }), 'No bugs.'],
  })
  await k.turn(await k.agent(), 'Review')
  expect(heard.parent[0]).toContain('- reviewer: Reviews: a change')
  const { messages, tools } = JSON.parse(heard.child[0])
  expect(messages[0].content).toContain('Only report bugs.')
  expect(tools.map((tool) => tool.function.name).toSorted()).toEqual(['bash', 'grep', 'read'])
  expect(heard.child[1]).toContain(String.raw`There is no tool \"write\"`)
  expect(heard.parent[1]).toMatch(/No bugs\..*use one of: reviewer/)
  expect((await k.ctx.setup.list(k.cwd)).filter(({ kind }) => kind === 'subagent')).toMatchObject([
    { name: 'blank', state: 'passed-over' },
    { name: 'reviewer', reason: 'These fields are not used: model.' },
  ])
})

test('a further message reaches a finished subagent with what it knew, and its changes are undone with that turn', async () => {
  const k = await startKernel({ settings: { mode: 'auto' } })
  const heard = cast(k.model, {
    parent: [
      { calls: [delegation('child')] },
      'Asked',
      further('child', 'Now save it'),
      further('nobody', 'Hello'),
      'Done',
    ],
    child: ['It is 42.', calling('write', { file_path: 'a.txt', content: '42' }), 'Saved.'],
  })
  const parent = await k.agent()
  await k.turn(parent, 'Ask')
  await k.turn(parent, 'Go on')
  expect(heard.child[1]).toMatch(/It is 42\..*Now save it/)
  expect(heard.parent[4]).toMatch(/It is 42\..*Saved\..*You have no subagent nobody/)
  expect(new Set(logged(parent, 'subagent/started').map(({ sessionId }) => sessionId)).size).toBe(1)
  expect((await k.ctx.checkpoints.revert(parent, { direction: 'undo', turn: 2 })).reverted).toEqual(['a.txt'])
})

test('one that is at work gets it at its next step, and still answers once', async () => {
  const k = await startKernel()
  const gate = Promise.withResolvers()
  const heard = cast(k.model, {
    parent: [{ calls: [delegation('child', { background: true })] }, further('child', 'Use metres'), 'Waiting', 'Done'],
    child: [{ text: '3 feet', hold: gate.promise }, '1 metre'],
  })
  const turn = k.turn(await k.agent(), 'Ask')
  await expect.poll(() => heard.parent.length + heard.child.length).toBe(4)
  gate.resolve()
  await turn
  expect(heard.child[1]).toContain('Use metres')
  expect(heard.parent.at(-1).match(/1 metre|3 feet/g)).toEqual(['1 metre'])
})

test('a program starts subagents together, a fork among them', async () => {
  const k = await startKernel()
  const code = `const all = await Promise.all(['one', 'two'].map((role) => tools.subagent({ description: role, prompt: 'Play the ' + role + '.', fork: role === 'two' })))
    return all.join('+')`
  const heard = cast(k.model, {
    parent: [calling('run_code', { code, description: 'Ask' }), 'Done'],
    one: ['first'],
    two: ['second'],
  })
  const parent = await k.agent({ preset: 'code' })
  expect(await k.turn(parent, 'The secret word is plum')).toEqual({ kind: 'completed' })
  expect(textOf(logged(parent, 'tool/result')[0].message.content)).toContain('first+second')
  expect(heard.two[0]).toContain('plum')
  expect(heard.two[0]).not.toContain('tool_calls')
})
