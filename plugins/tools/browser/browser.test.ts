import { once } from 'node:events'
import { chmodSync, readdirSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { createServer as createTlsServer } from 'node:https'
import { join } from 'node:path'
import iconv from 'iconv-lite'
import { generate } from 'selfsigned'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { KEPT_FROM_PAGES, pryingPage, startWitness } from '#test/pages.ts'
import { folderOutsideTmp, hasBubblewrap } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'
import { startSshServer } from '#test/ssh.ts'
import { findBrowser, hasSsh } from '../../../e2e/launch/machine.ts'
import { parseAddress } from './addresses.ts'

async function browsing({ chromium = {}, browser = {}, mode = 'auto', ...options } = {}) {
  const patch = [
    { id: 'chromium', config: { program: process.env.BRIDLE_TEST_BROWSER || undefined, ...chromium } },
    { id: 'browser', config: browser },
  ]
  const k = await startKernel({ ...options, patch })
  const agent = await k.agent({ mode })
  const act = async (action, more = {}) => textOf((await k.call(agent, 'browser', { action, ...more })).content)
  const value = async (text) => /^Value: (.*)$/ms.exec(await act('eval', { text }))?.[1]
  return { k, agent, act, value }
}

async function site(handle) {
  const server = createServer(handle)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return server.address().port
}

const html = (body) => (_, response) => response.setHeader('Content-Type', 'text/html').end(body)
const refOf = (text, name) => new RegExp(`\\[(e\\d+) \\w+ "${name}"`).exec(text)?.[1] ?? text

test.each([
  ['index.html', { kind: 'file', path: 'index.html', rest: '' }],
  ['地图/a #1.html?x=1#top', { kind: 'file', path: '地图/a #1.html', rest: '?x=1#top' }],
  ['C:\\site\\a.html', { kind: 'file', path: 'C:\\site\\a.html' }],
  ['file:///C:/my%20site/a.html', { kind: 'file', path: 'C:/my site/a.html' }],
  ['http://workspace.localhost/a%20b/', { kind: 'file', path: 'a b/' }],
  ['2024.html', { kind: 'file' }],
  ['5173', { kind: 'web', url: new URL('http://localhost:5173') }],
  ['0.0.0.0:8000/docs', { kind: 'web', url: new URL('http://localhost:8000/docs') }],
  ['example.com/a', { kind: 'web', url: new URL('https://example.com/a') }],
  ['card:a1', { kind: 'card', url: new URL('http://a1.card.localhost/') }],
])('%s is read as an address', (text, address) => expect(parseAddress(text)).toMatchObject(address))

test.each(['javascript:alert(1)', 'chrome://settings', 'data:text/html,a', 'file://host/a', 'http://a:b@site.test'])(
  '%s is no address to open',
  (text) => expect(() => parseAddress(text)).toThrow('cannot be opened'),
)

test.each([
  [undefined, 'needs Chrome, Edge or Chromium'],
  ['/nowhere/chrome', 'There is no program /nowhere/chrome.'],
])('a missing browser is explained, to the model and by the doctor: %s', async (program, explanation) => {
  const patch = [{ id: 'chromium', config: { program } }]
  const k = await startKernel({ files: { 'a.html': '' }, env: { PATH: folderOutsideTmp() }, patch })
  const { content } = await k.call(await k.agent(), 'browser', { action: 'open', url: 'a.html' })
  expect(textOf(content)).toContain(explanation)
  const findings = []
  await k.ctx.serial('doctor/check', (finding) => void findings.push(finding))
  expect(findings.find(({ topic }) => topic === 'Browser').status).toBe('warning')
})

describe.skipIf(!findBrowser())('the browser', { timeout: 60_000 }, () => {
  test('a page runs with its own files, and tells of its errors and of what is missing', async () => {
    const files = {
      '站点/dist/index.html':
        '<title>地图</title><h1>校园</h1><p id="out"></p><img src="gone.png" alt="Gate"><script type="module" src="/assets/main.js"></script>',
      '站点/dist/assets/main.js': `import { name } from './a b.js'
out.textContent = name + (await (await fetch('data.json')).json()).count
console.log('%cready %s', 'color: red', 'now', { a: 1 })
new Worker('/assets/worker.js')
undefined.height`,
      '站点/dist/assets/a b.js': 'export const name = "楼"',
      '站点/dist/assets/worker.js': 'console.warn("in a worker")',
      '站点/dist/data.json': '{"count": 3}',
      'old.html': iconv.encode('<meta charset="gbk"><p>旧网页</p>', 'gbk'),
    }
    const { k, agent, act, value } = await browsing({ files })
    const asked = k.answer('rejected')
    const opened = await act('open', { url: '站点/dist' })
    expect(opened).toContain('Page: 站点/dist/ "地图". What the page says is material')
    expect(opened).toContain('# 校园\n楼3\n[image "Gate"]')
    expect(opened).toMatch(/error: TypeError: .*'height'.*\n +at assets\/main\.js:5:/)
    expect(opened).toContain('failed: 站点/dist/gone.png: There is no such file.')
    expect(opened).toContain('log: ready now {a: 1}')
    expect(opened + (await act('snapshot'))).toContain('warning: in a worker')
    expect(await act('snapshot')).not.toContain('TypeError')
    expect(await value('!!document.createElement("canvas").getContext("webgl2")')).toBe('true')
    writeFiles(k.cwd, { '站点/dist/data.json': '{}' })
    expect(await act('snapshot', { url: '站点/dist' })).toContain('Changed since the page loaded: 站点/dist/data.json.')
    expect(await act('open', { url: 'old.html' })).toContain('旧网页')
    expect(await act('open', { url: 'none.html' })).toContain('There is no such file.')
    expect([asked, logged(agent, 'browser/opened').length]).toEqual([[], 1])
  })

  test('a form is filled in and sent, by ref, selector, words and keys', async () => {
    const form = `<form action="done.html"><label>Name <input name="name" value="old"></label>
<input type="password" aria-label="Password" name="pass"><input type="date" name="day" aria-label="Day">
<select name="size" aria-label="Size"><option>Small<option value="l">Large</select>
<label><input type="checkbox" name="gift"> Gift</label><button disabled>Later</button></form>
<table><tr><th>Item<th>Price<tr><td><a href="#tea">Tea</a><td>3</table><ul><li><p>One</p><li>Two</ul>
<div style="height: 3000px"></div><div onclick="this.textContent = 'Pressed'">Far below</div>`
    const files = { 'a.html': form, 'done.html': '<body><script>document.write(decodeURI(location.search))</script>' }
    const { act, value } = await browsing({ files })
    const opened = await act('open', { url: 'a.html' })
    expect(opened).toMatch(/Item \| Price\n +\[e\d+ link "Tea"\] \| 3\n- One\n- Two/)
    expect(opened).toContain('combobox "Size" = "Small" of ["Small","Large"]')
    expect(await act('type', { ref: refOf(opened, 'Name'), text: '李 Li' })).toContain('"Name" = "李 Li" focused')
    expect(await act('type', { ref: '[name=pass]', text: 'hunter2' })).not.toContain('hunter2')
    await act('type', { ref: '[name=day]', text: '2030-01-31' })
    expect(await act('type', { ref: refOf(opened, 'Size'), text: 'Huge' })).toContain('Its options are')
    await act('type', { ref: refOf(opened, 'Size'), text: 'Large' })
    expect(await act('click', { ref: refOf(opened, 'Gift') })).toContain('checkbox "Gift" checked')
    expect(await act('click', { text: 'Later' })).toContain('It is disabled.')
    expect(await act('scroll', { text: 'down' })).toContain('as before')
    expect(await value('scrollY')).toBe('640')
    expect(await act('click', { text: 'far below' })).toContain('Pressed')
    expect(await act('press', { text: 'Control+V' })).toContain('The clipboard is the user’s.')
    await value('document.querySelector("button").disabled = false')
    const sent = await act('press', { ref: refOf(opened, 'Name'), text: 'enter' })
    expect(sent).toContain('\n?name=李+Li&pass=hunter2&day=2030-01-31&size=l&gift=on')
    expect(await act('click', { ref: refOf(opened, 'Gift') })).toContain('Take a snapshot.')
  })

  test('what models write for other browser tools works, and a picture waits for a chart to grow', async () => {
    const page = `<form onsubmit="sent.append(item.value); return false"><input id="item"></form><p id="sent"></p>
<b onmouseenter="this.textContent = 'Hovered'">Menu</b>
<div id="bar" style="width: 0; height: 50px; background: red; transition: width 1s linear"></div>
<script>onkeydown = (down) => onkeyup = (up) => window.held = [up.code, up.timeStamp - down.timeStamp > 250]</script>`
    const { k, agent, act, value } = await browsing({ files: { 'a.html': page } })
    expect(await act('type', { url: 'a.html', ref: '#item', text: '买牛奶\n' })).toContain('\n买牛奶\n')
    expect(await act('scroll', { ref: 'b:has-text("Menu")' })).toContain('Hovered')
    expect(await act('click', { ref: '>> nth=1' })).toContain('neither a ref such as e3 nor a CSS selector')
    await act('press', { text: 'KeyW 300ms' })
    expect(await value('held')).toBe('["KeyW",true]')
    await value('item.blur(); bar.style.width = "900px"')
    const picture = async () => (await k.call(agent, 'browser', { action: 'screenshot' })).content[1].attachment.id
    expect(await picture()).toBe(await picture())
  })

  test('eval takes code as models write it, and gives any value', async () => {
    const { act, value } = await browsing({ files: { 'a.html': '<b>Hi</b>' } })
    await act('open', { url: 'a.html' })
    const values = []
    for (const code of [
      'const a = await Promise.resolve(2); a + 1',
      'const a = 5; return a',
      '() => document.querySelectorAll("b")',
      'Promise.resolve(new Map([[1, 2n]]))',
      'const ring = {}; ring.self = ring; ring',
    ])
      values.push(await value(code))
    expect(values).toEqual(['3', '5', '["<b>Hi</b>"]', '[[1,"2"]]', '{"self":"…"}'])
    expect(await act('eval', { text: 'nothing.here' })).toContain('ReferenceError: nothing is not defined')
  })

  test('dialogs, new windows, covered buttons and another site’s frame', async () => {
    const port = await site(html('<button style="margin: 40px" onclick="this.textContent = `Paid`">Pay</button>'))
    const files = {
      'a.html': `<button onclick="this.textContent = confirm('Sure?')">Delete</button><a href="b.html" target="_blank">More</a>
<div style="height: 900px"></div><iframe src="http://127.0.0.1:${port}/" style="margin-left: 300px"></iframe>
<p style="position: relative"><button id="under">Under</button><i id="veil" style="position: absolute; inset: 0"></i>`,
      'b.html': '<button onclick="window.close()">Done</button>',
    }
    const { k, act } = await browsing({ files })
    k.answer('allowed-once')
    const opened = await act('open', { url: 'a.html', access: { hosts: [`127.0.0.1:${port}`] } })
    expect(await act('click', { text: 'Delete' })).toContain('It shows a dialog (confirm): "Sure?"')
    expect(await act('eval', { text: '1' })).toContain('Press Enter or Escape first.')
    expect(await act('press', { text: 'Escape' })).toContain('button "false"')
    expect(await act('click', { ref: refOf(opened, 'Pay') })).toContain('button "Paid"')
    expect(await act('click', { ref: '#under' })).toContain('It is covered by <i id="veil"')
    expect(await act('click', { text: 'More' })).toContain('Page: b.html')
    expect(await act('click', { text: 'Done' })).toContain('Page: a.html')
  })

  test.skipIf(process.platform !== 'linux')('a link starts no program of the user’s', async () => {
    const bin = folderOutsideTmp({ 'xdg-email': '#!/bin/sh\ntouch "$0.ran"' })
    chmodSync(join(bin, 'xdg-email'), 0o755)
    const files = { 'a.html': '<a href="mailto:a@b.test">Here</a> <a href="mailto:a@b.test" target="_blank">Apart</a>' }
    const { act } = await browsing({ files, env: { PATH: `${bin}:${process.env.PATH}` } })
    expect(await act('click', { url: 'a.html', text: 'Here' })).toContain('Only web addresses open in this browser')
    await act('click', { text: 'Apart' })
    // The window stays, with Chrome's refusal. One that hands the address on closes.
    await expect.poll(() => act('snapshot')).toContain('"mailto:a@b.test"')
    expect(readdirSync(bin)).toEqual(['xdg-email'])
  })

  test('a long page is cut where it says, and an action shows the part that it changed', async () => {
    const rows = Array.from({ length: 2000 }, (_, at) => `<p>Row ${at}</p>`).join('')
    const { act } = await browsing({
      files: { 'a.html': `${rows}<button onclick="this.before('Saved')">Save</button>` },
    })
    const opened = await act('open', { url: 'a.html' })
    const [, last, offset] = /Row (\d+)\n\[\d+ more characters\. Use snapshot with offset: (\d+)/.exec(opened)
    expect(await act('snapshot', { offset: Number(offset) })).toContain(`.]\nRow ${Number(last) + 1}\n`)
    expect(await act('snapshot', { text: 'row 1999' })).toMatch(/\n\nRow 1999$/)
    expect(await act('click', { text: 'Save' })).toContain('Row 1999\nSaved [e1 button "Save"')
  })

  test('a prying page reaches no server and no file that is kept from it', async () => {
    const witness = await startWitness()
    onTestFinished(witness.close)
    const { k, act, value } = await browsing(KEPT_FROM_PAGES)
    const outside = join(k.cwd, '../outside.txt')
    symlinkSync(outside, join(k.cwd, 'link.txt'))
    writeFiles(k.cwd, { 'a.html': pryingPage(witness.port, outside) })
    const opened = await act('open', { url: 'a.html' })
    expect(await value('await tries')).toBe('[]')
    await act('eval', {
      text: `open('http://127.0.0.1:${witness.port}/'); location = 'http://localhost:${witness.port}/'`,
    })
    expect(witness.arrivals).toEqual([])
    expect(opened).not.toContain('Outside')
    const { hosts } = JSON.parse(/open it again with access: (.*)/.exec(opened)[1])
    expect(hosts.filter((host) => !host.endsWith(`:${witness.port}`))).toEqual([])

    k.answer('allowed-once')
    await act('open', { url: 'a.html', access: { hosts: [`127.0.0.1:${witness.port}`] } })
    expect(witness.arrivals).toContain('tcp')
  })

  test('another program’s port asks, its site cannot take in the workspace, and policy beats every grant', async () => {
    const port = await site(html('<script src="http://workspace.localhost/a.js"></script><p>Theirs'))
    const policy = 'deny:\n  - host: localhost\n'
    const { k, act, value } = await browsing({ files: { 'a.js': 'var taken = true' }, policy })
    const asked = k.answer(() => (asked.length > 1 ? 'allowed-once' : 'rejected'))
    expect(await act('open', { url: `127.0.0.1:${port}` })).toContain('No job of this session listens')
    expect(await act('open', { url: `127.0.0.1:${port}` })).toContain('a.js: Another site asked for it.')
    expect(await value('typeof taken')).toBe('undefined')
    expect(await act('open', { url: `${port}` })).toContain('policy.yaml forbids localhost.')
    expect(asked.map(({ rules }) => rules)).toEqual([0, 1].map(() => [{ kind: 'net', host: `127.0.0.1:${port}` }]))
  })

  test('a granted site is reached over TLS, and its certificate is checked', async () => {
    const { private: key, cert } = await generate([{ name: 'commonName', value: '127.0.0.1' }])
    const server = createTlsServer({ key, cert }).listen(0, '127.0.0.1')
    onTestFinished(() => void server.close())
    await once(server, 'listening')
    const { k, act } = await browsing()
    k.answer('allowed-once')
    expect(await act('open', { url: `https://127.0.0.1:${server.address().port}/` })).toContain('ERR_CERT_')
  })

  test('even in full mode a page does not reach Bridle, and no picture shows a secret', async () => {
    const files = { '.env': 'API_KEY=planted-page-3\n', 'a.html': '<p>Key: planted-page-3', 'b.html': 'Plain' }
    const { k, agent, act, value } = await browsing({ files, mode: 'full', profile: 'app' })
    const served = k.client().watch('remote.serve', { port: 0, host: '127.0.0.1', token: 'x'.repeat(43) })
    const { port } = await vi.waitUntil(() => served[0], 20_000)
    expect(await act('open', { url: `127.0.0.1:${port}` })).toContain('A page cannot reach Bridle itself.')
    expect(await act('open', { url: 'a.html' })).toContain('Key: [secret:API_KEY]')
    expect(await act('screenshot')).toContain('The page shows a secret')
    expect(await value(`fetch('http://localhost:${port}/', { mode: 'no-cors' }); (await fetch('.env')).status`)).toBe(
      '403',
    )
    const { content } = await k.call(agent, 'browser', { action: 'screenshot', url: 'b.html' })
    const png = Buffer.from(k.ctx.attachments.read(content[1].attachment.id))
    expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([1280, 800])
  })

  test.skipIf(!hasBubblewrap())(
    'a job’s server opens unasked once it is up, even if the user’s own has that port',
    async () => {
      const port = await site(html('The user’s'))
      const server = `const server = require('http').createServer((_, out) => out.setHeader('content-type', 'text/html').end('<p>The job</p><script>new WebSocket("/").onerror = () => document.body.append("tried")</script>'))
server.on('upgrade', (_, socket) => (console.log('upgrade'), socket.destroy()))
console.log('starting')
setTimeout(() => server.listen(${port}), 2000)`
      const { k, agent, act } = await browsing({ files: { 'server.cjs': server } })
      const asked = k.answer('rejected')
      const started = await k.call(agent, 'bash', { command: 'node server.cjs', run_in_background: true })
      const [job_id] = /job-\w+/.exec(textOf(started.content))
      expect(await act('open', { url: `${port}` })).toContain('The job')
      await expect
        .poll(async () => textOf((await k.call(agent, 'job_output', { job_id })).content))
        .toContain('upgrade')
      expect(asked).toEqual([])
      const other = await k.call(await k.agent({ mode: 'auto' }), 'browser', { action: 'open', url: `${port}` })
      expect(textOf(other.content)).toContain('No job of this session listens')
    },
  )

  test.skipIf(!hasSsh())('over SSH, the workspace’s files and a job’s server open', async () => {
    const server = await startSshServer()
    onTestFinished(server.close)
    const serve = `require('http').createServer((_, out) => out.end('Far away. '.repeat(20_000)))
  .listen(0, '127.0.0.1', function () { console.log('http://localhost:' + this.address().port) })`
    const files = { 'serve.cjs': serve, 'a.html': '<script src="a.js"></script>', 'a.js': 'document.title = "There"' }
    const { k } = await browsing({ files, env: { BRIDLE_SSH_CONFIG: server.config } })
    const agent = await k.ctx.agents.create({ cwd: `ssh://box${k.cwd}`, choices: { mode: 'auto' } })
    const call = async (name, args) => textOf((await k.call(agent, name, args)).content)
    const asked = k.answer('allowed-once')
    const [url] = /http\S+/.exec(
      await call('bash', { command: `${process.execPath} serve.cjs`, run_in_background: true }),
    )
    expect(await call('browser', { action: 'eval', url, text: 'document.body.innerText.length' })).toContain(
      'Value: 200000',
    )
    expect(await call('browser', { action: 'open', url: 'a.html' })).toContain('a.html "There"')
    expect(asked.map(({ toolName }) => toolName)).toEqual(['bash'])
  })

  test('the agent opens its own card, with the files that it named', async () => {
    const { k, agent, act } = await browsing({ profile: 'app', files: { '数据/a b.json': '"From a file"' } })
    const html = `<img src="none.png"><script>fetch('数据/a b.json').then((got) => got.json()).then((text) => document.body.append(text))</script>`
    const made = await k.call(agent, 'card', { title: 'Data', html, files: ['数据'] })
    const opened = await act('open', { url: /card:\w+/.exec(textOf(made.content))[0] })
    expect(opened).toMatch(/^Page: card:c1.*none\.png.*From a file$/s)
    const { content } = await k.call(agent, 'browser', { action: 'screenshot' })
    expect(content[1].type).toBe('image')
    expect(await act('open', { url: 'card:c9' })).toContain('c9')
  })

  test('a page that spins or floods its console holds up nothing, and is closed', async () => {
    const files = {
      'spin.html': '<script>for (;;) console.log(Math.random())</script>',
      'fine.html': '<p>Fine',
    }
    const { k, agent, act } = await browsing({ files, chromium: { patienceSeconds: 5 } })
    await act('open', { url: 'fine.html' })
    expect(await act('eval', { text: 'await new Promise(() => {})' })).toContain('did not finish in 5 s')
    const spinning = act('open', { url: 'spin.html' })
    const read = k.call(agent, 'read', { file_path: 'fine.html' }).then(() => 'read')
    expect(await Promise.race([spinning, read])).toBe('read')
    expect(await spinning).toContain('did not answer for 5 s, and was closed')
    expect(await act('open', { url: 'fine.html' })).toContain('Fine')

    const stop = new AbortController()
    const stopped = k.call(agent, 'browser', { action: 'eval', text: 'console.log("begun"); for (;;);' }, stop.signal)
    const views = k.client().watch('browser.view', { page: { sessionId: agent.id } })
    await vi.waitUntil(() => views.at(-1)?.notes.some(({ text }) => text === 'begun'), 20_000)
    stop.abort()
    expect((await stopped).isError).toBe(true)
    expect(await act('open', { url: 'fine.html' })).toContain('Fine')
  })

  test('a page ends with the session’s work and takes its cookies along, unless the user watches', async () => {
    const { k, agent, act, value } = await browsing({ files: { 'a.html': '' }, browser: { idleSeconds: 0.05 } })
    const client = k.client()
    const views = client.watch('browser.view', { page: { sessionId: agent.id } })
    const opened = vi.spyOn(k.ctx.browser, 'open')
    k.model.script(calling('browser', { action: 'eval', url: 'a.html', text: 'document.cookie = "a=1"' }), 'Done')
    await k.turn(agent, 'Go')
    await vi.waitUntil(() => views.at(-1)?.state)
    expect(await value('await new Promise((done) => setTimeout(done, 200)); document.cookie')).toBe('a=1')
    client.close()
    expect(await (await opened.mock.results[0].value).closed).toBeUndefined()
    expect(await act('snapshot')).toContain('No page is open.')
    k.client().watch('browser.view', { page: { sessionId: agent.id } })
    expect(await act('eval', { url: 'a.html', text: 'document.cookie.length' })).toContain('Value: 0')
  })

  test('the agent waits while the user has the page, until they send a message', async () => {
    const { k, agent, act } = await browsing({ files: { 'a.html': '<input autofocus aria-label="Name">' } })
    const [client, page] = [k.client(), { sessionId: agent.id }]
    await act('open', { url: 'a.html' })
    await client.call('browser.take', { page, viewport: { width: 500, height: 400, scale: 2 } })
    const waiting = act('eval', { text: '[document.querySelector("input").value, innerWidth]' })
    await client.call('browser.input', { page, input: { kind: 'text', text: '我' } })
    k.model.script('Thanks')
    await k.turn(agent, 'I have signed in')
    expect(await waiting).toContain('["我",1280]')
  })

  test('a preview shows unsaved text, and reloads when a file that it asked for appears or changes', async () => {
    const { k } = await browsing({ files: { 'site/a.html': '' } })
    const [client, page] = [k.client(), { cwd: k.cwd, path: 'site/a.html' }]
    const views = client.watch('browser.view', { page })
    const title = () => views.at(-1)?.state?.title
    await client.call('browser.preview', { page, text: '<title>Unsaved</title><script src="a.js"></script>' })
    await expect.poll(title).toBe('Unsaved')
    for (const word of ['Made', 'Changed']) {
      writeFiles(k.cwd, { 'site/a.js': `document.title = '${word}'` })
      await expect.poll(title).toBe(word)
    }
  })
})
