import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { calling, FOREVER } from './support/script.ts'
import { cast, delegation } from './support/subagents.ts'
import { approval, inspectThemes, send, shoot } from './support/window.ts'

test('subagents ask under their names, show live, outlive a kill, and are undone with the turn', async ({ launch }) => {
  const app = await launch()
  const stuck = { text: 'Thinking', hold: FOREVER }
  const question = { questions: [{ question: 'Which year?', options: [{ label: '2025' }, { label: '2026' }] }] }
  const heard = cast(app.model, {
    parent: [
      { calls: [delegation('Writer'), delegation('Researcher'), delegation('Watcher', { background: true })] },
      'Both have answered.',
      'All is done.',
    ],
    Writer: [calling('write', { file_path: 'draft.md', content: '# Draft\n' }), stuck, 'The **draft** is written.'],
    Researcher: [calling('ask_user_question', question), 'Three sources found.'],
    Watcher: [stuck, stuck],
  })
  const row = (role) => app.page.getByRole('button', { name: new RegExp(`^(Subagent|子智能体) ${role}`) })
  const button = (name) => app.page.getByRole('button', { name, exact: true })

  await test.step('approvals and questions come to the parent', async () => {
    const { page } = app
    await send(page, 'Write the report')
    await expect(approval(page)).toContainText('“Writer” asks: Change this file?')
    await expect(row('Writer')).toContainText(/write draft\.md.*Waiting for approval.*15 tokens/)
    await expect(page.getByRole('form', { name: '“Researcher” has a question' })).toBeVisible()
    await inspectThemes(app, 'subagents-asking')

    await page.keyboard.press('ControlOrMeta+Shift+O')
    await button('1 session waits for you').click()
    await page.getByRole('radio', { name: '2026' }).click()
    await button('Answer').click()
    await button('Allow once').click()
    await expect(row('Researcher')).toContainText('30 tokens')
    await expect.poll(() => heard.Writer).toHaveLength(2)
  })

  await test.step('after a kill, Continue lets them go on', async () => {
    await app.killKernel()
    if (!app.electron) await app.restart()
    await expect(row('Writer')).toContainText('Interrupted')
    await expect(app.page.getByText('Continue resumes where it stopped.').first()).toBeVisible()
    await shoot(app, 'subagents-interrupted')
    await button('Continue').click()
    await expect(app.page.getByText('Both have answered.')).toBeVisible()
    expect(heard.parent[1]).toMatch(/is written.*Three sources found/)
    expect([heard.Writer.length, heard.Researcher.length]).toEqual([3, 2])
    expect(readFileSync(join(app.cwd, 'draft.md'), 'utf8')).toBe('# Draft\n')
  })

  await test.step('the user stops the one in the background, and reads the others', async () => {
    const { page } = app
    await expect(page.getByText('1 subagent in the background')).toBeVisible()
    await row('Watcher').click()
    await shoot(app, 'subagents-background')
    await page.getByRole('log').getByRole('button', { name: 'Stop', exact: true }).click()
    await expect(page.getByText('All is done.')).toBeVisible()
    await expect(row('Watcher')).toContainText('Stopped')
    await row('Watcher').click()
    await row('Writer').click()
    await expect(page.getByText('The draft is written.')).toBeVisible()
    await button('Open its chat').click()
    await expect(page.getByText('Subagent: Writer')).toBeVisible()
    await shoot(app, 'subagents-own-chat')
    await button('Back to the parent').click()
    await expect(page.getByText('All is done.')).toBeVisible()
    await button('Undo').click()
    await expect.poll(() => existsSync(join(app.cwd, 'draft.md'))).toBe(false)
  })

  await test.step('they are nested in the Trajectory, and speak Chinese', async () => {
    const { page } = app
    await button('Trajectory').click()
    await page.getByRole('option', { name: /^Child Researcher/ }).click()
    await expect(page.getByRole('option', { name: /^ask_user_question/ })).toBeVisible()
    await shoot(app, 'subagents-trajectory')
    await page.keyboard.press('ControlOrMeta+L')
    appendFileSync(join(app.home, 'settings.yaml'), 'language: zh\n')
    await expect(row('Watcher')).toContainText('已停止')
    await row('Writer').click()
    await shoot(app, 'subagents-zh')
  })
})
