import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type App, expect, test } from './support/app.ts'
import { runCli } from './support/cli.ts'
import { approval, expectAccessible, send, shoot } from './support/window.ts'

/** Takes the place of the save dialog. */
async function saveDownload({ page, electron }: App, path: string, start: () => Promise<void>) {
  if (!electron) {
    const [download] = await Promise.all([page.waitForEvent('download'), start()])
    return download.saveAs(path)
  }
  await electron.evaluate(({ session }, to) => {
    session.defaultSession.once('will-download', (_, item) => item.setSavePath(to))
  }, path)
  await start()
  await expect(() => expect(readFileSync(path, 'utf8')).toContain('turn/end')).toPass()
}

test('a session is explained step by step, then exported, imported and replayed', async ({ launch }) => {
  const app = await launch({
    files: { 'cart.txt': '单价 4\n数量 3\n' },
    settings: { theme: 'light' },
    policy: 'deny: [{ read: .env, reason: Secrets stay here }]',
  })
  const { page, model } = app
  const rows = page.getByRole('listbox')
  const row = (name: RegExp) => rows.getByRole('option', { name })
  const details = page.getByRole('region', { name: /^(Details|详情)$/ })
  const { promise: hold, resolve: finish } = Promise.withResolvers<void>()
  model.script(
    { status: 500 },
    {
      reasoning: 'The cart first.',
      calls: [
        { name: 'read', args: { file_path: 'cart.txt' } },
        { name: 'read', args: { file_path: '.env' } },
      ],
    },
    { text: 'That makes 12.', calls: [{ name: 'write', args: { file_path: 'total.txt', content: '12' } }] },
    { text: 'The total is 12.', hold, usage: { inputTokens: 1234 } },
  )
  await send(page, 'Add up the cart')
  await approval(page).getByRole('button', { name: 'Allow once' }).click()

  await page.getByRole('button', { name: 'Trajectory', exact: true }).click()
  await expect(row(/^Step 4/)).toContainText('Running')
  finish()
  await expect(row(/^Answer The total is 12/)).toBeVisible()
  await expect(page.getByRole('region', { name: 'Timeline' })).toContainText(/Model.*Tools.*for approval.*to retry/)

  await row(/^Step 2/).click()
  await expect(details).toContainText('the same request was sent again')
  await expect(details).toContainText(/policy.*Secrets stay here/)
  await row(/^Step 4/).click()
  await expect(details).toContainText(/Messages appended: 2.*estimated.*1,234/)
  await shoot(app, 'trajectory-step')
  await details.getByRole('radio', { name: 'Request' }).click()
  await details.getByRole('button', { name: 'environment from base-prompt' }).click()
  await expect(details).toContainText(`Workspace: ${app.cwd}`)
  await shoot(app, 'trajectory-request')
  await details.getByRole('radio', { name: 'JSON' }).click()
  const [{ id }] = JSON.parse((await runCli(app, ['sessions', 'list', '--json'])).stdout)
  const printed = await runCli(app, ['sessions', 'request', id, '4'])
  expect(JSON.parse(await details.locator('pre').innerText())).toEqual(JSON.parse(printed.stdout))

  await page.getByRole('searchbox').fill('数量')
  await expect(rows.getByRole('option')).toHaveCount(1)
  await rows.press('ArrowDown')
  await expect(details).toContainText(/cart\.txt.*单价 4/s)
  await page.getByRole('searchbox').clear()
  await expect(row(/^Step 1/)).toBeVisible()
  await expect(rows.getByRole('option', { selected: true })).toContainText('cart.txt')
  await expectAccessible(page)

  const file = join(app.home, 'exported.jsonl')
  await page.getByRole('button', { name: 'Session actions' }).click()
  await saveDownload(app, file, () => page.getByRole('menuitem', { name: 'Export' }).click())
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByRole('button', { name: 'Import a session' }).click(),
  ])
  await chooser.setFiles(file)
  await expect(page.getByRole('log')).toContainText(/The total is 12.*imported from a file/s)

  writeFileSync(join(app.cwd, 'cart.txt'), '单价 5\n数量 3\n')
  expect(await runCli(app, ['run', '--replay', file])).toMatchObject({ code: 1, stdout: '' })
  const sessions = page.getByRole('complementary').getByRole('button', { name: 'Add up the cart' })
  await expect(sessions).toHaveCount(3)
  await sessions.first().click()
  await expect(page.getByRole('log')).toContainText(
    /from a recording, not a model.*diverged at step 2.*call 1, read, gave another result.*单价 4.*单价 5/s,
  )
  await shoot(app, 'replay')

  await page.getByRole('button', { name: 'Settings', exact: true }).click()
  await page.getByRole('radio', { name: 'Dark' }).click()
  await page.getByRole('combobox', { name: 'Language' }).click()
  await page.getByRole('option', { name: '简体中文' }).click()
  await page.setViewportSize({ width: 1024, height: 720 })
  await page.getByRole('tab', { name: /^(Trajectory|轨迹)/ }).click()
  await page.locator('[data-lane=approval] button').click()
  await expect(details).toContainText('审批 write')
  await expect(row(/^审批 write/)).toContainText(/每次编辑前都会询问.*(毫秒|秒)/)
  await expect(details).toContainText('已允许 · 允许一次')
  await shoot(app, 'trajectory-approval')
  await details.getByRole('radio', { name: '第 3 步' }).click()
  await expect(details).toContainText('追加 3 条消息')
  await shoot(app, 'trajectory-dark')
})
