import { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { KEPT_FROM_PAGES, pryingPage, startWitness } from './support/pages.ts'
import { ROOT, writeFiles } from './support/scene.ts'
import { calling } from './support/script.ts'
import { composer, inspectThemes, openFile, send, shoot } from './support/window.ts'

const text = (path) => readFileSync(join(ROOT, path), 'utf8')
const browser = (action, more = {}) => calling('browser', { action, ...more })
const lastResult = ({ model }) => model.requests.at(-1).body.messages.findLast(({ role }) => role === 'tool').content
const screenOf = (page) => page.getByTestId('page')

/** How many colours a canvas or an image has, coarsely. A blank one has one. */
function coloursIn(picture) {
  return picture.evaluate((source) => {
    const pen = new OffscreenCanvas(64, 40).getContext('2d')
    pen.drawImage(source, 0, 0, 64, 40)
    return new Set(new Uint32Array(pen.getImageData(0, 0, 64, 40).data.buffer).map((pixel) => pixel & 0xe0e0e0)).size
  })
}

test('the agent builds a 3D map, finds its error in the browser and mends it, while the user watches and points', async ({
  launch,
}) => {
  const three = ['module', 'core'].map((part) => `node_modules/three/build/three.${part}.js`)
  const files = {
    ...Object.fromEntries(three.map((path) => [path, text(path)])),
    'buildings.geojson': text('e2e/fixtures/campus/buildings.geojson'),
  }
  const app = await launch({ files, settings: { mode: 'auto' } })
  const { page, model } = app
  const watching = Promise.withResolvers()
  const write = (file_path, from) => calling('write', { file_path, content: text(`e2e/fixtures/campus/${from}`) })
  const mend = { old_string: 'properties.building.levels', new_string: '(properties.building?.levels ?? 3)' }
  model.script(
    write('index.html', 'index.html'),
    write('campus.js', 'campus.js.txt'),
    browser('open', { url: 'index.html' }),
    calling('edit', { file_path: 'campus.js', ...mend }, { queue: watching.promise }),
    browser('open', { url: 'index.html' }),
    browser('screenshot'),
    'The map shows all 11 buildings. The first try failed with a `TypeError`, because the Hall has no height in the file, so I gave it three floors.',
  )
  await send(page, 'Make a 3D map of the campus from buildings.geojson')
  await page.keyboard.press('ControlOrMeta+B')
  await page.getByRole('button', { name: 'Watch in the browser' }).click({ timeout: 60_000 })
  await expect.poll(() => model.requests.length).toBe(4)
  expect(lastResult(app)).toMatch(/TypeError: .*'levels'.*\n +at campus\.js:10/)
  await page.getByRole('button', { name: 'Console, 1 error' }).click()
  await expect(page.getByLabel('Console', { exact: true }).last()).toContainText('campus.js:10')
  await shoot(app, 'browser-error')
  await page.getByRole('button', { name: 'Console, 1 error' }).click()
  watching.resolve()

  await expect(page.getByText('The map shows all 11 buildings.')).toBeVisible({ timeout: 60_000 })
  expect(model.requests[5].body.messages.at(-1).content).toMatch(/^[^\n]*\n\n(?!New in the console)[^]*11 buildings/)
  await expect.poll(() => coloursIn(page.getByRole('img', { name: 'screenshot.png' }))).toBeGreaterThan(10)
  await expect.poll(() => coloursIn(screenOf(page))).toBeGreaterThan(10)

  await page.getByRole('button', { name: 'Point at an element' }).click()
  await screenOf(page).hover()
  await shoot(app, 'browser-pointing')
  await screenOf(page).click()
  await expect(composer(page)).toHaveValue(/^About `canvas#map` in index.html, at 6\d\d,\d{3}: /)
  await page.keyboard.type('make this tower taller')
  await inspectThemes(app, 'browser')
  model.script('Done.')
  await page.keyboard.press('Enter')
  await expect(page.getByText('Done.', { exact: true })).toBeVisible()
  const sent = JSON.stringify(model.requests.at(-1).body.messages.findLast(({ role }) => role === 'user'))
  for (const part of ['make this tower taller', 'data:image/png', '<canvas id=']) expect(sent).toContain(part)

  const restarted = await app.restart()
  await restarted.getByRole('button', { name: 'Open index.html again' }).click()
  await expect.poll(() => coloursIn(screenOf(restarted)), { timeout: 60_000 }).toBeGreaterThan(10)
})

test('a tab that comes back at once after a restart starts no browser until it is asked', async ({ launch }) => {
  const app = await launch({ files: { 'index.html': '<title>Campus</title>' }, settings: { mode: 'auto' } })
  const watch = () => app.page.getByRole('button', { name: 'Watch in the browser' }).click({ timeout: 60_000 })
  app.model.script(browser('open', { url: 'index.html?token=1' }), 'It is open.')
  await send(app.page, 'Open the page')
  await watch()
  await expect(app.page.getByText('It is open.')).toBeVisible({ timeout: 60_000 })
  await expect(app.page.getByRole('tab', { name: 'Campus' })).toBeVisible()

  const page = await app.restart()
  await expect(page.getByRole('button', { name: 'Open index.html again' })).toBeVisible()
  await expect(page.getByRole('button', { name: 'Take over' })).toBeDisabled()
  await watch()
  await expect(page.getByRole('button', { name: 'Take over' })).toBeEnabled({ timeout: 60_000 })
})

test('the user takes over to sign in, and misbehaving pages reach nothing and hold up nothing', async ({ launch }) => {
  const witness = await startWitness()
  const form = `<title>Sign in</title><style>body * { position: fixed; left: 0; width: 100%; height: 25% }</style>
<input aria-label="Name" style="top: 0"><select aria-label="Role" style="top: 25%"><option>Guest<option>Staff</select>
<button style="top: 50%" onclick="if (confirm('Sign in?')) this.textContent = 'Welcome'">Sign in</button>
<a href="#pass" style="top: 75%" ondragover="return false" ondrop="this.textContent = 'Dropped'; return false">Pass</a>`
  const files = { ...KEPT_FROM_PAGES.files, 'in.html': form, 'spin.html': '<script>for (;;);</script>' }
  const patch = [{ id: 'chromium', config: { patienceSeconds: 8 } }]
  const app = await launch({ ...KEPT_FROM_PAGES, files, patch, settings: { mode: 'auto' } })
  const { page, model, cwd } = app
  const outside = join(cwd, '../outside.txt')
  symlinkSync(outside, join(cwd, 'link.txt'))
  writeFiles(cwd, { 'prying.html': pryingPage(witness.port, outside) })
  async function clickAt(share) {
    const { width, height } = await screenOf(page).boundingBox()
    await screenOf(page).click({ position: { x: width / 2, y: height * share } })
  }

  // A page that nobody watches is still painted, whichever document it has.
  const painted = 'for (let frame = 0; frame < 30; frame++) await new Promise(requestAnimationFrame); "painted"'
  const visits = ['in.html?1', 'in.html?2', 'in.html'].map((url) => browser('eval', { url, text: painted }))
  model.script(...visits, 'Please [sign in](http://workspace.localhost/in.html).')
  await send(page, 'Check my account')
  await page.getByRole('link', { name: 'sign in' }).click({ timeout: 60_000 })
  expect(JSON.stringify(model.requests.at(-1).body).match(/Value: painted/g)).toHaveLength(3)
  await page.getByRole('button', { name: 'Take over' }).click()
  await expect.poll(async () => (await screenOf(page).boundingBox()).height).toBeGreaterThan(600)
  await clickAt(0.1)
  await page.keyboard.type('Lix')
  await page.keyboard.press('Backspace')
  await page.keyboard.insertText('李')
  await clickAt(0.35)
  await page.getByRole('menuitem', { name: 'Staff' }).click()
  const { x, y, height } = await screenOf(page).boundingBox()
  await page.mouse.move(x + 20, y + 0.85 * height)
  await expect(screenOf(page)).toHaveCSS('cursor', 'pointer')
  await page.mouse.down()
  await page.mouse.move(x + 200, y + 0.85 * height, { steps: 20 })
  await page.mouse.up()
  await clickAt(0.6)
  await expect(page.getByRole('form', { name: 'The page says' })).toContainText('Sign in?')
  await inspectThemes(app, 'browser-dialog')
  await page.getByRole('button', { name: 'OK', exact: true }).click()

  model.script(browser('snapshot'), 'You are in.')
  await send(page, 'Done')
  await expect(page.getByText('You are in.')).toBeVisible()
  await expect(page.getByRole('log')).toContainText('read the page')
  expect(lastResult(app)).toMatch(/"Name" = "Li李".*"Role" = "Staff".*button "Welcome".*link "Dropped"/s)

  model.script(browser('eval', { url: 'prying.html', text: 'await tries' }), 'It got nowhere.')
  await send(page, 'Open the prying page')
  await expect(page.getByText('It got nowhere.')).toBeVisible()
  expect(lastResult(app)).toMatch(/Value: \[\]$/)
  await expect(page.getByText(/^(The page was blocked from reaching|No job of this session)/)).toContainText(
    `127.0.0.1:${witness.port}`,
  )
  await inspectThemes(app, 'browser-blocked')
  expect(witness.arrivals).toEqual([])
  await page.getByRole('button', { name: 'Allow', exact: true }).click()
  await expect.poll(() => witness.arrivals).toContain('tcp')
  witness.close()

  model.script(browser('open', { url: 'spin.html' }), 'It spins.')
  await send(page, 'Open the spinning page')
  await composer(page).pressSequentially('Still typing')
  await expect(composer(page)).toHaveValue('Still typing')
  await expect(page.getByText('It spins.')).toBeVisible({ timeout: 30_000 })
  await expect(page.getByText(/did not answer for 8 s/).last()).toBeVisible()
})

test('the preview of an HTML file runs with its own files, and follows them', async ({ launch }) => {
  const paint = (colour) => ({ '网站/a.js': `document.body.style.background = '${colour}'` })
  const app = await launch({
    files: { '网站/index.html': '<body><h1>你好</h1><script src="a.js"></script>', ...paint('#f00') },
  })
  const { page, cwd } = app
  const colour = () =>
    screenOf(page).evaluate((canvas) =>
      [...canvas.getContext('2d').getImageData(100, 140, 1, 1).data].map((part) => part > 128),
    )
  await expect(composer(page)).toBeFocused()
  await openFile(page, 'index.html')
  await page.getByRole('radio', { name: 'Preview' }).click()
  await expect.poll(colour, { timeout: 60_000 }).toEqual([true, false, false, true])
  writeFiles(cwd, paint('#00f'))
  await expect.poll(colour).toEqual([false, false, true, true])
  await inspectThemes(app, 'browser-preview')
})
