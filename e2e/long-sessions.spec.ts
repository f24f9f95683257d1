import { execSync } from 'node:child_process'
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { calling, FOREVER } from './support/script.ts'
import { command, editorOf, expectAccessible, openFile, pickFolder, send, shoot } from './support/window.ts'

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })

test('after a restart with other defaults, Continue and Send now do what they say, and a loop is paused', async ({
  launch,
}) => {
  const app = await launch({ models: [{ id: 'model' }, { id: 'other' }], files: { 'a.txt': 'a' } })
  const { model } = app
  model.script({ text: 'Half an answer', hold: FOREVER }, { text: 'Some more', hold: FOREVER })
  await send(app.page, 'the task')
  await expect(app.page.getByRole('log')).toContainText('Half an answer')
  await send(app.page, 'do NOT migrate')
  await expect(app.page.getByRole('list', { name: 'Queued messages' })).toBeVisible()
  await button(app.page, 'Stop').click()
  await expect(button(app.page, 'Send now')).toBeVisible()

  const settings = join(app.home, 'settings.yaml')
  writeFileSync(settings, readFileSync(settings, 'utf8').replace('scripted/model', 'scripted/other'))
  const page = await app.restart()
  await expect(button(page, 'Send now')).toBeVisible()
  await shoot(app, 'stopped-with-queue')
  await button(page, 'Continue').click()
  await expect(page.getByRole('log')).toContainText('Some more')
  expect(model.requests[1]!.raw).not.toContain('do NOT migrate')
  expect(model.requests[1]!.raw).toContain('"model":"model"')

  await button(page, 'Stop').click()
  model.otherwise(calling('read', { file_path: 'a.txt' }))
  await button(page, 'Send now').click()
  await expect(page.getByRole('log')).toContainText('going in circles')
  expect(model.requests[2]!.raw).toContain('do NOT migrate')
  await shoot(app, 'going-in-circles')
  model.script('Out of it')
  await button(page, 'Resume').click()
  await expect(page.getByRole('log')).toContainText('Out of it')
})

test('a session whose folder was renamed is read after a restart, and goes on in the new place', async ({ launch }) => {
  const app = await launch({ settings: { mode: 'auto' } })
  const to = `${app.cwd}-renamed`
  const write = calling('write', { file_path: 'a.txt', content: 'x' })
  app.model.script(() => (renameSync(app.cwd, to), write), write, 'Written')
  await send(app.page, 'Write the file')
  await expect(button(app.page, 'Choose its folder…')).toBeVisible()
  await expectAccessible(app.page)
  await shoot(app, 'folder-gone')

  const page = await app.restart()
  await pickFolder({ ...app, cwd: to })
  await button(page, 'Folder is gone (1)').click()
  await button(page, 'Write the file').click()
  await expect(page.getByRole('log')).toContainText('was not there')
  await button(page, 'Choose its folder…').click()
  await expect(page.getByRole('textbox', { name: 'Folder' })).toHaveValue(to)
  await shoot(app, 'folder-locate')
  await button(page, 'Use this folder').click()
  await button(page, 'Resume').click()
  await expect(page.getByRole('log')).toContainText('Written')
  await shoot(app, 'folder-moved')
  expect([existsSync(app.cwd), existsSync(join(to, 'a.txt'))]).toEqual([false, true])
})

test('removing a worktree warns of its unsaved text and its job, and leaves its session readable', async ({
  launch,
}) => {
  const app = await launch({ settings: { mode: 'full' }, files: { 'notes.txt': 'saved\n' } })
  const { page, model, cwd } = app
  execSync('git init -qb main && git add . && git -c user.name=Lin -c user.email=l@example.test commit -qm Start', {
    cwd,
  })
  await button(page, 'New session in its own worktree').click()
  await page.getByRole('textbox', { name: 'Branch name' }).fill('side')
  await button(page, 'Create').click()
  await expect(page.getByRole('dialog')).toBeHidden()
  model.script(calling('bash', { command: 'echo up; sleep 600', run_in_background: true }), 'It runs')
  await send(page, 'Start the server')
  await expect(page.getByRole('log')).toContainText('It runs')
  await openFile(page, 'notes.txt')
  await editorOf(page, 'notes.txt').focus()
  await page.keyboard.type('unsaved')

  await command(page, 'Show worktrees')
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^Open / })
    .click()
  await expect(page.getByRole('dialog')).toBeHidden()
  await command(page, 'Show worktrees')
  await button(page, 'Remove side').click()
  await expect(page.getByText(/Unsaved text in notes.txt.*stopped: echo up.*The session stays/)).toBeVisible()
  await shoot(app, 'worktree-removal')
  await button(page, 'Discard and remove').click()
  await expect(page.getByRole('dialog', { name: 'Worktrees' })).toBeVisible()
  await page.keyboard.press('Escape')
  await button(page, 'Folder is gone (1)').click()
  await button(page, 'Start the server').click()
  await expect(page.getByRole('log')).toContainText('It runs')
  await expect(button(page, 'Choose its folder…')).toBeVisible()
})
