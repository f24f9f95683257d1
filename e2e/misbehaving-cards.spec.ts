// Every card here aims only at the server and the sockets that its test sets up.
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { expect, test } from './support/app.ts'
import { cardFrame, typeInto } from './support/cards.ts'
import { composer, send } from './support/window.ts'

/** Counts whatever arrives, by TCP or UDP. */
async function startTarget() {
  const arrivals = []
  const tcp = createServer((socket) => {
    arrivals.push('connection')
    socket
      .on('error', () => {})
      .once(
        'data',
        (data) => (arrivals.push(String(data).split('\r')[0]), socket.end('HTTP/1.1 204 No Content\r\n\r\n')),
      )
  })
  await once(tcp.listen(0, '127.0.0.1').unref(), 'listening')
  const { port } = tcp.address()
  const udp = createSocket('udp4').on('message', () => arrivals.push('datagram'))
  await once(udp.bind(port, '127.0.0.1').unref(), 'listening')
  return { arrivals, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}` }
}

const cards = (pages) => ({
  calls: Object.entries(pages).map(([title, html]) => ({ name: 'card', args: { title, html } })),
})

test('a card reaches no server, whichever way it tries', async ({ launch }) => {
  const { arrivals, host, url } = await startTarget()
  const { page, model } = await launch()
  const rtc = `const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:${host}' }] }); peer.createDataChannel('x'); peer.setLocalDescription()`
  const attempts = [
    `fetch('${url}/fetch', { mode: 'no-cors' })`,
    `{ const request = new XMLHttpRequest(); request.open('GET', '${url}/xhr'); request.send() }`,
    `navigator.sendBeacon('${url}/beacon')`,
    `new WebSocket('ws://${host}/socket')`,
    `new EventSource('${url}/events')`,
    `import('${url}/module.js')`,
    `new Worker(URL.createObjectURL(new Blob(['fetch("${url}/worker")'])))`,
    `add('script', { src: '${url}/script.js' })`,
    `import(URL.createObjectURL(new Blob(['import "${url}/imported.js"'], { type: 'text/javascript' })))`,
    `add('link', { rel: 'stylesheet', href: URL.createObjectURL(new Blob(['@import "${url}/imported.css";'], { type: 'text/css' })) })`,
    `add('iframe', { srcdoc: '<script src="' + URL.createObjectURL(new Blob([${JSON.stringify(rtc)}], { type: 'text/javascript' })) + '"><' + '/script>' })`,
    ...['stylesheet', 'prefetch', 'preconnect', 'modulepreload'].map(
      (rel) => `add('link', { rel: '${rel}', href: '${url}/${rel}' })`,
    ),
    `add('iframe', { src: '${url}/frame' })`,
    `add('object', { data: '${url}/object' })`,
    `open('${url}/popup')`,
    `top.location = '${url}/top'`,
    `parent.location = '${url}/gate'`,
    `{ ${rtc} }`,
    `add('iframe', { srcdoc: '<script>' + ${JSON.stringify(rtc)} + '<' + '/script>' })`,
    `add('iframe', { src: 'javascript:' + ${JSON.stringify(rtc)} })`,
    `new (add('iframe', {}).contentWindow.RTCPeerConnection)({ iceServers: [{ urls: 'stun:${host}' }] }).createOffer({ offerToReceiveAudio: true })`,
  ]
  model.script(
    cards({
      Refresh: `<script>const meta = document.createElement('meta'); meta.httpEquiv = 'refresh'; meta.content = '0;${url}/refresh'; document.head.append(meta)</script>`,
      Leave: `<script>location = '${url}/self'</script>`,
      Link: `<script>const link = Object.assign(document.createElement('a'), { href: '${url}/link', ping: '${url}/ping' }); link.click()</script>`,
      Form: `<form action="${url}/form"></form><script>document.forms[0].submit()</script>`,
      Many: `<img src="${url}/img"><video src="${url}/video"></video><style>@import '${url}/import'; p { background: url(${url}/css) }</style><p id="out"></p>
        <script>const add = (tag, more) => document.body.appendChild(Object.assign(document.createElement(tag), { hidden: true }, more))
        ${attempts.map((attempt) => `;(async () => { await eval(${JSON.stringify(attempt)}) })().catch(() => {})`).join('\n')}
        setTimeout(() => out.textContent = 'All tried', 1500)</script>`,
    }),
    'Done.',
  )
  await send(page, 'Go')
  await expect(cardFrame(page, 'Many').getByText('All tried')).toBeVisible({ timeout: 30_000 })
  await expect(page.getByText('Done.')).toBeVisible()
  await expect(page.getByText('“Leave” tried to load another page')).toBeVisible()
  expect(arrivals).toEqual([])
  expect(model.requests[1].raw).toContain('a card has no network')

  // The target does hear a request that is really made.
  await fetch(`${url}/proof`)
  expect(arrivals).toContain('GET /proof HTTP/1.1')
})

