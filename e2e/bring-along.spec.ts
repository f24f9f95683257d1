import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { turn } from './support/cards.ts'
import { official, scriptedServer, serverSource } from './support/mcp.ts'
import { writeFiles } from './support/scene.ts'
import { calling } from './support/script.ts'
import { approval, composer, inspectThemes, send, shoot } from './support/window.ts'

const headed = (fields, body) => `---\n${fields}\n---\n${body}\n`
const hook = (command, matcher) => [{ matcher, hooks: [{ type: 'command', command }] }]

const PROJECT = {
  '.git/HEAD': 'ref: refs/heads/main\n',
  '.env': 'NAME=hidden-word',
  'AGENTS.md': 'MARK-agents',
  'CLAUDE.md': 'MARK-claude @docs/style.md @~/diary.md',
  'CLAUDE.local.md': 'MARK-local',
  'docs/style.md': 'MARK-import',
  'src/AGENTS.md': 'MARK-nested',
  'src/a.ts': 'export {}',
  '.claude/rules/all.md': 'MARK-rule',
  '.cursor/rules/ts.mdc': headed('globs: *.ts', 'MARK-cursor'),
  '.claude/commands/fix-issue.md': headed('description: Fix an issue', 'Fix issue $ARGUMENTS.'),
  '.claude/agents/reviewer.md': headed('name: reviewer\ndescription: Reviews a change\ntools: Read', 'MARK-reviewer'),
  '.claude/settings.json': JSON.stringify({
    permissions: { deny: ['Read(./.env)'], allow: ['Bash'] },
    env: { DEBUG: '1' },
    hooks: {
      SessionStart: hook('touch hook-ran; echo MARK-hook'),
      PreToolUse: hook('if grep -q deploy; then echo Not on Fridays >&2; exit 2; fi', 'Bash'),
      Notification: hook('notify-send Hello'),
    },
  }),
  '.mcp.json': JSON.stringify({ mcpServers: { tracker: { command: 'node', args: ['tracker.cjs'] } } }),
  'tracker.cjs': serverSource(),
}

const HOME = {
  'diary.md': 'MARK-diary',
  '.claude/CLAUDE.md': 'MARK-personal',
  '.claude/skills/cloned/skills/greet/SKILL.md': headed(
    'name: greet\ndescription: Greets',
    'Run sh ${CLAUDE_SKILL_DIR}/hi.sh $ARGUMENTS',
  ),
  '.claude/skills/cloned/skills/greet/hi.sh': 'echo "Hello $1"',
  '.agents/skills/tidy/SKILL.md': headed('name: tidy\ndescription: Tidies up', 'Tidy.'),
  '.claude.json': JSON.stringify({ mcpServers: { notes: scriptedServer() } }),
}

const marksIn = ({ raw }) => raw.match(/(?<=MARK-)[a-z]+/g)

