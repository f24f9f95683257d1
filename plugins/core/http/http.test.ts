import { once } from 'node:events'
import { createServer, request as forward } from 'node:http'
import { connect } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { noisePng } from '#test/images.ts'
import { startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'
import { startScriptedModel } from '#test/scripted-model.ts'
import { postText } from './post-text.ts'

/** A proxy that leads to the scripted server, whatever host it is asked for. */
async function startProxy() {
  const model = await startScriptedModel()
  const target = { host: '127.0.0.1', port: Number(new URL(model.url).port) }
  const seen: { host?: string; login?: string }[] = []
  const note = ({ headers }) => seen.push({ host: headers.host, login: headers['proxy-authorization'] })
  const server = createServer((request, response) => {
    note(request)
    const { method, headers, url } = request
    const onward = forward({ ...target, method, headers, path: new URL(url).pathname }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
    request.pipe(onward)
  }).on('connect', (request, socket) => {
    note(request)
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    const onward = connect(target).on('error', () => socket.destroy())
    socket
      .on('error', () => onward.destroy())
      .pipe(onward)
      .pipe(socket)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(async () => {
    server.close()
    await model.close()
  })
  return { model, seen, address: `127.0.0.1:${server.address().port}` }
}

const remote = { model: 'far/m', providers: { far: { api: 'openai-completions', baseURL: 'http://model.test/v1' } } }
const desktopWith = (proxy: string) => ({
  kind: 'desktop',
  pickFolder: async () => {},
  resolveProxy: async () => proxy,
})

test('a model call goes through the proxy of the environment, with its login', async () => {
  const proxy = await startProxy()
  const k = await startKernel({ settings: remote, env: { HTTP_PROXY: `http://me:pass@${proxy.address}` } })
  proxy.model.script('OK')

  expect(await k.turn(await k.agent(), '你好')).toEqual({ kind: 'completed' })
  expect(proxy.seen).toEqual([{ host: expect.stringContaining('model.test'), login: `Basic ${btoa('me:pass')}` }])
  expect(proxy.model.requests[0].raw).toContain('你好')
})

test('the system proxy serves everything but loopback, the global fetch included', async () => {
  const proxy = await startProxy()
  const k = await startKernel({ desktop: desktopWith(`http://${proxy.address}`) })
  k.model.script('OK')
  expect(await k.turn(await k.agent(), 'go')).toEqual({ kind: 'completed' })
  expect(proxy.seen).toEqual([])

  const response = await fetch(new Request('http://model.test/v1/models'))
  expect(response).toBeInstanceOf(Response)
  expect(response.url).toBe('http://model.test/v1/models')
  expect(await response.json()).toMatchObject({ data: [{ id: 'model' }] })
  expect(proxy.seen).toHaveLength(1)
})

test('the environment wins over the system, and NO_PROXY over both', async () => {
  const env = { https_proxy: 'proxy.test:8080', NO_PROXY: '.corp.test, api.test:8443,10.0.0.0/8,[fd00::1]' }
  const { ctx } = await startKernel({ env, desktop: desktopWith('socks5://system.test:1080') })
  const expected = {
    'https://far.test': 'http://proxy.test:8080',
    'http://far.test': 'socks5://system.test:1080',
    'https://notcorp.test': 'http://proxy.test:8080',
    'https://api.test': 'http://proxy.test:8080',
    'https://127.0.0.1.far.test': 'http://proxy.test:8080',
    'https://api.test:8443': undefined,
    'https://corp.test': undefined,
    'http://a.corp.test': undefined,
    'https://10.2.3.4': undefined,
    'https://[fd00::1]': undefined,
    'https://localhost:1': undefined,
    'https://[::1]:1': undefined,
  }
  const found = await Promise.all(Object.keys(expected).map(async (url) => [url, await ctx.http.proxyFor(url)]))
  expect(Object.fromEntries(found)).toEqual(expected)
})

test('a proxy that makes no sense is named, and its password is not', async () => {
  const k = await startKernel({ settings: remote, env: { HTTP_PROXY: 'ftp://me:hunter2@proxy.test' } })
  const { error } = await k.turn(await k.agent(), 'go')
  expect(error.message).toContain("HTTP_PROXY is not a proxy's address")
  expect(error.message).not.toContain('hunter2')
})

test('the steps of a turn share one connection, and a redirect is followed', async () => {
  const k = await startKernel()
  let connections = 0
  const server = createServer((request, response) => {
    if (request.url.startsWith('/old'))
      return response.writeHead(308, { location: `${k.model.url}/chat/completions` }).end()
    const { method, headers } = request
    // The end of the body comes after the last event, as it does over a real network.
    const late = (answer) =>
      answer
        .on('end', () => setTimeout(() => response.end(), 20))
        .pipe(response.writeHead(200, answer.headers), { end: false })
    request.pipe(forward(`${k.model.url}/chat/completions`, { method, headers }, late))
  }).on('connection', () => connections++)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => (server.closeAllConnections(), void server.close()))
  const useEndpoint = (path) =>
    k.ctx.settings.set(['providers', 'scripted', 'baseURL'], `http://127.0.0.1:${server.address().port}${path}`)
  const agent = await k.agent()
  k.model.otherwise('Done')

  useEndpoint('/v1')
  const ended = []
  server.on('request', (_, response) => ended.push(once(response, 'close')))
  for (const text of ['one', 'two', 'three', 'four']) {
    await k.turn(agent, text)
    await Promise.all(ended)
  }
  expect(connections).toBeLessThanOrEqual(2)

  useEndpoint('/old/v1')
  expect(await k.turn(agent, 'moved')).toEqual({ kind: 'completed' })
})

test('a kept connection that the server has closed is no failure, and a new one that it closes is', async () => {
  const served = new WeakSet()
  const seen = []
  const server = createServer(({ socket, url }, response) => {
    const closes = served.has(socket) || url === '/broken'
    seen.push(closes ? 'closed' : 'served')
    served.add(socket)
    if (closes) socket.destroy()
    else response.end('OK')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  async function post(path) {
    const incoming = await postText(`http://127.0.0.1:${server.address().port}${path}`, { body: '', headers: {} })
    await once(incoming.resume(), 'close')
    return incoming.statusCode
  }

  expect([await post('/'), await post('/')]).toEqual([200, 200])
  await expect(post('/broken')).rejects.toThrow('socket hang up')
  expect(seen).toEqual(['served', 'closed', 'served', 'closed', 'closed'])
})

test.each(['directly', 'through a proxy'])('images that are read as they are sent arrive whole, %s', async (way) => {
  const proxy = await startProxy()
  const far = { ...remote.providers.far, models: [{ id: 'm', input: ['text', 'image'] }] }
  const files = { 'a.png': noisePng(400, 400), '图.png': noisePng(30, 30) }
  const proxied = { settings: { ...remote, providers: { far } }, env: { HTTP_PROXY: `http://${proxy.address}` } }
  const k = await startKernel({ files, ...(way !== 'directly' && proxied) })
  const { model } = way === 'directly' ? k : proxy
  model.script(...Object.keys(files).map((name) => calling('read', { file_path: name })), 'Seen')
  await k.turn(await k.agent(), '看图')

  const { body, headers, raw } = model.requests[2]
  const urls = body.messages.flatMap(({ content }) => content).flatMap((part) => part.image_url?.url ?? [])
  expect(urls).toEqual(Object.values(files).map((bytes) => `data:image/png;base64,${bytes.toString('base64')}`))
  expect(Number(headers['content-length'])).toBe(Buffer.byteLength(raw))
})