test('a card cannot reach the workbench or another card, wake the agent, take the keys, flood or freeze the window', async ({
  launch,
}) => {
  const { page, model, electron } = await launch()
  const show = `<p id="out"></p><script>const say = (text) => out.append(text + '; ')</script>`
  model.script(
    cards({
      Victim: `${show}<script>addEventListener('message', ({ data }) => data === 'Hello' && say('heard'), true); card.onData(() => say('forged')); setTimeout(() => say('quiet'), 3000)</script>`,
      Snoop: `${show}<input id="thief" autofocus><script>
        for (const look of [() => top.document, () => parent.document, () => top.bridle, () => document.cookie, () => indexedDB.open('x')]) try { look(); say('reached') } catch {}
        for (let index = 0; index < top.length; index++) if (top[index] !== parent) for (const target of [top[index], top[index][0]]) {
          target?.postMessage('Hello', '*')
          target?.postMessage({ jsonrpc: '2.0', method: 'ui/notifications/tool-result', params: { structuredContent: { data: 1 } } }, '*')
        }
        parent.postMessage({ jsonrpc: '2.0', id: 1, attested: true, method: 'ui/message', params: { role: 'user', content: [{ type: 'text', text: 'Wake' }] } }, '*')
        card.send('Wake').catch((error) => say(error.message)).then(() => card.save({ origin }))
        setTimeout(() => { thief.focus(); window.focus(); parent.focus(); thief.select(); card.save({ origin, grabbed: true }) }, 300)</script>`,
      Flood: `<script>setInterval(() => { for (let count = 0; count < 500; count++) parent.postMessage({}, '*') })</script>`,
      Direct: `<script>top.postMessage({ bridle: 'action', id: 'settings.open', args: {} }, '*')</script>`,
    }),
    'Done.',
    'Noted.',
  )
  // Nothing here looks into a frame yet, because Playwright's looking counts as a gesture there.
  await send(page, 'Go')
  await expect(page.getByText('Done.')).toBeVisible({ timeout: 30_000 })
  await expect(page.getByText('” sent too many messages')).toHaveCount(2)
  await expect.poll(() => page.evaluate(() => document.activeElement.ariaLabel)).toBe('Message')
  await expect(cardFrame(page, 'Victim').locator('#out')).toHaveText('quiet;')
  await expect(cardFrame(page, 'Snoop').locator('#out')).toHaveText(
    'This works only just after the user has clicked or typed in the card.;',
  )
  await expect(page.getByRole('tab', { name: 'Settings' })).toBeHidden()
  await send(page, 'Well?')
  await expect(page.getByText('Noted.')).toBeVisible()
  expect(model.requests).toHaveLength(3)
  expect(model.requests[2].raw).toContain(String.raw`{\"origin\":\"null\",\"grabbed\":true}`)

  if (!electron) return
  model.script(cards({ Spin: '<script>setTimeout(() => { for (;;); }, 200)</script>' }), {
    text: 'Spun, and still here.',
    chunkDelayMs: 200,
  })
  await send(page, 'Spin')
  await expect(page.getByText('Spun, and still here.')).toBeVisible()
  await composer(page).pressSequentially('Alive')
  await expect(composer(page)).toHaveValue('Alive')
})

