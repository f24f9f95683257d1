import { expect, test } from './support/app.ts'
import { writeFiles } from './support/scene.ts'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { calling } from './support/script.ts'
import { command, expectAccessible, inspectThemes, send, shoot } from './support/window.ts'

test('the agent proposes a routine, and the user edits, confirms, runs, pauses and deletes it', async ({ launch }) => {
  const app = await launch()
  const { page, model } = app
  const press = (name: string | RegExp) => page.getByRole('button', { name, exact: true }).click()
  const dialog = page.getByRole('dialog')
  const field = (name: string) => dialog.getByLabel(name, { exact: true })
  async function choose(label: string, option: string) {
    await page.getByRole('combobox', { name: label, exact: true }).click()
    await page.getByRole('option', { name: option }).click()
  }
  await press('Bots')
  await press('New bot')
  await page.getByRole('menuitem', { name: /Daily news/ }).click()
  await press('Create the bot')
  await dialog.filter({ hasText: 'New routine' }).getByRole('button', { name: 'Cancel' }).click()
  await command(page, 'New session')

  const proposal = {
    name: 'Headlines',
    prompt: 'Give me three headlines.',
    when: '30 8 * * 1-5',
    zone: 'Asia/Shanghai',
  }
  model.script(calling('propose_routine', proposal), 'It is scheduled.', 'No news today.')
  await send(page, 'Brief me on weekday mornings')
  const card = page.getByRole('region', { name: 'Schedule this routine?' })
  await expect(card).toContainText('Monday to Friday at 08:30 (Asia/Shanghai)')
  await expect(card.getByRole('button', { name: 'Schedule' })).toBeDisabled()
  const size = await page.evaluate(() => ({ width: innerWidth, height: innerHeight }))
  await page.setViewportSize({ width: 1024, height: 360 })
  await expect(card.getByRole('combobox', { name: 'Bot' })).toBeInViewport({ ratio: 1 })
  await shoot(app, 'routine-proposal-low')
  await page.setViewportSize(size)
  await choose('Bot', 'Daily news')
  await expect(card).toContainText(/Read-only.*Connect to news.ycombinator.com/)
  await shoot(app, 'routine-proposal')
  await expectAccessible(page)

  await press('Edit…')
  await choose('Repeat', 'Custom (cron)')
  await field('Cron expression').fill('0 9 30 2 *')
  await expect(dialog.getByRole('alert')).toContainText('would never run')
  await field('Cron expression').fill('０　９　１　＊　＊')
  await expect(dialog).toContainText('At 09:00, on day 1 of the month')
  await choose('Repeat', 'Weekly')
  await dialog.getByRole('checkbox', { name: 'Thu' }).click()
  await expect(dialog.getByRole('listitem')).toHaveText(Array(3).fill(/(Mon|Thu),.*08:30/))
  await inspectThemes(app, 'routine-editor')
  await dialog.getByRole('button', { name: 'Schedule' }).click()
  await expect(page.getByText('It is scheduled.')).toBeVisible()
  expect(model.requests.at(-1).raw).toContain('30 8 * * 1,4')

  await press(/^Profile, routines/)
  const routines = page.getByRole('region', { name: 'Routines' })
  await expect(routines).toContainText('Every Monday and Thursday at 08:30 (Asia/Shanghai) · Next:')
  await press('Run now')
  await expect(routines).toContainText('Done')
  await expect(routines.getByRole('switch', { name: /login/ })).toHaveCount(app.electron ? 1 : 0)
  await shoot(app, 'routines')
  await expectAccessible(page)
  await routines.getByRole('switch', { name: 'Active: Headlines' }).click()
  await expect(routines).toContainText('Paused')

  writeFiles(app.home, { 'settings.yaml': `${readFileSync(join(app.home, 'settings.yaml'), 'utf8')}language: zh\n` })
  await press('Headlines 的更多操作')
  await page.getByRole('menuitem', { name: '编辑例行任务' }).click()
  await choose('重复', '自定义')
  await field('Cron 表达式').fill('0 9 1 * *')
  await expect(dialog).toContainText('每月 1 号')
  await shoot(app, 'routine-editor-zh')
  await press('保存')
  await press('Headlines 的更多操作')
  await page.getByRole('menuitem', { name: '删除例行任务' }).click()
  await press('删除例行任务')
  await expect(page.getByText('还没有例行任务')).toBeVisible()
})
