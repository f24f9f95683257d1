import { mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'
import { parseSkillFile } from './skill-file.ts'

const skill = (head, body = 'Body') => `---\n${head}\n---\n${body}\n`

test.each([
  ['description: Use when: the user says "ship" # now', 'Use when: the user says "ship" # now'],
  ['description: >-\n  Folded over\n  two lines', 'Folded over two lines'],
  ['description: Wrapped: over\n  two lines\nlicense: MIT', 'Wrapped: over two lines'],
  ['description:\n  On the next line', 'On the next line'],
  [`description: 'It''s quoted'`, "It's quoted"],
  ['description: "Fast" answers\nargument-hint: [a] [b]', '"Fast" answers'],
  ['description：写周报：按天汇总', '写周报：按天汇总'],
])('%j is read as typed', (head, description) => {
  expect(parseSkillFile(`\n${skill(head)}`.replaceAll('\n', '\r\n'))).toMatchObject({ description, content: 'Body' })
})

test('skills come from the workspace, the home and Bridle, nearest first, and each fault is listed', async () => {
  const k = await startKernel({
    files: {
      '.agents/skills/code-review/SKILL.md': `\uFEFF${skill('description: Ours')}`,
      '.claude/skills/周报/SKILL.md': iconv.encode(
        skill('name: 我的 周报\ndescription: 把本周的笔记整理成周报'),
        'gbk',
      ),
      '.claude/skills/headless/SKILL.md': '# No head',
      '.claude/skills/silent/SKILL.md': skill('name: silent'),
      '.claude/skills/empty/README.md': '',
    },
  })
  writeFiles(dirname(k.cwd), { 'elsewhere/SKILL.md': skill('description: Linked') })
  mkdirSync(join(k.home, 'skills'))
  symlinkSync(join(dirname(k.cwd), 'elsewhere'), join(k.home, 'skills/linked'))

  const listed = await k.client().call('skills.list', { cwd: k.cwd })
  const said = (name) =>
    listed
      .filter((each) => each.name === name)
      .map(({ origin, error, shadowed }) => error ?? `${origin}${shadowed ? ', hidden' : ''}`)
  expect(['code-review', '我的-周报', 'linked', 'plugin-authoring'].map(said)).toEqual([
    ['workspace', 'built-in, hidden'],
    ['workspace'],
    ['home'],
    ['built-in'],
  ])
  expect(['headless', 'silent', 'empty'].flatMap(said)).toEqual([
    expect.stringContaining('"---"'),
    expect.stringContaining('needs a description'),
    expect.stringContaining('no SKILL.md'),
  ])
  expect(listed.filter(({ origin, error }) => origin === 'built-in' && error)).toEqual([])
})

test('the prompt has only names and descriptions; the tool or /name loads the rest, and a home skill’s files can be read', async () => {
  const k = await startKernel({ flags: { unattended: true }, settings: { mode: 'auto' } })
  writeFiles(k.home, {
    'skills/tidy/SKILL.md': skill('description: Tidies up', 'See rules.txt'),
    'skills/tidy/rules.txt': 'Rule one',
    'skills/deploy/SKILL.md': skill('description: Deploys\ndisable-model-invocation: true', 'Push it'),
  })
  const rules = join(k.home, 'skills/tidy/rules.txt')
  const agent = await k.agent()
  k.model.script(
    calling('skill', { name: 'tidy' }),
    calling('read', { file_path: rules }),
    calling('skill', { name: 'deploy' }),
    'Done.',
    'Deployed.',
  )
  await k.turn(agent, 'Go')
  expect(k.model.requests[0].raw).toContain('- tidy: Tidies up')
  expect(k.model.requests[0].raw).not.toMatch(/rules\.txt|Deploys|card-authoring/)
  expect(logged(agent, 'tool/result').map(({ message }) => textOf(message.content))).toEqual([
    expect.stringContaining(`are in ${dirname(rules)}`),
    '1\tRule one',
    expect.stringContaining('no skill'),
  ])
  expect(textOf((await k.call(agent, 'read', { file_path: join(k.home, 'settings.yaml') })).content)).toContain(
    'needs approval',
  )

  await k.turn(agent, '/deploy now')
  expect(k.model.requests.at(-1).raw).toContain('Push it')
})
