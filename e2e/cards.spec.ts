import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { gzipSync } from 'node:zlib'
import type { Locator, Page } from '@playwright/test'
import { buildSync } from 'esbuild'
import { expect, test } from './support/app.ts'
import { cardFrame, cardOf, choose, download, openWindow, turn, typeInto } from './support/cards.ts'
import { calling } from './support/script.ts'
import { command, inspectThemes, shoot } from './support/window.ts'

const ORDER = `<p><label>Count <input id="count" type="number" oninput="card.save({ count: this.value })"></label>
<button class="primary" onclick="card.send('Price ' + count.value)">Ask the price</button></p>
<p><label>Note <input id="note"></label></p><p id="price"></p><p hidden id="load"></p>
<script>count.value = card.state?.count ?? 1; load.textContent = Math.random(); card.onData((data) => price.textContent = data.price)</script>`

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })

/** A point of an element, in shares of its width and height. */
async function spot(target: Locator, across = 0.5, down = 0.5) {
  const { x, y, width, height } = await target.boundingBox()
  return [x + width * across, y + height * down] as const
}

async function drag(page: Page, from: Locator, to: readonly [number, number], midway?: () => Promise<unknown>) {
  // The browser sends the mouse to the page or to a frame by what it has last painted.
  const painted = () =>
    page.evaluate(async () => {
      for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame)
    })
  await painted()
  await from.hover()
  await page.mouse.down()
  await painted()
  await page.mouse.move(...to, { steps: 6 })
  await midway?.()
  await page.mouse.up()
}

test('a card and the agent answer each other, and the card outlives errors, versions and forks', async ({ launch }) => {
  const app = await launch()
  const { page, model } = app
  const order = cardFrame(page, 'Order')
  await turn(app, calling('card', { title: 'Order', html: ORDER, data: { price: 'No price yet' } }))
  await expect(order.locator('#price')).toHaveText('No price yet')
  const load = await order.locator('#load').textContent()

  await test.step('a save waits for the next step, an action wakes, and data comes without a reload', async () => {
    const second = await openWindow(app, page.url())
    await expect(cardFrame(second, 'Order').getByLabel('Count')).toHaveValue('1')
    await typeInto(order.getByLabel('Count'), '7')
    await expect(cardFrame(second, 'Order').getByLabel('Count')).toHaveValue('7')
    await second.close()
    expect(model.requests).toHaveLength(2)

    model.script(calling('card', { id: 'c1', data: { price: '七件 84 元' } }), 'Priced.')
    await order.getByRole('button').click()
    await expect(order.locator('#price')).toHaveText('七件 84 元')
    expect(model.requests[2].raw).toContain(String.raw`saved this state: {\"count\":\"7\"}`)
    await expect(page.getByRole('note', { name: 'Sent by the card “Order”' })).toContainText('Price 7')
    await expect(order.locator('#load')).toHaveText(load)
    await expect(page.getByText('Priced.')).toBeVisible()
    await choose(page, 'Order', 'Reload')
    await expect(order.locator('#load')).not.toHaveText(load)
  })

  await test.step('an error is shown, and mended on request', async () => {
    await turn(app, calling('card', { id: 'c1', old_string: 'Math.random()', new_string: 'missing()' }))
    await expect(cardOf(page, 'Order')).toContainText('missing is not defined (line 4)')
    await inspectThemes(app, 'card-error')
    model.script(calling('card', { id: 'c1', html: `<h2>Mended</h2>${ORDER}` }), 'It is mended.')
    await button(page, 'Ask the agent to mend it').click()
    await expect(page.getByText('It is mended.')).toBeVisible()
    expect(model.requests.at(-2).raw).toContain('missing is not defined')
    await expect(order.getByRole('heading')).toHaveText('Mended')
    await expect(cardOf(page, 'Order')).not.toContainText('error')
  })

  await test.step('source, versions and export', async () => {
    await choose(page, 'Order', 'View source')
    await expect(page.getByRole('dialog')).toContainText('<h2>Mended</h2>')
    await page.keyboard.press('Escape')
    await choose(page, 'Order', 'Earlier versions')
    await page.getByRole('combobox', { name: 'Version' }).click()
    await page.getByRole('option', { name: 'Version 1' }).click()
    await expect(cardFrame(page, 'Version 1').getByLabel('Count')).toHaveValue('7')
    await inspectThemes(app, 'card-versions')
    await button(page, 'Restore this version').click()
    await expect(order.getByRole('heading')).toBeHidden()
    await expect(order.getByLabel('Count')).toHaveValue('7')

    const file = await download(app, () => choose(page, 'Order', 'Export as HTML'))
    const exported = await openWindow(app, pathToFileURL(file).href)
    await expect(exported.getByLabel('Count')).toHaveValue('7')
    await expect(exported.locator('#price')).toHaveText('七件 84 元')
    await exported.close()
  })

  await test.step('a fork has the card as it was then', async () => {
    await typeInto(order.getByLabel('Count'), '9')
    await button(page, 'Edit and resend').last().click()
    model.script('Forked.')
    await page.getByRole('dialog').getByRole('button', { name: /send/i }).click()
    await expect(page.getByText('Forked.')).toBeVisible()
    await expect(order.getByLabel('Count')).toHaveValue('7')
  })

  await test.step('the library', async () => {
    await choose(page, 'Order', 'Save to the library')
    await command(page, 'New session')
    await command(page, 'Card: Open the library')
    await inspectThemes(app, 'card-library')
    await button(page, 'Add to the conversation').click()
    await expect(order.getByLabel('Count')).toHaveValue('1')
    await turn(app)
    expect(model.requests.at(-1).raw).toContain('added by the user from their library')
    await choose(page, 'Order', 'Open the library')
    await button(page, 'Delete “Order”').click()
    await button(page, 'Delete').click()
    await expect(page.getByText('No saved cards')).toBeVisible()
  })
})