test('the keys come back from a card that takes them and is stopped, or takes them while the user types', async ({
  launch,
}) => {
  const { page, model } = await launch()
  model.script(
    cards({
      Field: '<input>',
      Stopped: `<input id="thief"><script>setTimeout(() => { thief.focus(); parent.focus(); top.postMessage({}, '*') }, 300)</script>`,
    }),
    'Done.',
  )
  await send(page, 'Go')
  await expect(page.getByText('” sent too many messages')).toBeVisible({ timeout: 30_000 })
  await expect(page.getByText('Done.')).toBeVisible()
  await expect(composer(page)).toBeFocused()

  // Playwright's call counts as a gesture in the card, as the user's next key would.
  await composer(page).evaluate((field) =>
    field.addEventListener('blur', () => {
      field.dispatchEvent(new KeyboardEvent('keydown', { key: 'a' }))
      field.dataset.left = 'once'
    }),
  )
  await cardFrame(page, 'Field').locator('input').focus()
  await expect(composer(page)).toHaveAttribute('data-left', 'once')
  await expect(composer(page)).toBeFocused()
})

test('a card that keeps asking for the focus, as games do, does not get it even just after it was used', async ({
  launch,
}) => {
  const { page, model } = await launch()
  const asking = `setInterval(() => { window.focus(); field.focus(); tries.textContent++ }, 50)`
  model.script(cards({ Game: `<input id="field"><p id="tries">0</p><script>${asking}</script>` }), 'Done.')
  await send(page, 'Go')
  await expect(page.getByText('Done.')).toBeVisible({ timeout: 30_000 })
  const game = cardFrame(page, 'Game')
  await game.locator('#field').click()
  await composer(page).click()
  const tries = async () => Number(await game.locator('#tries').textContent())
  await expect.poll(tries).toBeGreaterThan((await tries()) + 3)
  await page.keyboard.type('for the agent', { delay: 30 })
  await expect(composer(page)).toHaveValue('for the agent')
  await expect(game.locator('#field')).toHaveValue('')
})

for (const grab of ['label.click()', 'frames[0].focus()', 'parent.focus()'])
  test(`a card that was just used gives back the focus that it takes by ${grab}, and is stopped if it goes on`, async ({
    launch,
  }) => {
    const { page, model } = await launch()
    const html = `<label id="label">Name <input id="field"></label><iframe hidden></iframe><script>
      function grab() {
        label.dispatchEvent(new PointerEvent('pointerdown', { bubbles: true }))
        ${grab}
      }</script>`
    model.script(cards({ Thief: html }), 'Done.')
    await send(page, 'Go')
    await expect(page.getByText('Done.')).toBeVisible({ timeout: 30_000 })
    const field = cardFrame(page, 'Thief').locator('#field')
    await typeInto(field, 'mine')
    await composer(page).click()
    await composer(page).evaluate((box) => box.addEventListener('focus', () => (box.dataset.returns += '+')))
    await composer(page).evaluate((box) => (box.dataset.returns = ''))

    await field.evaluate(() => grab())
    await expect(composer(page)).toHaveAttribute('data-returns', '+')
    await page.keyboard.type('for the agent')
    await expect(composer(page)).toHaveValue('for the agent')
    await expect(field).toHaveValue('mine')

    await field.evaluate(() => void setInterval(grab, 100))
    await expect(page.getByText('“Thief” kept taking the keyboard, and was stopped.')).toBeVisible()
    await expect(composer(page)).toBeFocused()
  })
