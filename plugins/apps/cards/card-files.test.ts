import { once } from 'node:events'
import { symlinkSync, truncateSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { chromium } from '@playwright/test'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { GALLERY, GALLERY_FILES, GALLERY_SAYS } from '#test/card-files.ts'
import { startKernel } from '#test/kernel.ts'
import { findBrowser } from '../../../e2e/launch/machine.ts'

const files = {
  'site/数据 1.json': '{"a": 1}',
  'site/.env': 'API_KEY=sk-0123456789abcdefghij',
  'site/private/pay.csv': 'Denied',
  'site/.git/config': 'token',
  'site-2/other.txt': 'Not named',
  'store/lib/index.js': 'export {}',
}

async function withCard(args, options = {}) {
  const k = await startKernel({ profile: 'app', files, policy: "deny: [{ read: '**/private/**' }]", ...options })
  const agent = await k.agent()
  const client = k.client()
  const ref = { sessionId: agent.id, id: 'c1' }
  const tool = async (more) => textOf((await k.call(agent, 'card', more)).content)
  const read = (path, more = {}) =>
    client.call('cards.file', { ...ref, path, ...more }).then(
      ({ base64 }) => Buffer.from(base64, 'base64').toString(),
      ({ message }) => message,
    )
  async function exported(only?) {
    const html = await client.call('cards.export', { ...ref, theme: 'dark', language: 'en', only })
    return JSON.parse(/application\/json">(.*?)<\/script>/s.exec(html)[1])
  }
  return { ...k, agent, client, ref, tool, read, exported, result: await tool({ title: 'Site', html: '<p>', ...args }) }
}

test('a card gets what was named, and no secret, denied or linked file in it', async () => {
  const { cwd, home, tool, read, exported } = await withCard({})
  symlinkSync('store/lib', join(cwd, 'lib'))
  symlinkSync(join(home, 'settings.yaml'), join(cwd, 'site/out.yaml'))
  symlinkSync('../site-2', join(cwd, 'site/beside'))
  symlinkSync('.env', join(cwd, 'site/plain.txt'))
  symlinkSync('.', join(cwd, 'site/again'))
  expect(await read('site/数据 1.json')).toContain('not among')
  await tool({ id: 'c1', files: ['site/', join(cwd, 'lib')] })

  const answers = {
    'site/数据 1.json': '{"a": 1}',
    'lib/index.js': 'export {}',
    'site/gone.png': 'no such file',
    site: 'no such file',
    'site/.env': 'secrets',
    'site/plain.txt': 'secrets',
    'site/.git/config': 'secrets',
    'site/private/pay.csv': 'policy.yaml denies',
    'site/out.yaml': 'leads outside',
    'site/beside/other.txt': 'leads outside',
    'site-2/other.txt': 'not among',
    'site/../site-2/other.txt': 'not among',
  }
  for (const [path, answer] of Object.entries(answers))
    expect([path, await read(path)]).toEqual([path, expect.stringContaining(answer)])
  const page = await exported()
  expect(Object.keys(page.files).sort()).toEqual(['lib/index.js', 'site/数据 1.json'])
  expect(page.variables['--color-background-primary']).toBe('#1b1b1f')
  expect(Object.keys((await exported(['lib/index.js', 'site/.env'])).files)).toEqual(['lib/index.js'])
})

test('naming a file is reading it: the policy denies, a secret asks, and a wrong name is told', async () => {
  const { tool, read, answer, result, home } = await withCard({ files: ['site/private/pay.csv'] })
  expect(result).toContain('policy.yaml denies')
  const asked = answer('allowed-once')
  const told = await tool({ html: '<p>', files: ['site/.env', 'img/*.png', join(home, 'settings.yaml')] })
  expect(asked).toMatchObject([{ cause: 'secret-file' }])
  expect(told).toMatch(/img\/\*\.png: There is no such file.*settings\.yaml: It is outside the workspace/s)
  expect(await read('site/.env')).toContain('API_KEY')
})

test('a fork keeps the files, an import grants none, and the library keeps them for their folder', async () => {
  const { ctx, agent, read, client, ref, cwd } = await withCard({ files: ['site'] })
  const path = 'site/数据 1.json'
  const fork = await ctx.agents.fork(agent.id, agent.session.length)
  expect(await read(path, { sessionId: fork.id })).toBe('{"a": 1}')
  fork.session.append('session/imported', { from: 'file' })
  expect(await read(path, { sessionId: fork.id })).toContain('not among')

  const library = client.watch('cards.library', {})
  await client.call('cards.keep', ref)
  await expect.poll(() => library.at(-1)).toHaveLength(1)
  for (const [folder, named] of [
    [agent.workspace.address, ['site']],
    [join(cwd, 'site-2'), undefined],
  ]) {
    const { session } = await ctx.agents.create({ cwd: folder })
    await client.call('cards.insert', { sessionId: session.id, key: library.at(-1)[0].key })
    expect(ctx.cards.list(session)[0].files).toEqual(named)
    expect(ctx.sessionPersistence.get(session.id).title).toBe('Site')
  }
})

test('a file and an export past their limits are refused', async () => {
  const { cwd, read, exported } = await withCard({ files: ['site'] })
  for (const [name, mib] of Object.entries({ huge: 33, a: 30, b: 30, c: 30 })) {
    writeFileSync(join(cwd, 'site', name), '')
    truncateSync(join(cwd, 'site', name), mib * 2 ** 20)
  }
  expect(await read('site/huge')).toContain('32 MiB')
  await expect(exported()).rejects.toThrow('64 MiB')
})

test('the model hears of the browser only if it has one, and sees no secret through it', async () => {
  const copy = {
    'site/copy.txt': 'sk-0123456789abcdefghij',
    'site/.env.local': 'DB_PASSWORD=vec3f',
    'site/node_modules/built.js': 'vec3f("sk-0123456789abcdefghij")',
  }
  const { ctx, agent, tool, call } = await withCard({ files: ['site'] }, { files: { ...files, ...copy } })
  if (!ctx.tools.has(agent, 'browser'))
    ctx.tools.register({ name: 'browser', description: '', parameters: { type: 'object' }, execute: () => '' })
  expect(await tool({ html: '<p>' })).toContain('browser {action:"open", url:"card:c2"}')
  ctx.presets.register({ id: 'cards-only', description: '', tools: ['card'] })
  const without = await ctx.agents.create({ cwd: agent.workspace.address, choices: { preset: 'cards-only' } })
  expect(textOf((await call(without, 'card', { html: '<p>' })).content)).toBe('Card c1 is in the conversation.')
  const { bytes } = await ctx.serial('browser/card-file', agent, 'c1', 'site/copy.txt')
  expect(Buffer.from(bytes).toString()).toBe('[secret:API_KEY]')
  const library = await ctx.serial('browser/card-file', agent, 'c1', 'site/node_modules/built.js')
  expect(Buffer.from(library.bytes).toString()).toBe('vec3f("[secret:API_KEY]")')
  await expect(ctx.serial('browser/card-file', agent, 'c9', '')).rejects.toThrow('no card c9')
})

test('a secret that a card quotes from its files does not reach the model', async () => {
  const { client, ref, agent, model } = await withCard({ files: ['site/数据 1.json'] })
  model.script('Seen.')
  await client.call('cards.save', { ...ref, state: { key: 'sk-0123456789abcdefghij' } })
  await client.call('cards.act', { ...ref, text: 'Row sk-0123456789abcdefghij' })
  await agent.whenIdle()
  expect(model.requests[0].raw.match(/\[secret:API_KEY\]|sk-0123/g)).toEqual(['[secret:API_KEY]', '[secret:API_KEY]'])
})

test.skipIf(!findBrowser())('the browser’s page runs as the card does, and changes nothing', async () => {
  const more = `<pre class="mermaid">graph LR; A --> 付款</pre><canvas id="plot"></canvas><p id="given"></p><script>
    new Chart(plot, { type: 'bar', data: { labels: ['a'], datasets: [{ data: [1] }] } })
    given.textContent = card.data.word + card.state.word
    card.save('changed'); card.send('wake'); card.call('any')</script>`
  const args = { ...GALLERY, html: GALLERY.html + more, data: { word: 'data ' } }
  const { ctx, agent, client, ref } = await withCard(args, { files: GALLERY_FILES })
  await client.call('cards.save', { ...ref, state: { word: 'state' } })
  const { length } = agent.session
  const requested = []
  const server = createServer(({ url, headers: { host } }, response) => {
    requested.push(host.split(':')[0])
    ctx.serial('browser/card-file', agent, 'c1', decodeURIComponent(new URL(url, 'http://a').pathname.slice(1))).then(
      ({ bytes, mediaType, headers }) => response.writeHead(200, { 'Content-Type': mediaType, ...headers }).end(bytes),
      ({ message }) => response.writeHead(404).end(message),
    )
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  const { port } = server.address()
  const browser = await chromium.launch({ executablePath: findBrowser() })
  onTestFinished(() => browser.close())
  const page = await browser.newPage()
  const errors = []
  page.on('pageerror', ({ message }) => errors.push(message))
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()))

  await page.goto(`http://c1.card.localhost:${port}/`)
  await expect.poll(() => page.locator('#out').textContent()).toBe(GALLERY_SAYS)
  await expect.poll(() => page.locator('.mermaid svg').textContent()).toContain('付款')
  expect(await page.locator('#given').textContent()).toBe('data state')
  expect(await page.evaluate(() => getComputedStyle(document.body).color)).toBe('rgb(28, 28, 33)')
  expect([errors, agent.session.length]).toEqual([[], length])

  await page.evaluate(
    (other) => Promise.allSettled([fetch(other, { mode: 'no-cors' }), fetch('notes.txt')]),
    `http://127.0.0.1:${port}/`,
  )
  await expect.poll(() => errors.join()).toContain('notes.txt was not loaded. It is not among')
  expect(requested).not.toContain('127.0.0.1')
})
