// Keys from the system, which alone reach a native menu.
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { onPath } from './launch/machine.ts'
import { expect, test } from './support/app.ts'
import { cardFrame, choose, turn } from './support/cards.ts'
import { calling } from './support/script.ts'
import { composer, xdotool } from './support/window.ts'

test('a shortcut works once inside a card, unless the card uses it, and not behind a dialog @desktop', async ({
  launch,
}) => {
  test.skip(!onPath('xdotool'), 'needs xdotool')
  const app = await launch()
  const { page, electron } = app
  const sidebar = page.getByRole('navigation').getByRole('button', { pressed: true })
  const palette = page.getByRole('dialog').getByRole('combobox')
  const handle = await electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].getNativeWindowHandle().readUInt32LE(),
  )
  const press = (...keys) => xdotool('windowfocus', '--sync', String(handle), 'key', ...keys)
  const html = `<input aria-label="Note" onkeydown="if (event.key === 'b' && event.ctrlKey) { this.value += 'bold'; return false }">`
  await turn(app, calling('card', { title: 'Notes', html }))
  const note = cardFrame(page, 'Notes').getByLabel('Note')
  // The browser sends the mouse to a frame by what it has last painted.
  const enterNote = () =>
    expect(async () => {
      await note.click()
      expect(await page.evaluate(() => document.activeElement.tagName)).toBe('IFRAME')
      await expect(note).toBeFocused({ timeout: 1000 })
    }).toPass()
  await enterNote()

  press('ctrl+b', 'ctrl+shift+p')
  await expect(palette).toBeFocused()
  await expect(note).toHaveValue('bold')
  press('ctrl+b', 'z')
  await expect(palette).toHaveValue(/z$/)
  press('Escape')
  await expect(palette).toBeHidden()
  await expect(sidebar).toHaveCount(1)
  await expect(note).toBeFocused()
  press('x')
  await expect(note).toHaveValue('boldx')

  await composer(page).focus()
  press('ctrl+b', 'z')
  await expect(composer(page)).toHaveValue('z')
  await expect(sidebar).toHaveCount(0)

  await test.step('the user’s own keys win, and the card’s tab is the one that closes', async () => {
    await choose(page, 'Notes', 'Open to the side')
    await expect(page.getByRole('tab', { name: 'Notes' })).toBeVisible()
    appendFileSync(join(app.home, 'settings.yaml'), '\nkeybindings: { tab.close: Mod+J }\n')
    const closeKeys = () =>
      electron.evaluate(({ Menu }) => Menu.getApplicationMenu().items[0].submenu.items.map((item) => item.accelerator))
    await expect.poll(closeKeys).toContain('CommandOrControl+J')
    await enterNote()
    press('ctrl+l')
    await expect(composer(page)).toBeFocused()
    await composer(page).click()
    await enterNote()
    press('ctrl+j')
    await expect(page.getByRole('tab', { name: 'Notes' })).toBeHidden()
    await expect(composer(page)).toHaveValue('z')
    await expect(composer(page)).toBeFocused()
  })
})
