import dns from 'node:dns/promises'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text as readText } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import iconv from 'iconv-lite'
import { expect, onTestFinished, test, vi } from 'vitest'
import { textOf } from '#sdk'
import { pdfOf } from '#test/documents.ts'
import { startKernel } from '#test/kernel.ts'

/** Each route is `[status, headers, body]`. */
async function serve(routes) {
  const requests = []
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://x')
    requests.push({ pathname, q: searchParams.get('q'), headers: request.headers, body: await readText(request) })
    const [status, headers, body] = routes[decodeURI(pathname)] ?? [404, {}, '']
    response.writeHead(status, headers).end(body)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const { port } = server.address()
  return { requests, port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}` }
}

async function browsing(options = {}) {
  const k = await startKernel(options)
  const agent = await k.agent()
  return { ...k, run: async (name, args) => textOf((await k.call(agent, name, args)).content), agent }
}

const ARTICLE = `<html><head><meta charset="gbk"><title>周报指南</title><script>track()</script></head><body><nav><a href="/">首页</a></nav>
  <article><h2>怎么写</h2><p>${'先写结论，再写数字。'.repeat(30)}见<a href="/more">更多</a>。</p><pre><code>npm test</code></pre></article><footer>版权所有</footer></body></html>`

test('no content is lost: several articles, a warning, a form, a meta refresh, and GBK that is declared late or never', async () => {
  const prose = (word) => `<p>${`The ${word} part has a sentence of some length. `.repeat(word.length * 3)}</p>`
  const page = (body) => [200, { 'content-type': 'text/html' }, body]
  const chinese = `<p>${'先写结论，再写数字。'.repeat(5)}</p>`
  const site = await serve({
    '/articles': page(
      `<body><nav>Menu</nav>${['first', 'longest-by-far', 'third'].map((word) => `<article>${prose(word)}</article>`).join('')}</body>`,
    ),
    '/warning': page(
      `<body><article>${prose('main')}<aside class="warning">This deletes your data.</aside>${prose('last')}</article></body>`,
    ),
    '/form': page(`<body><form id="aspnetForm"><h2>Notice</h2>${prose('formal')}</form></body>`),
    '/refresh': page('<meta http-equiv="Refresh" content="0; URL=/form">'),
    '/late': page(iconv.encode(`<!--${' '.repeat(2000)}--><meta charset="gbk">${chinese}`, 'gbk')),
    '/never': page(iconv.encode(chinese, 'gbk')),
    '/side': page(
      `<body><article>${prose('main').repeat(4)}</article><div class="sidebar">${prose('side').repeat(4)}</div></body>`,
    ),
  })
  const { run } = await browsing({ settings: { mode: 'full' } })
  const fetched = (path, more) => run('web_fetch', { url: site.url + path, ...more })
  expect(await fetched('/articles')).toMatch(/first part[^]*longest-by-far part[^]*third part/)
  expect(await fetched('/warning')).toContain('This deletes your data.')
  for (const path of ['/form', '/refresh']) expect(await fetched(path)).toContain('formal part')
  for (const path of ['/late', '/never']) expect(await fetched(path)).toContain('先写结论')
  expect(await fetched('/side')).toMatch(/^(?![^]*side part)[^]*50% of the page's text. For all of it, set whole/)
  expect(await fetched('/side', { whole: true })).toMatch(/main part[^]*side part/)
})

test('a page comes as Markdown without its chrome, in its own encoding, and long text a part at a time', async () => {
  const site = await serve({
    '/old': [301, { location: Buffer.from('/指南').toString('latin1') }],
    '/指南': [200, { 'content-type': 'text/html' }, iconv.encode(ARTICLE, 'gbk')],
    '/bare': [200, { 'content-type': 'text/html' }, '<p>Just <b>this</b></p>'],
    '/long': [
      200,
      { 'content-type': 'text/plain; charset="GB18030"' },
      iconv.encode(`${'字'.repeat(30_000)}尾`, 'gbk'),
    ],
    '/file': [200, { 'content-type': 'application/zip' }, 'PK'],
    '/bomb': [200, { 'content-encoding': 'gzip' }, gzipSync(Buffer.alloc(20_000_000))],
    '/loop': [302, { location: '/loop' }],
    '/local': [302, { location: 'file:///nothing' }],
  })
  const { run } = await browsing({ settings: { mode: 'full' } })
  const fetched = (path, more) => run('web_fetch', { url: site.url + path, ...more })

  const page = await fetched('/old')
  for (const part of ['# 周报指南', '## 怎么写', `[更多](${site.url}/more)`, '```\nnpm test'])
    expect(page).toContain(part)
  expect(page).not.toMatch(/track|首页|版权/)
  expect(await fetched('/bare')).toContain('Just **this**')
  expect(await fetched('/long')).toMatch(/字\n\n\[More follows. Continue with offset 30000.]$/)
  expect(await fetched('/long', { offset: 30_000 })).toMatch(/\n尾$/)
  for (const [path, message] of Object.entries({
    '/file': 'application/zip',
    '/bomb': '5 MiB',
    '/loop': 'in circles',
    '/local': 'not an http',
    '/none': '404',
  }))
    expect(await fetched(path)).toContain(message)
  expect(await fetched(`/${'a'.repeat(8000)}`)).toContain('at most 8000 characters')
})

