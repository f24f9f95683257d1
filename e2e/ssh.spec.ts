import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { hasSsh } from './launch/machine.ts'
import { expect, test } from './support/app.ts'
import { writeFiles } from './support/scene.ts'
import { calling } from './support/script.ts'
import { startSshServer } from './support/ssh.ts'
import { approval, command, editorOf, expectAccessible, inspectThemes, send, shoot } from './support/window.ts'

test('a folder over SSH has its explorer, editor, terminal and turns, and survives a cut link', async ({ launch }) => {
  test.skip(!hasSsh(), 'needs sshd')
  const server = await startSshServer({ env: { SIDE: 'far' } })
  try {
    const folder = join(server.userHome, "it's here")
    writeFiles(folder, { 'notes.txt': 'first\n' })
    const app = await launch({ firstRun: true, env: { BRIDLE_SSH_CONFIG: server.config }, settings: { mode: 'auto' } })
    const { page, model } = app
    const dialog = page.getByRole('dialog')

    await page.getByRole('button', { name: 'Open a folder over SSH…' }).waitFor()
    await shoot(app, 'ssh-welcome')
    await page.getByRole('button', { name: 'Open a folder over SSH…' }).click()
    await dialog.getByRole('button', { name: 'stranger' }).click()
    await dialog.getByLabel('Folder', { exact: true }).fill("~/it's here")
    await page.keyboard.press('Enter')
    await expect(dialog).toContainText('is not known')
    await expectAccessible(page)
    await shoot(app, 'ssh-open')
    await dialog.getByRole('button', { name: 'box' }).click()
    await dialog.getByRole('button', { name: 'Connect' }).click()
    await expect(page.getByRole('button', { name: 'No sandbox' })).toBeVisible()

    await page.getByRole('button', { name: 'Explorer', exact: true }).click()
    await page.getByRole('treeitem', { name: 'notes.txt' }).click()
    await editorOf(page, 'notes.txt').focus()
    await page.keyboard.insertText('edited ')
    await page.keyboard.press('ControlOrMeta+S')
    await expect.poll(() => readFileSync(join(folder, 'notes.txt'), 'utf8')).toBe('edited first\n')

    await page.keyboard.press('Control+`')
    await expect(page.getByLabel('Terminal input')).toBeFocused()
    await expect(page.locator('.xterm-rows')).toContainText(/\S/)
    await page.keyboard.insertText('echo "$SIDE:$(cat notes.txt)"; touch typed.txt')
    await page.keyboard.press('Enter')
    await expect(page.locator('.xterm-rows')).toContainText('far:edited first')
    await expect(page.getByRole('treeitem', { name: 'typed.txt' })).toBeVisible()

    model.script(calling('bash', { command: 'echo "on the $SIDE side"; sleep 300' }), 'The link dropped.')
    await send(page, 'Run it')
    await approval(page)
      .getByRole('button', { name: /^Allow once/ })
      .click()
    await expect(page.getByText('on the far side')).toBeVisible()
    await shoot(app, 'ssh-working')
    server.down = true
    server.cut()
    await expect(page.getByText('The link dropped.', { exact: true })).toBeVisible()
    await expect(page.getByText('The link dropped: outcome unknown')).toBeVisible()
    await shoot(app, 'ssh-dropped')
    await editorOf(page, 'notes.txt').focus()
    await page.keyboard.insertText('more ')
    await page.keyboard.press('ControlOrMeta+S')
    const toast = page.locator('[aria-live=polite]').getByText('ssh://box').first()
    await expect(toast).toBeVisible()
    await page.getByRole('button', { name: 'box · Link down' }).click()
    await expect(dialog.getByRole('region', { name: 'Does not apply there' })).toContainText('The sandbox')
    await inspectThemes(app, 'ssh-details')
    server.down = false
    await dialog.getByRole('button', { name: 'Reconnect' }).click()
    await expect(dialog.getByRole('button', { name: 'Reconnect' })).toBeHidden()
    await page.keyboard.press('Escape')
    await expect(page.getByRole('button', { name: 'box · Connected' })).toBeVisible()
    await expect(toast).toBeHidden()

    await page.getByRole('button', { name: /^Switch folder/ }).click()
    await expect(page.getByRole('menu')).toContainText(`ssh://box${folder}`)
    await expect(page.getByRole('menuitem', { name: 'Open a folder over SSH…' })).toBeVisible()
    await page.keyboard.press('Escape')
    await command(page, 'Open a folder over SSH…')
    await expect(dialog.getByLabel('Host', { exact: true })).toBeFocused()
  } finally {
    await server.close()
  }
})