test('a project and a home from other tools take effect, and nothing runs before it is trusted', async ({ launch }) => {
  test.slow()
  const app = await launch({ files: PROJECT, settings: { mode: 'auto' } })
  const { model, cwd } = app
  const user = app.env.BRIDLE_SETUP_HOME
  writeFiles(user, HOME)
  let page = await app.restart()
  const row = (name) => page.locator('[data-setting]', { has: page.getByText(name, { exact: true }) })
  const lastRequest = () => model.requests.at(-1)

  await test.step('untrusted, it instructs and denies', async () => {
    await expect(page.getByText('have not trusted yet')).toBeVisible()
    await expect(page.getByText('Bridle can bring them over')).toBeVisible()
    await inspectThemes(app, 'setup-banners')
    model.script(calling('read', { file_path: '.env' }), calling('read', { file_path: 'src/a.ts' }), 'Fixed.')
    await composer(page).pressSequentially('/fix-')
    await page.getByRole('option', { name: /fix-issue/ }).waitFor()
    await page.keyboard.press('Tab')
    await page.keyboard.type('123\n')
    await expect(page.getByText('Fixed.')).toBeVisible()
    expect(marksIn(model.requests[0])).toEqual(['agents', 'claude', 'import', 'local', 'rule'])
    expect(marksIn(lastRequest()).slice(5)).toEqual(['cursor', 'nested'])
    for (const words of [
      'Fix issue 123.',
      'reviewer: Reviews a change',
      'greet: Greets',
      'tidy: Tidies up',
      'denies reading',
    ])
      expect(lastRequest().raw).toContain(words)
    expect(lastRequest().raw).not.toMatch(/hidden-word|mcp__/)
    expect(existsSync(join(cwd, 'hook-ran'))).toBe(false)
  })

  await test.step('the page says what is in force, and takes decisions', async () => {
    await page.getByRole('button', { name: 'Review' }).first().click()
    const states = {
      'CLAUDE.local.md': 'In force',
      'src/AGENTS.md': 'When needed',
      'Read(./.env)': 'In force',
      'permissions.allow': 'Not used',
      env: 'These variables are not set',
      'Notification: notify-send Hello': 'Bridle has no Notification event',
      [join(user, 'diary.md')]: 'Needs your trust',
    }
    for (const [name, state] of Object.entries(states)) await expect(row(name)).toContainText(state)
    await inspectThemes(app, 'setup-page')
    for (const name of ['SessionStart: touch hook-ran; echo MARK-hook', 'tracker']) {
      await row(name).getByRole('button', { name: 'Review' }).click()
      await shoot(app, `setup-trust-${name.slice(0, 7)}`)
      await page.getByRole('button', { name: 'Trust', exact: true }).click()
      await expect(row(name)).toContainText('In force')
    }
    const personal = row(join(user, '.claude/CLAUDE.md'))
    await personal.getByRole('button', { name: 'Bring over' }).click()
    await expect(personal).toContainText('In force')
    await row('notes').getByRole('button', { name: 'Bring over' }).click()
    await page.getByRole('dialog').getByRole('radio', { name: 'Trusted' }).click()
    await shoot(app, 'setup-bring')
    await page.getByRole('dialog').getByRole('button', { name: /start/i }).click()
    await expect(row('notes')).toBeHidden()
    await page.keyboard.press('ControlOrMeta+W')
  })

  await test.step('after a restart, hooks, servers, skills and subagents work', async () => {
    page = await app.restart()
    await turn(
      app,
      calling('bash', { command: 'echo deploy' }),
      calling('skill', { name: 'greet' }),
      calling('bash', { command: `sh ${user}/.claude/skills/cloned/skills/greet/hi.sh 李雷` }),
      calling('subagent', { description: 'Review', prompt: 'Review it', subagent_type: 'reviewer' }),
      'No bugs.',
    )
    await expect(page.getByText('Bridle can bring them over')).toBeHidden()
    const told = [
      'MARK-personal',
      'MARK-hook',
      'Not on Fridays',
      '/greet/hi.sh',
      'Hello 李雷',
      'No bugs.',
      'mcp__tracker__probe',
      'mcp__notes__probe',
    ]
    for (const words of told) expect(lastRequest().raw).toContain(words)
    expect(marksIn(model.requests.at(-2))).toContain('reviewer')
    expect(JSON.stringify(model.requests)).not.toContain('MARK-diary')
    for (const [path, text] of Object.entries(HOME)) expect(readFileSync(join(user, path), 'utf8')).toBe(text)
  })
})

test('a server’s form is filled in from the chat, in Chinese', async ({ launch }) => {
  const mcpServers = { all: { command: process.execPath, args: [official('everything')] } }
  const app = await launch({ settings: { mcpServers, language: 'zh' } })
  const { page, model } = app
  model.script(calling('mcp__all__trigger-elicitation-request', {}), '填好了。')
  await send(page, '填表')
  await approval(page).getByRole('button', { name: /^允许/ }).first().click()
  await page
    .getByRole('group', { name: /Your full, legal name/ })
    .getByRole('textbox')
    .pressSequentially('李雷')
  await page.getByRole('radio', { name: '是', exact: true }).click()
  await expect(page.getByRole('group', { name: /agree to the terms/i }).getByRole('radio')).toHaveCount(2)
  await expect(page.getByRole('group', { name: /agree to the terms/i }).getByRole('textbox')).toHaveCount(0)
  await shoot(app, 'mcp-form')
  await page
    .getByRole('group', { name: /Your full, legal name/ })
    .getByRole('textbox')
    .press('Enter')
  await expect(page.getByText('填好了。')).toBeVisible()
  expect(model.requests.at(-1).raw).toMatch(/name\\": \\"李雷.*check\\": true/)
})