test('a PDF is read by page, also when it is sent as a download', async () => {
  const pdf = pdfOf(['周报', null, '收入 1,280 万元'])
  const site = await serve({
    '/a': [200, { 'content-type': 'application/pdf' }, pdf],
    '/b': [
      200,
      { 'content-type': 'application/octet-stream', 'content-disposition': 'attachment; filename=b.pdf' },
      pdf,
    ],
    '/scan': [200, { 'content-type': 'application/pdf' }, pdfOf([null])],
  })
  const { run } = await browsing({ settings: { mode: 'full' } })
  for (const path of ['/a', '/b'])
    expect(await run('web_fetch', { url: site.url + path })).toContain(
      '[pdf: 3 pages]\n[No text on page 2: scanned, or blank.]\n\n[page 1]\n周报\n\n[page 3]\n收入 1,280 万元',
    )
  expect(await run('web_fetch', { url: `${site.url}/scan` })).toContain('is a PDF without text. Download it')
})

test('each host is put to the user, a redirect’s too, and the policy stops one before it is reached', async () => {
  const [second, closed] = [await serve({ '/': [200, {}, 'Arrived'] }), await serve({})]
  const first = await serve({
    '/': [302, { location: second.url }],
    '/closed': [302, { location: `http://localhost:${closed.port}` }],
  })
  const { run, answer } = await browsing({ policy: 'deny:\n  - { host: localhost }' })
  let agreeing = [first.host]
  const asked = answer(({ effects }) =>
    agreeing.includes(effects[0].host) ? { outcome: 'allowed-once', scope: 'session' } : 'rejected',
  )

  expect(await run('web_fetch', { url: first.url })).toContain(`It redirects to ${second.url}/. The user denied`)
  expect(await run('web_fetch', { url: `${first.url}/closed` })).toContain('policy.yaml denies')
  expect([second.requests, closed.requests]).toEqual([[], []])
  agreeing = [second.host]
  expect(await run('web_fetch', { url: first.url })).toContain('Arrived')
  expect(asked.map(({ effects }) => effects[0].host)).toEqual([first.host, second.host, second.host])
})

test('leave for a name is not leave for the private address behind it', async () => {
  const site = await serve({ '/': [200, {}, 'Inside'] })
  // The name stands for the test's own server.
  const lookup = vi.spyOn(dns, 'lookup').mockResolvedValue([{ address: '127.0.0.1', family: 4 }])
  onTestFinished(() => lookup.mockRestore())
  const { run, answer } = await browsing()
  let most = 1
  const asked = answer(({ effects }) => (effects.length <= most ? 'allowed-once' : 'rejected'))
  const url = `http://intranet.test:${site.port}/`

  expect(await run('web_fetch', { url })).toContain('private address 127.0.0.1')
  expect(site.requests).toEqual([])
  most = 2
  expect(await run('web_fetch', { url })).toContain('Inside')
  expect(asked.at(-1).effects.map(({ host }) => host)).toEqual([`intranet.test:${site.port}`, site.host])
})

const HIT = { title: '标题', url: 'https://example.com/a', name: '标题' }

test.each([
  ['searxng', '/search', { results: [{ ...HIT, content: 'a & b' }] }, undefined],
  ['deepseek', '/search', { results: [{ ...HIT, snippet: 'a', summary: 'a & b' }] }, 'authorization'],
  ['tavily', '/search', { results: [{ ...HIT, content: 'a & b' }] }, 'authorization'],
  [
    'brave',
    '/web/search',
    { web: { results: [{ ...HIT, description: '<strong>a</strong> &amp; b' }] } },
    'x-subscription-token',
  ],
  ['bocha', '/web-search', { data: { webPages: { value: [{ ...HIT, snippet: 'a & b' }] } } }, 'authorization'],
])('%s is asked in its own way, with the query as text', async (backend, path, answer, header) => {
  const service = await serve({ [path]: [200, {}, JSON.stringify(answer)] })
  const env = { [`${backend.toUpperCase()}_API_KEY`]: 'key-1' }
  const { run } = await browsing({
    env,
    settings: { mode: 'full', webSearch: { backend, baseURL: `${service.url}/` } },
  })
  const query = '周报 & "x"=#1'
  expect(await run('web_search', { queries: [query] })).toBe(`## ${query}\n- [标题](https://example.com/a)\n  a & b`)
  const [{ q, body, headers }] = service.requests
  expect([q ?? JSON.parse(body).query, JSON.stringify(headers[header] ?? '').includes('key-1')]).toEqual([
    query,
    header !== undefined,
  ])
})

test('search is offered only once it is set up, and its faults name their remedy', async () => {
  const service = await serve({ '/search': [403, {}, ''], '/page/search': [200, {}, '<html>'] })
  const { run, ctx, agent } = await browsing({ settings: { mode: 'full' } })
  const search = (webSearch) => (ctx.settings.set(['webSearch'], webSearch), run('web_search', { queries: ['x'] }))
  expect(ctx.tools.schemas(agent).map(({ name }) => name)).not.toContain('web_search')
  expect(await search({ backend: 'searxng', baseURL: service.url })).toContain('search.formats')
  expect(await search({ backend: 'searxng', baseURL: `${service.url}/page/search` })).toContain(
    'Check webSearch.baseURL',
  )
  expect(await search({ backend: 'brave', baseURL: service.url })).toContain('BRAVE_API_KEY')
  expect(() => ctx.settings.set(['webSearch'], { backend: 'searxng' })).toThrow('baseURL')
})

test.each([
  [undefined, 'api.deepseek.com'],
  [false, undefined],
])('with a model of DeepSeek’s and webSearch: %s, searches go to %s', async (webSearch, host) => {
  const k = await startKernel({ settings: { model: 'deepseek/deepseek-chat', webSearch } })
  expect(k.ctx.web.searchHost()).toBe(host)
})