test('a card goes everywhere with what was typed in it, by mouse and by keyboard', async ({ launch }) => {
  test.slow()
  const app = await launch()
  let { page } = app
  await turn(app, calling('card', { title: 'Order', html: ORDER }))
  const card = () => cardOf(page, 'Order')
  const header = () => card().getByText('Order', { exact: true })
  const note = () => cardFrame(page, 'Order').getByLabel('Note')
  const chat = () => page.getByRole('log')
  const groupOfCard = () => page.locator('.dv-groupview', { has: page.getByRole('tab', { name: 'Order' }) })
  const floating = () => page.locator('.dv-resize-container')
  const movesAlive = await page.evaluate(() => 'moveBefore' in document.body)
  let typed = ''
  let load: string | undefined

  async function expectAt(where: string) {
    await expect(card()).toHaveAttribute('data-where', where)
    await expect(note()).toHaveValue(typed)
    const present = await cardFrame(page, 'Order').locator('#load').textContent()
    if (movesAlive) expect.soft(present, `not reloaded after "${typed}"`).toBe(load ?? present)
    load = present
    await note().click()
    await page.keyboard.press('End')
    await page.keyboard.type(`${where} 半`)
    await expect(note()).toHaveValue((typed += `${where} 半`))
  }

  await expectAt('chat')

  await test.step('dragged to a split, a float, a tab and back', async () => {
    await drag(page, header(), await spot(chat(), 0.98), () => page.keyboard.press('Escape'))
    await expectAt('chat')
    await drag(page, header(), await spot(chat(), 0.98), () => shoot(app, 'card-dragging'))
    await expectAt('tab')
    await expect(chat()).toContainText('Order is in its own tab')
    expect((await card().boundingBox()).x).toBeGreaterThan((await spot(chat(), 0.99))[0])
    await inspectThemes(app, 'card-split')
    // Both edges are dragged across the card's frame.
    const sidebarEdge = page.getByRole('separator', { name: 'Resize the sidebar' })
    const narrow = await spot(sidebarEdge)
    await drag(page, sidebarEdge, await spot(card()))
    await expect(sidebarEdge).toHaveAttribute('aria-valuenow', await sidebarEdge.getAttribute('aria-valuemax'))
    await drag(page, sidebarEdge, narrow)
    const { x: left, y: top } = await card().boundingBox()
    await drag(page, page.locator('.dv-sash'), [left + 100, top + 300])
    await expect.poll(async () => (await card().boundingBox()).x).toBeGreaterThan(left + 90)
    await drag(page, header(), await spot(chat()))
    await expectAt('chat')

    await drag(page, header(), await spot(chat(), 0.4, 0.7))
    await expectAt('tab')
    await expect(floating()).toBeVisible()
    await shoot(app, 'card-floating')
    await drag(page, header(), await spot(page.getByRole('tablist').first(), 0.5))
    await expectAt('tab')
    await expect(groupOfCard().getByRole('tab')).toHaveCount(2)
    await groupOfCard().getByRole('tab').first().click()
    await button(page, 'Bring back').click()
    await expectAt('chat')
  })

  await test.step('arranged on the board, where it still reaches its session', async () => {
    await header().click()
    await command(page, 'Card: Open the board')
    await drag(page, header(), await spot(page.locator('[data-board]'), 0.2, 0.1))
    await expectAt('board')
    const before = await card().boundingBox()
    const [x, y] = await spot(header())
    await drag(page, header(), [x, y + 96])
    await expect.poll(() => card().boundingBox()).toEqual({ ...before, y: before.y + 96 })
    const corner = button(page, 'Resize “Order” with the arrow keys')
    const [right, bottom] = await spot(corner)
    await drag(page, corner, [right - 64, bottom - 80])
    await corner.press('ArrowDown')
    await button(page, 'Move “Order” with the arrow keys').press('ArrowRight')
    const arranged = { x: before.x + 16, y: before.y + 96, width: before.width - 64, height: before.height - 64 }
    await expect.poll(() => card().boundingBox()).toEqual(arranged)
    await expectAt('board')
    app.model.script('Heard from the board.')
    await cardFrame(page, 'Order').getByRole('button').click()
    await expect(page.getByText('Heard from the board.')).toBeVisible()
    await inspectThemes(app, 'card-board')

    page = await app.restart()
    load = undefined
    await expectAt('board')
    await expect.poll(() => card().boundingBox()).toEqual(arranged)
    await drag(page, header(), await spot(chat()))
    await expectAt('chat')
  })

  await test.step('moved by commands', async () => {
    for (const [label, where, floats] of [
      ['Float', 'tab', 1],
      ['Open to the side', 'tab', 0],
      ['Put on the board', 'board', 0],
      ['Open as a tab', 'tab', 0],
      ['Return to the chat', 'chat', 0],
    ] as const) {
      // Out past the card's three controls, because the window hears no key that is pressed inside it.
      for (let presses = 0; presses < 3; presses++) await page.keyboard.press('Shift+Tab', { delay: 50 })
      await expect(button(page, 'Actions for “Order”')).toBeFocused()
      await command(page, `Card: ${label}`)
      await expect(card()).toBeFocused()
      await expect(floating()).toHaveCount(floats)
      await expectAt(where)
    }
  })

  await test.step('scrolled away, updated there, and found again', async () => {
    await turn(app, { text: 'A line.\n\n'.repeat(90), calls: [{ name: 'card', args: { title: 'End', html: 'End' } }] })
    await expect(card()).toHaveCount(0)
    for (const price of ['12', '13']) {
      await turn(app, calling('card', { id: 'c1', data: { price } }))
      await expect(page.getByText('“Order” was updated.')).toBeVisible()
      await shoot(app, 'card-updated')
      await button(page, 'Show').click()
      await expect(card()).toBeInViewport()
      await expect(page.getByText('“Order” was updated.')).toBeHidden()
      await expect(cardFrame(page, 'Order').locator('#price')).toHaveText(price)
      await expectAt('chat')
    }
  })
})

