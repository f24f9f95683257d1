import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { runCli } from './support/cli.ts'
import { approval } from './support/window.ts'
import { ROOT } from './support/scene.ts'

test('the tour follows the user: a command that is allowed runs, and an edit that is denied changes nothing', async ({
  launch,
}) => {
  const app = await launch({ firstRun: true, settings: null, patch: [{ id: 'tour', config: { pieceDelayMs: 0 } }] })
  const { page } = app
  await page.getByRole('button', { name: 'Take the tour' }).click()

  await expect(approval(page)).toContainText(/test\.(sh|ps1)/)
  await approval(page).getByRole('button', { name: 'Allow once' }).click()
  await expect(approval(page)).toContainText('quantity')
  await approval(page).getByRole('button', { name: 'Deny', exact: true }).click()

  await expect(page.getByRole('log')).toContainText(/The edit did not go through.*That is the tour/s)
  await expect(page.getByRole('log')).not.toContainText('all tests pass')
  await expect(page.getByText('Scripted tour: no model is answering.')).toBeVisible()
  const [{ cwd }] = JSON.parse((await runCli(app, ['sessions', 'list', '--json'])).stdout)
  const source = process.platform === 'win32' ? 'cart.ps1' : 'cart.sh'
  expect(readFileSync(join(cwd, source))).toEqual(readFileSync(join(ROOT, 'resources/tour/project', source)))
  expect(app.model.requests).toEqual([])
})
