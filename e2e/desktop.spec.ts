import { expect, test } from './support/app.ts'
import { composer, send } from './support/window.ts'

test('when the kernel dies it is restarted, and the window carries on @desktop', async ({ launch }) => {
  const { page, model, killKernel } = await launch()
  model.script({ text: 'Half an answer', hold: new Promise(() => {}) }, 'The whole answer')
  await send(page, 'Hello')
  await expect(page.getByText('Half an answer')).toBeVisible()
  await composer(page).fill('a draft')

  await killKernel()
  await page.getByRole('button', { name: 'Continue' }).press('Enter')
  await expect(page.getByText('The whole answer')).toBeVisible()
  await expect(composer(page)).toBeFocused()
  await expect(composer(page)).toHaveValue('a draft')
})

test('a window that is still starting when the kernel dies goes on with the next kernel @desktop', async ({
  launch,
}) => {
  test.skip(process.platform === 'win32', 'needs SIGSTOP')
  const { page, electron } = await launch()
  await expect(composer(page)).toBeVisible()
  const pid = await electron.evaluate(({ app }) => app.getAppMetrics().find(({ name }) => name === 'Bridle kernel').pid)
  process.kill(pid, 'SIGSTOP')
  try {
    await page.reload()
    await expect(page.getByLabel('Starting')).toBeVisible()
  } finally {
    process.kill(pid, 'SIGKILL')
  }
  await expect(composer(page)).toBeVisible()
})

test('a kernel that cannot boot says why in the window @desktop', async ({ launch }) => {
  const { page } = await launch({ patch: [{ id: 'policy', disabled: true }] })
  await expect(page.getByText('the row "policy" cannot be patched')).toBeVisible()
})

test('the page is sandboxed, runs no injected script and cannot be led away @desktop', async ({ launch }) => {
  const { page, electron, model } = await launch()
  const link = 'https://example.test/page'
  model.script(`See [the page](${link}).`)
  await send(page, 'Hello')
  // The one thing that is not real here: a browser of the system would outlive the test.
  await electron.evaluate(({ shell }) => {
    globalThis.opened = []
    shell.openExternal = async (url) => void globalThis.opened.push(url)
  })
  await page.getByRole('link', { name: 'the page' }).click()
  await expect.poll(() => electron.evaluate(() => globalThis.opened)).toEqual([link])

  const preferences = await electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows().map(({ webContents }) => webContents.getLastWebPreferences()),
  )
  expect(preferences).toMatchObject([{ sandbox: true, contextIsolation: true, nodeIntegration: false }])

  const reach = await page.evaluate(async (url) => {
    document.head.append(Object.assign(document.createElement('script'), { text: 'window.injected = true' }))
    const fetched = await fetch(`${url}/models`, { mode: 'no-cors' }).then(Boolean, () => false)
    return { injected: 'injected' in window, fetched, node: 'require' in window, bridge: Object.keys(window.bridle) }
  }, model.url)
  expect(reach).toEqual({
    injected: false,
    fetched: false,
    node: false,
    bridge: ['connect', 'setMenus', 'paste', 'setZoomLevel'],
  })

  const stopped = await electron.evaluate(({ BrowserWindow }, url) => {
    const [{ webContents }] = BrowserWindow.getAllWindows()
    void webContents.executeJavaScript(`location.href = ${JSON.stringify(url)}`)
    return new Promise((resolve) => webContents.once('will-navigate', (event) => resolve(event.defaultPrevented)))
  }, `${model.url}/models`)
  expect([stopped, model.listings]).toEqual([true, []])
})
