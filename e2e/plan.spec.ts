import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { calling } from './support/script.ts'
import { expectAccessible, send, shoot } from './support/window.ts'

test('a session starts in plan mode with its originals marked, and writes only what both allow', async ({ launch }) => {
  const app = await launch({ files: { 'docs/notes/a.md': 'A', 'docs/b.md': 'B' }, settings: { mode: 'auto' } })
  const { page, model, cwd } = app
  await page.getByRole('button', { name: /^Plan first/ }).click()
  await page.getByRole('button', { name: 'Attach' }).click()
  await page.getByRole('menuitem', { name: 'Leave originals alone' }).click()
  await page.getByRole('button', { name: 'Look into docs' }).click()
  await page.getByRole('checkbox', { name: 'notes/' }).click()
  await shoot(app, 'originals')
  await page.getByRole('button', { name: 'Done' }).click()

  const write = (file_path) => calling('write', { file_path, content: 'x' })
  model.script(
    write('early.md'),
    calling('submit_plan', { plan: '## Steps\n\n1. Write the report' }),
    write('docs/notes/new.md'),
    write('report.md'),
    'Finished.',
  )
  await send(page, 'Report')
  await expect(page.getByRole('heading', { name: 'Steps' })).toBeVisible()
  await expect(page.getByText('Read-only: docs/notes')).toBeVisible()
  await shoot(app, 'plan')
  await expectAccessible(page)
  await page.getByRole('button', { name: 'Accept the plan' }).click()
  await expect(page.getByText('Finished.')).toBeVisible()
  await expect(page.getByRole('button', { name: 'Planning' })).toBeHidden()
  expect(['early.md', 'docs/notes/new.md', 'report.md'].map((path) => existsSync(join(cwd, path)))).toEqual([
    false,
    false,
    true,
  ])
})
