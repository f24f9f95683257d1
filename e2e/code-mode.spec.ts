import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { runCli } from './support/cli.ts'
import { writeFiles } from './support/scene.ts'
import { calling } from './support/script.ts'
import { approval, expectAccessible, send, shoot } from './support/window.ts'

const code = `const cart: string = await tools.read({ file_path: 'cart.txt' })
const [price, count] = cart.match(/\\d+$/gm).map(Number)
await tools.write({ file_path: 'total.txt', content: String(price * count) })
await tools.bash({ command: 'rm cart.txt' }).catch((error) => console.log('denied:', error.denied))
return { total: price * count }`
const program = calling('run_code', { code, description: 'Add up the cart' })

test('a program asks for its calls and shows them nested, and a preset made from it is used, broken and deleted', async ({
  launch,
}) => {
  const app = await launch({ files: { 'cart.txt': '单价 4\n数量 3\n' }, settings: { theme: 'light' } })
  const { page, model, cwd, home } = app
  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true })
  const dialog = page.getByRole('dialog')
  async function choosePreset(from: string, to: RegExp) {
    await button(`Preset: ${from}`).click()
    await page.getByRole('menuitemradio', { name: to }).click()
  }
  async function openPresets() {
    await button('Settings').first().click()
    await button('Presets').click()
  }

  await test.step('the program', async () => {
    model.script(program, 'The total is 12.')
    await choosePreset('Standard', /^Code/)
    await send(page, 'Add up the cart')
    await expect(approval(page)).toContainText('total.txt')
    await approval(page).getByRole('button', { name: 'Allow once' }).click()
    await expect(approval(page)).toContainText('rm cart.txt')
    await shoot(app, 'code-asking')
    await approval(page).getByRole('button', { name: /^Deny/ }).first().click()
    await expect(page.getByText('The total is 12.')).toBeVisible()
    await expect(page.locator('[data-nested]')).toHaveText([/cart\.txt/, /total\.txt/, /rm cart\.txt.*Denied/])
    expect(readFileSync(join(cwd, 'total.txt'), 'utf8')).toBe('12')
    await button(/^Run code Add up the cart/).click()
    await expect(page.getByText('denied: true {"total":12}')).toBeVisible()

    await button('Trajectory').click()
    const indentOf = (name: RegExp) =>
      page.getByRole('option', { name }).evaluate((row: HTMLElement) => parseInt(row.style.paddingLeft))
    expect(await indentOf(/^read/)).toBeGreaterThan(await indentOf(/^run_code/))
    await page.getByRole('option', { name: /^read/ }).click()
    await expect(page.getByRole('region', { name: 'Details' })).toContainText('单价 4')
    await shoot(app, 'code-trajectory')
  })

  await test.step('a preset of my own', async () => {
    await openPresets()
    await button('Duplicate Code').click()
    await dialog.getByLabel('Name').fill('a/b')
    await dialog.getByLabel('Prompt', { exact: true }).fill('只用中文回答。')
    await dialog.getByRole('checkbox', { name: 'bash' }).uncheck()
    await dialog.getByLabel('Mode', { exact: true }).click()
    await page.getByRole('option', { name: 'Auto' }).click()
    await button('Save').click()
    await expect(dialog.getByRole('alert')).toContainText('Name a preset')
    await expectAccessible(page)
    await shoot(app, 'preset-form')
    await dialog.getByLabel('Name').fill('记账')
    await page.keyboard.press('Enter')
    await button('Edit 记账').click()
    await expect(dialog.getByRole('checkbox', { name: 'bash' })).not.toBeChecked()
    await dialog.getByLabel('Description').fill('Sums')
    await button('Save').click()
    await expect(page.getByText('Sums')).toBeVisible()

    await button('New session').first().click()
    await choosePreset('Standard', /^记账/)
    await expect(button(/mode: Auto/i)).toBeVisible()
    model.script('好的')
    await send(page, 'Hello')
    await expect(page.getByText('好的')).toBeVisible()
    expect(model.requests.at(-1)!.body.messages[0].content).toMatch(/ write\(args[^]*只用中文回答。$/)
    expect(model.requests.at(-1)!.raw).not.toContain('bash(args')

    model.script(calling('run_code', { code: `await tools.write({ file_path: 'cli.txt', content: '' })` }), 'Done')
    const run = await runCli(app, ['run', '--preset', '记账', 'Go'])
    expect(run).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^> run_code .*\n {2}> write .*\nChanged: cli.txt/m),
    })
  })

  await test.step('files that break or go', async () => {
    await openPresets()
    writeFiles(home, { 'presets/typo.yaml': 'description: x\nmode: fast\n' })
    await expect(page.getByRole('region', { name: 'Your presets' })).toContainText('typo.yaml:2: mode')
    await shoot(app, 'presets')
    await button('Delete 记账').click()
    await button('Delete').click()
    await expect(button('Edit 记账')).toBeHidden()
    expect(existsSync(join(home, 'presets/记账.yaml'))).toBe(false)

    await page.getByRole('tab', { name: /Hello/ }).click()
    await send(page, 'Again')
    await expect(page.getByText(/There is no preset "记账"/)).toBeVisible()
    await choosePreset('记账', /^Standard/)
    await expect(button(/^Preset/)).toBeHidden()

    await openPresets()
    writeFiles(home, { 'settings.yaml': 'theme: dark\nlanguage: zh\n' })
    await button('新建预设').click()
    await expect(dialog.getByRole('checkbox', { name: 'run_code' })).not.toBeChecked()
    await expect(dialog.getByText('查找文件', { exact: true })).toBeAttached()
    await shoot(app, 'preset-form-zh')
  })
})
