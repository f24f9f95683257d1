import { existsSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { hasBubblewrap } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'
import { render } from './render.ts'
import { parseCommandFile } from './skill-file.ts'

const skill = (description, body = 'Body') => `---\ndescription: ${description}\n---\n${body}\n`

async function start(files = {}, personal = {}) {
  const k = await startKernel({ files, flags: { unattended: true }, settings: { mode: 'auto' } })
  k.model.otherwise('Done')
  const { user } = k.ctx.setup.homes
  writeFiles(user, personal)
  const agent = await k.agent()
  async function send(text) {
    await k.client().call('agent.send', { sessionId: agent.id, id: crypto.randomUUID(), text, delivery: 'followup' })
    await agent.whenIdle()
    return k.model.requests.at(-1).raw
  }
  const call = async (name, args) => textOf((await k.call(agent, name, args)).content)
  const items = async (cwd = k.cwd) =>
    Object.fromEntries((await k.ctx.setup.list(cwd)).map((item) => [item.name, item]))
  return { k, user, agent, send, call, items }
}

test.each([
  ['Fix $ARGUMENTS.', '$1 "a b" $&', 'Fix $1 "a b" $&.'],
  ['$1 then $2 then $3', 'a "b c"', 'a then b c then $3'],
  ['$0 then $1, $ARGUMENTS[1]', 'C:\\a 乙', 'C:\\a then 乙, 乙'],
  ['---\narguments: [from, to]\n---\n$from>$to $HOME', 'a', 'a> $HOME'],
  ['Costs $1.50 or $10, \\$1', 'a', 'Costs $1.50 or $10, $1\n\nARGUMENTS: a'],
  ["awk '{print $1}' $ARGUMENTS.", '', "awk '{print $1}' ."],
])('%j with %j', (text, input, expected) => {
  const command = { ...parseCommandFile(text), kind: 'command', name: 'x', origin: 'home' }
  expect(render(command, { workspace: {} }, input)).toBe(`<command name="x">\n${expected}\n</command>`)
})

test('a command takes its arguments, runs and reads nothing itself, and an unknown one is refused', async () => {
  const head = '---\nargument-hint: [number] [why]\nallowed-tools: Bash(git add:*), Read: *\n---\n'
  const { k, user, agent, send, items } = await start(
    {
      '.claude/commands/fix-issue.md': `${head}Fix #$1. !\`touch ran\` @.env`,
      '.env': 'Hidden words',
      '.claude/commands/init.md': 'Mine',
    },
    { '.claude/commands/git/ship.md': '# Ship it\nNow', 'private.md': 'Hidden words' },
  )
  symlinkSync(join(user, 'private.md'), join(k.cwd, '.claude/commands/out.md'))
  symlinkSync(join(k.cwd, '.env'), join(k.cwd, '.claude/commands/env.md'))
  expect(await send('/fix-issue 123')).toMatch(/Fix #123\..*has not been run.*has not been read/)
  expect(await send('/git:ship')).toContain('Ship it')
  expect(await send('/tmp is full')).not.toContain('Hidden words')
  await send('/a/b.txt is a path')
  expect(existsSync(join(k.cwd, 'ran'))).toBe(false)
  await expect(send('/fix-isue 1')).rejects.toThrow('Did you mean /fix-issue?')
  await expect(send('/out')).rejects.toThrow('There is no command or skill /out.')
  expect(logged(agent, 'turn/end')).toHaveLength(4)
  expect(await items()).toMatchObject({
    '/fix-issue': {
      kind: 'command',
      origin: 'project',
      state: 'on-demand',
      reason: expect.stringContaining('allowed-tools'),
    },
    '/git:ship': { origin: 'personal', state: 'on-demand' },
    '/init': { state: 'passed-over' },
    '/env': { state: 'passed-over' },
    '/out': { state: 'passed-over' },
  })
  const listed = k.client().watch('commands.list', { cwd: k.cwd })
  await expect.poll(() => JSON.stringify(listed)).toContain('"argumentHint":"[number] [why]"')
})

test.skipIf(!hasBubblewrap())(
  'personal and nested skills run their scripts unasked, and nothing beside them is lent',
  async () => {
    const script = { 'SKILL.md': skill('Counts', 'sh {baseDir}/run.sh $ARGUMENTS'), 'run.sh': 'echo "ran $1"' }
    const at = (folder) => Object.entries(script).map(([file, text]) => [`${folder}/${file}`, text])
    const files = [...at('.claude/skills/skills/skills/one'), ...at('.agents/skills/two'), ...at('dotfiles/three')]
    const { user, send, call } = await start({}, { ...Object.fromEntries(files), '.claude/history.jsonl': 'Mine' })
    symlinkSync(join(user, 'dotfiles/three'), join(user, '.claude/skills/three'))
    symlinkSync('..', join(user, '.claude/skills/skills/loop'))
    await send('Go')
    for (const name of ['one', 'two', 'three']) {
      const command = (await call('skill', { name, args: name })).split('\n')[1]
      expect(await call('bash', { command })).toContain(`ran ${name}`)
    }
    expect(await call('read', { file_path: join(user, '.claude/history.jsonl') })).toContain('needs approval')
  },
)

test('a skill at the root of the repository holds in a subfolder, unless that has its own', async () => {
  const { k } = await start({
    '.git/HEAD': '',
    '.claude/skills/a/SKILL.md': skill('Top'),
    '.claude/skills/b/SKILL.md': skill('Top'),
    'app/.claude/skills/b/SKILL.md': skill('Near'),
  })
  const listed = await k.client().call('skills.list', { cwd: join(k.cwd, 'app') })
  const ours = listed.filter(({ origin, shadowed }) => origin === 'workspace' && !shadowed)
  expect(ours.map(({ name, description }) => name + description)).toEqual(['bNear', 'aTop'])
})

test('hundreds of skills take bounded room, can all be found, and load as they are now', async () => {
  const many = Array.from({ length: 400 }, (_, n) => [
    `.claude/skills/a-rather-long-name-${n}/SKILL.md`,
    skill(`${'Words '.repeat(150)} topic${n}x`),
  ])
  const { k, user, agent, send, call, items } = await start(
    { '.claude/skills/ours/SKILL.md': skill('Ours') },
    Object.fromEntries(many),
  )
  await send('Go')
  const [section] = /Skills are instructions[^]*others/.exec(k.model.requests[0].body.messages[0].content)
  expect(section.length).toBeLessThan(12_500)
  expect(section).toContain('- ours: Ours')
  expect(await call('skill', { name: 'topic99x' })).toContain('- a-rather-long-name-99:')
  expect((await items())['a-rather-long-name-99'].reason).toContain('too many skills')
  writeFiles(user, { '.claude/skills/a-rather-long-name-99/SKILL.md': skill('New', 'Edited') })
  await k.turn(agent, '/a-rather-long-name-99')
  expect(k.model.requests[1].raw).toContain('Edited')
})
