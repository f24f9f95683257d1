import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { cardFrame, clickInto } from './support/cards.ts'
import { runCli } from './support/cli.ts'
import { approval, shoot } from './support/window.ts'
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

  const chart = cardFrame(page, 'Total in cents, by number of teas')
  await clickInto(chart)
  await chart.getByRole('slider').press('ArrowRight')
  await chart.getByRole('button', { name: 'What does the bug cost?' }).click()
  await expect(chart.getByText('On 4 teas, the bug charges 1050 cents too little.')).toBeVisible()
  await shoot(app, 'tour-chart')

  await page.getByRole('button', { name: 'Play chess' }).click()
  const chess = cardFrame(page, 'Chess')
  await clickInto(chess)
  await chess.getByRole('button', { name: 'd2, white pawn' }).press('Enter')
  await chess.getByRole('button', { name: 'd4, legal move' }).press('Enter')
  await expect(chess.getByRole('blockquote')).toContainText('1… e5 I’m a script')

  await page.getByRole('button', { name: 'Edit a canvas' }).click()
  await page.locator('canvas.interactive').click({ position: { x: 30, y: 200 } })
  await page.keyboard.press('ControlOrMeta+A')
  await page.getByRole('button', { name: 'AI', exact: true }).click()
  await page.keyboard.insertText('Make it nicer')
  await page.keyboard.press('Enter')
  await expect(async () => {
    await page.keyboard.press('ControlOrMeta+S')
    expect(readFileSync(join(cwd, 'cart.excalidraw'), 'utf8').match(/#b2f2bb/g)).toHaveLength(2)
  }).toPass()
  await shoot(app, 'tour-canvas')
  expect(app.model.requests).toEqual([])
})