test('a card fits its content, follows the theme, draws offline, and may use the MCP Apps library', async ({
  launch,
}) => {
  const app = await launch()
  const { page, model } = app
  const html = `<script src="https://cdn.invalid/chart.js"></script><div style="height: 180px"><canvas id="plot"></canvas></div>
    <pre class="mermaid">graph LR; Cart --> 付款 --> Done</pre>
    <details><summary>More</summary><p style="height: 100px; margin: 0"><a href="https://example.invalid/?a=1">Terms</a>
    <button onclick="card.download('sales.csv', 'Jan,3')">Table</button></p></details>
    <script>mermaid.initialize({ startOnLoad: true })
    new Chart(plot, { type: 'bar', data: { labels: ['Jan', 'Feb', 'Mar'], datasets: [{ label: 'Sales', data: [3, 5, 4] }] }, options: { maintainAspectRatio: false, animation: false } })</script>`
  await turn(app, calling('card', { title: 'Sales', html }))
  const sales = cardFrame(page, 'Sales')
  await expect(sales.locator('.mermaid svg')).toContainText('付款')
  await expect(cardOf(page, 'Sales')).not.toContainText('error')

  const look = () =>
    sales.locator('canvas').evaluate((canvas) => ({
      page: getComputedStyle(document.documentElement).backgroundColor,
      ticks: Chart.getChart(canvas).scales.x.getLabelItems()[0].options.color,
      bar: Chart.getChart(canvas).getDatasetMeta(0).data[0].options.backgroundColor,
      diagram:
        Number(getComputedStyle(document.querySelector('.nodeLabel') ?? canvas).color.match(/\d+/)) > 128
          ? 'light text'
          : 'dark text',
    }))
  const bar = 'rgba(54, 162, 235, 0.5)'
  await page.emulateMedia({ colorScheme: 'dark' })
  await expect(sales.locator('.mermaid svg')).toContainText('付款')
  await expect.poll(look).toEqual({ page: 'rgb(27, 27, 31)', ticks: '#a6a6b2', bar, diagram: 'light text' })
  await shoot(app, 'card-chart-dark')
  await page.emulateMedia({ colorScheme: 'light' })
  await expect.poll(look).toEqual({ page: 'rgb(255, 255, 255)', ticks: '#5f5f6b', bar, diagram: 'dark text' })
  await shoot(app, 'card-chart-light')

  const height = async () => (await page.locator('iframe').boundingBox()).height
  await expect.poll(() => sales.locator('html').evaluate((root) => root.offsetHeight - innerHeight)).toBe(0)
  const closed = await height()
  await sales.getByText('More').click()
  await expect.poll(height).toBe(closed + 100)
  await sales.getByRole('link').click()
  await expect(page.getByRole('dialog')).toContainText('https://example.invalid/?a=1')
  await button(page, 'Cancel').click()
  await sales.getByRole('button').click()
  expect(readFileSync(await download(app, () => button(page, 'Save').click()), 'utf8')).toBe('Jan,3')
  await sales.getByText('More').click()
  await expect.poll(height).toBe(closed)

  // The library is larger than a page may be, so the page unpacks it.
  const { outputFiles } = buildSync({
    entryPoints: [fileURLToPath(import.meta.resolve('@modelcontextprotocol/ext-apps/app-with-deps'))],
    bundle: true,
    minify: true,
    write: false,
    globalName: 'apps',
  })
  const real = `<button id="ask">Waiting</button><script type="module">
    const packed = Uint8Array.from(atob('${gzipSync(outputFiles[0].text).toString('base64')}'), (each) => each.charCodeAt(0))
    const source = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'))).text()
    const app = new (new Function(source + '; return apps.App')())({ name: 'Real', version: '1' })
    app.ontoolresult = ({ structuredContent }) => ask.textContent = app.getHostVersion().name + ' says ' + structuredContent.data.word
    ask.onclick = () => app.sendMessage({ role: 'user', content: [{ type: 'text', text: 'From the real App' }] })
    await app.connect()</script>`
  await turn(app, calling('card', { title: 'Real', html: real, data: { word: 'one' } }))
  const ask = cardFrame(page, 'Real').getByRole('button')
  await expect(ask).toHaveText('Bridle says one')
  model.script(calling('card', { id: 'c2', data: { word: 'two' } }), 'Received.')
  await ask.click()
  await expect(ask).toHaveText('Bridle says two')
  await expect(page.getByText('Received.')).toBeVisible()
  expect(model.requests.at(-1).raw).toContain('From the real App')

  appendFileSync(join(app.home, 'settings.yaml'), 'language: zh\n')
  await button(page, '“Real”的操作').click()
  await expect(page.getByRole('menuitem', { name: '放到看板' })).toBeVisible()
  await shoot(app, 'card-menu-zh')
})
