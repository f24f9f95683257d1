// Through a stand-in for wsl.exe.
import { join } from 'node:path'
import { hasBubblewrap } from './launch/machine.ts'
import { expect, test } from './support/app.ts'
import { writeFiles } from './support/scene.ts'
import { calling } from './support/script.ts'
import { command, expectAccessible, send, shoot } from './support/window.ts'
import { standInWsl } from './support/wsl.ts'

test('a folder in WSL opens from the welcome screen, and the status bar says whether it has the sandbox', async ({
  launch,
}) => {
  test.skip(!hasBubblewrap(), 'needs bubblewrap')
  const wsl = standInWsl()
  try {
    writeFiles(join(wsl.userHome, 'app'), { 'notes.txt': 'first\n' })
    const app = await launch({
      firstRun: true,
      env: { PATH: `${wsl.folder}:${process.env.PATH}` },
      settings: { mode: 'auto' },
    })
    const { page, model } = app
    const dialog = page.getByRole('dialog')

    await page.getByRole('button', { name: 'Open a folder in WSL…' }).waitFor()
    await shoot(app, 'wsl-welcome')
    await page.getByRole('button', { name: 'Open a folder in WSL…' }).click()
    await expect(dialog.getByRole('combobox')).toHaveText('Ubuntu')
    await page.keyboard.type('app')
    await expect(dialog.getByLabel('Folder', { exact: true })).toHaveValue('~/app')
    await expectAccessible(page)
    await shoot(app, 'wsl-open')
    await page.keyboard.press('Enter')
    await expect(page.getByRole('button', { name: 'Sandbox on' })).toBeVisible()

    model.script(calling('bash', { command: 'echo made > made.txt' }), 'It ran unasked.')
    await send(page, 'Run it')
    await expect(page.getByText('It ran unasked.', { exact: true })).toBeVisible()
    await page.keyboard.press('Control+`')
    await expect(page.locator('.xterm-rows')).toContainText(/\S/)
    await page.keyboard.insertText('echo "$WSL_DISTRO_NAME:$(cat made.txt)"')
    await page.keyboard.press('Enter')
    await expect(page.locator('.xterm-rows')).toContainText('Ubuntu:made')
    await page.getByRole('button', { name: 'Ubuntu · Connected' }).click()
    await expect(dialog.getByRole('region', { name: 'Applies there' })).toContainText('The Linux sandbox')
    await shoot(app, 'wsl-details')
    await page.keyboard.press('Escape')

    await command(page, 'Open a folder in WSL…')
    await expect(dialog.getByRole('combobox')).toHaveText('Ubuntu')
    await dialog.getByLabel('Folder', { exact: true }).fill(`\\\\wsl$\\Ubuntu${wsl.drive.replaceAll('/', '\\')}`)
    await page.keyboard.press('Enter')
    await page.getByRole('button', { name: 'No sandbox' }).click()
    await expect(dialog).toContainText('This folder is on a Windows drive')
    await shoot(app, 'wsl-drive')
  } finally {
    wsl.close()
  }
})
