// The built `bridle` command, as a process.
import { once } from 'node:events'
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { get } from 'node:http'
import { join } from 'node:path'
import { spawn as spawnTerminal } from 'node-pty'
import { describe, expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import { parse } from 'yaml'
import { createRpcClient } from '#sdk/shared/rpc-client'
import { BIN, runCli, startCli } from '#test/cli.ts'
import { createScene, ROOT } from '#test/scene.ts'

async function scene(options) {
  const made = await createScene(options)
  onTestFinished(made.close)
  return made
}

const lines = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
const list = async (s) => JSON.parse((await runCli(s, ['sessions', 'list', '--json'])).stdout)
const writeNote = { text: 'Writing it', calls: [{ name: 'write', args: { file_path: 'note.txt', content: 'hi' } }] }

test('a front end whose row is off says where it was switched off', async () => {
  const s = await scene({ patch: [{ id: 'acp', disabled: true }] })
  expect(await runCli(s, ['acp'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/apps\/acp is switched off at .*patch\.yaml:1/),
  })
})

describe('run', () => {
  test('names the way on for a session whose folder has moved, and goes on there', async () => {
    const s = await scene({ settings: { mode: 'auto' } })
    s.model.script('Hello', writeNote, 'Done')
    await runCli(s, ['run', 'hi'])
    const [{ id }] = await list(s)
    const moved = { ...s, cwd: `${s.cwd}-moved` }
    renameSync(s.cwd, moved.cwd)

    expect((await runCli(moved, ['run', '--resume', id, 'write'])).stderr).toContain(`bridle sessions move ${id}`)
    expect((await runCli(moved, ['sessions', 'move', id, '.'])).stdout).toBe(`${id}  ${moved.cwd}\n`)
    expect((await runCli(moved, ['run', '--resume', id, 'write'])).stdout).toBe('Done\n')
    expect([existsSync(s.cwd), existsSync(join(moved.cwd, 'note.txt'))]).toEqual([false, true])
  })

  test('prints the answer alone on stdout, and progress on stderr', async () => {
    const s = await scene()
    s.model.script(writeNote, '写好了')
    const { code, stdout, stderr } = await runCli(s, ['run', '--mode', 'auto'], 'write a note')
    expect([code, stdout]).toEqual([0, '写好了\n'])
    expect(stderr).toMatch(/Writing it\n> write/)
    expect(readFileSync(join(s.cwd, 'note.txt'), 'utf8')).toBe('hi')
  })

  test('answers no where nobody can be asked, and a mode does not outlast its run', async () => {
    const s = await scene()
    s.model.script('Ready', writeNote, 'I could not')
    await runCli(s, ['run', '--mode', 'full', 'hello'])
    const [{ id }] = await list(s)
    expect((await runCli(s, ['run', '--resume', id, 'write a note'])).code).toBe(0)
    expect(s.model.requests[2].raw).toMatch(/Ready.*nobody can be asked/)
    expect(existsSync(join(s.cwd, 'note.txt'))).toBe(false)
  })

  test('--json prints the events that export gives back, until the session is deleted', async () => {
    const s = await scene()
    s.model.script('Answer')
    const events = lines((await runCli(s, ['run', '--json', 'Question'])).stdout)
    const [{ session }] = events
    expect(Object.keys(events[0]).sort()).toEqual(['data', 'seq', 'session', 'time', 'type'])
    expect(await list(s)).toMatchObject([{ id: session, title: 'Question', cwd: s.cwd, updatedAt: events.at(-1).time }])
    expect(lines((await runCli(s, ['sessions', 'export', session])).stdout).slice(1)).toEqual(events)

    expect((await runCli(s, ['sessions', 'delete', session])).code).toBe(0)
    expect(await runCli(s, ['sessions', 'export', session])).toMatchObject({ code: 1, stdout: '' })
  })

  test('a budget exits 3, and the session goes on from there', async () => {
    const s = await scene()
    s.model.script(writeNote, 'Done')
    const stopped = await runCli(s, ['run', '--mode', 'auto', '--max-steps', '1', 'go'])
    expect(stopped).toMatchObject({ code: 3, stdout: '', stderr: expect.stringContaining('limit of 1 step was') })
    const [, id] = /--resume (\S+)/.exec(stopped.stderr)
    expect(await runCli(s, ['run', '--resume', id])).toMatchObject({ code: 0, stdout: 'Done\n' })
  })

  test('a mistyped model is mended on resuming, in the same folder and no other', async () => {
    const s = await scene()
    s.model.script('Answer')
    const wrong = await runCli(s, ['run', '--model', 'scripted/modle', 'go'])
    const [, id] = /--resume (\S+) --model/.exec(wrong.stderr)
    const resume = (cwd) => runCli(s, ['run', '--resume', id, '--model', 'scripted/model', '--cwd', cwd])
    expect(await resume('..')).toMatchObject({ code: 2, stderr: expect.stringContaining(`works in ${s.cwd}`) })
    expect(await resume('.')).toMatchObject({ code: 0, stdout: 'Answer\n' })
  })

  test('servers pasted from another client stop nothing, and a broken policy is named at the start', async () => {
    const mcpServers = { files: { command: 'node', args: ['server.js'] } }
    const s = await scene({ settings: { mcpServers }, policy: 'deny:\n  - { raed: .env }\n' })
    s.model.script('Answer')
    const stderr = expect.stringMatching(
      /Warning: .*denied.*policy\.yaml:2: deny\.0\.raed.*without the MCP server files: Its process ended/s,
    )
    expect(await runCli(s, ['run', 'go'])).toMatchObject({ code: 0, stdout: 'Answer\n', stderr })
  })

  test('says that it tries again, without asking the user to', async () => {
    const s = await scene({ patch: [{ id: 'retry', config: { baseDelayMs: 1 } }] })
    s.model.script({ status: 500, body: 'Down' }, 'Answer')
    expect((await runCli(s, ['run', 'go'])).stderr).toContain('(HTTP 500: Down). Trying again in 1 s.')
  })

  test('warns of a misspelt setting, and of none that the manual lists', async () => {
    const [table] = readFileSync(join(ROOT, 'docs/settings.md'), 'utf8').split('\n## ')
    const keys = [...table.matchAll(/^\| `(\w+)`/gm)].map(([, key]) => key)
    expect(keys).toContain('keybindings')
    const listed = Object.fromEntries(keys.map((key) => [key, null]))
    const s = await scene({ settings: { ...listed, model: 'scripted/model', bakup: {} } })
    s.model.script('Answer')
    const { stderr } = await runCli(s, ['run', 'go'])
    expect(stderr.match(/\w+(?=: No plugin reads)/g)).toEqual(['bakup'])
  })

  test('a prompt in GBK, or a limit that nothing would keep, is refused before any request', async () => {
    const s = await scene({ patch: [{ id: 'budgets', disabled: true }] })
    const refusal = (text) => ({ code: 2, stderr: expect.stringContaining(text) })
    expect(await runCli(s, ['run'], Buffer.from('c4e3bac3', 'hex'))).toMatchObject(refusal('not UTF-8'))
    expect(await runCli(s, ['run', '--max-cost', '1', 'go'])).toMatchObject(refusal('budgets plugin is off'))
    expect(s.model.requests).toEqual([])
  })

  test('at a terminal the person is asked, and can deny with a word or allow', async () => {
    const s = await scene()
    s.model.script(writeNote, writeNote, 'Done')
    const terminal = spawnTerminal(process.execPath, [BIN, 'run', 'go'], { cwd: s.cwd, env: s.env })
    const answers = ['not yet\r', 'y\r']
    let screen = ''
    terminal.onData((text) => {
      screen += text
      if (!screen.includes('Allow?')) return
      screen = ''
      terminal.write(answers.shift())
    })
    expect(await new Promise((resolve) => terminal.onExit(resolve))).toMatchObject({ exitCode: 0 })
    expect(s.model.requests[1].raw).toContain('not yet')
    expect(readFileSync(join(s.cwd, 'note.txt'), 'utf8')).toBe('hi')
  })

  test('a failure exits 1 with its cause, and prints no answer', async () => {
    const s = await scene()
    s.model.script(writeNote, { status: 402, body: { error: { message: 'Insufficient Balance' } } })
    const result = await runCli(s, ['run', 'go'])
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('Insufficient Balance') })
  })

  test.each([
    [['run'], 'Give a task'],
    [['run', '--mode', 'yolo', 'go'], 'Allowed choices'],
    [['run', '--model', 'flash', 'go'], '--model: Write it as provider/model'],
    [['run', '--preset', 'huge', 'go'], 'There is no preset "huge"'],
    [['run', '--cwd', 'nowhere', 'go'], 'nowhere does not exist'],
    [['run', '--patch', 'none.yaml', 'go'], 'none.yaml does not exist'],
    [['run', '--max-steps', 'ten', 'go'], 'Give a number above 0'],
    [['run', '--max-steps', '1.5', 'go'], 'Give a whole number'],
    [['sesions'], 'neither a folder nor a command'],
    [['serve', '--port', '99999'], 'from 0 to 65535'],
    [['serve', '--host', '0.0.0.0'], 'Turn on TLS'],
  ])('wrong usage exits 2: %j', async (args, message) => {
    const s = await scene()
    expect(await runCli(s, args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) })
  })

  test('broken settings exit 2 with file, line and key, and doctor says the same', async () => {
    const s = await scene()
    writeFileSync(join(s.home, 'settings.yaml'), 'theme: dark\nmode: yolo\n')
    const place = expect.stringContaining('settings.yaml:2: mode:')
    expect(await runCli(s, ['run', 'go'])).toMatchObject({ code: 2, stderr: place })
    expect(await runCli(s, ['doctor'])).toMatchObject({ code: 1, stdout: place })
    expect(await list(s)).toEqual([])
  })

  test('a running session refuses a second process, until its own is killed', async () => {
    const s = await scene()
    s.model.script({ text: 'Half', hold: new Promise(() => {}) }, 'Whole')
    const first = startCli(s, ['run', '--json', 'go'])
    const [{ session }] = lines(await first.printed(/^[^]*assistant\/chunk.*\n/))
    const second = await runCli(s, ['run', '--resume', session, 'me too'])
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('Another Bridle process') })

    first.child.kill('SIGKILL')
    await first.finished
    expect(await runCli(s, ['run', '--resume', session])).toMatchObject({ code: 0, stdout: 'Whole\n' })
  })

  test('several runs share a new home at once', async () => {
    const s = await scene()
    s.model.otherwise('Answer')
    const runs = await Promise.all([1, 2, 3, 4].map((n) => runCli(s, ['run', `task ${n}`])))
    expect(runs.map(({ stdout }) => stdout)).toEqual(Array(4).fill('Answer\n'))
    expect(await list(s)).toHaveLength(4)
  })

  test('Ctrl+C ends the turn on the record', async () => {
    const s = await scene()
    s.model.script({ text: 'Half', hold: new Promise(() => {}) })
    const running = startCli(s, ['run', '--json', 'go'])
    await running.printed(/assistant\/chunk/)
    running.child.kill('SIGINT')
    const { code, stdout } = await running.finished
    expect([code, lines(stdout).at(-1).data.reason.kind]).toEqual([1, 'aborted'])
  })
})

test("config dump shows the bundles under the user's patch under --patch", async () => {
  const s = await scene({
    patch: [{ id: 'retry', config: { maxAttempts: 2 }, disabled: true }],
    files: { 'more.yaml': '- { id: retry, disabled: false }' },
  })
  const rows = parse((await runCli(s, ['config', 'dump', '--patch', 'more.yaml'])).stdout)
  expect(rows).toContainEqual({ id: 'retry', name: 'models/retry', config: { maxAttempts: 2 }, disabled: false })
})

test.skipIf(!process.env.BRIDLE_TEST_KEYCHAIN)('auth keeps a key in the keychain for later runs', async () => {
  const s = await scene()
  const settings = join(s.home, 'settings.yaml')
  writeFileSync(
    settings,
    readFileSync(settings, 'utf8').replace('    baseURL', '    credential: CLI_TEST_KEY\n    baseURL'),
  )
  s.model.script('Answer')
  expect((await runCli(s, ['auth', 'set', 'CLI_TEST_KEY'], 'sk-from-stdin\n')).code).toBe(0)
  await runCli(s, ['run', 'go'])
  expect(s.model.requests[0].headers.authorization).toBe('Bearer sk-from-stdin')

  expect((await runCli(s, ['auth', 'remove', 'CLI_TEST_KEY'])).code).toBe(0)
  expect(await runCli(s, ['run', 'go'])).toMatchObject({ code: 1, stderr: expect.stringContaining('CLI_TEST_KEY') })
})

describe('serve', () => {
  async function serve(args = ['serve'], env = {}, shared?) {
    const server = startCli(shared ?? (await scene({ env })), args)
    onTestFinished(async () => void (server.child.kill(), await server.finished))
    const url = new URL((await server.printed(/^http\S+\n/)).trim())
    const socket = (token, options) => new WebSocket(`ws://${url.host}/rpc`, ['bridle', token], options)
    return { ...server, url, socket, token: url.hash.replace('#token=', '') }
  }

  test('answers RPC to the holder of the token, and to no one else', async () => {
    const { url, socket, token } = await serve()
    const opened = socket(token, { origin: url.origin })
    await once(opened, 'open')
    for (const junk of ['null', '{"t":"q","m":"toString"}', '{"t":"s","i":"x"}']) opened.send(junk)
    const client = createRpcClient()
    client.attach({
      post: (message) => opened.send(JSON.stringify(message)),
      listen: (receive) => opened.on('message', (data) => receive(JSON.parse(data))),
    })
    expect(await client.call('host.info', {})).toMatchObject({ kind: 'headless' })

    expect((await once(socket('wrong', { origin: url.origin }), 'close'))[0]).toBe(4401)
    await expect(once(socket(token, { origin: 'http://other.test' }), 'open')).rejects.toThrow('403')
    await expect(once(socket(token, { headers: { host: `other.test:${url.port}` } }), 'open')).rejects.toThrow('403')
  })

  test('serves the page under its own name alone, with a strict policy', async () => {
    const { url } = await serve()
    const fetchAs = async (host, path = '/') =>
      (await once(get(url.origin, { path, headers: { host } }), 'response'))[0].resume()
    const page = await fetchAs(url.host)
    expect([url.hostname, page.statusCode]).toEqual(['127.0.0.1', 200])
    expect(page.headers['content-security-policy']).toContain(
      "default-src 'none'; script-src 'self' 'wasm-unsafe-eval';",
    )
    expect((await fetchAs(`other.test:${url.port}`)).statusCode).toBe(403)
    expect((await fetchAs(url.host, '/../main/cli.cjs')).statusCode).toBe(404)
  })

  test('a second one serves the first one’s kernel, pairs a device, and takes over under the same link', async () => {
    const s = await scene()
    const first = await serve(['serve'], {}, s)
    const second = await serve(['serve', '--pair'], {}, s)
    await expect.poll(() => second.output.stderr).toMatch(/already running.*█.*type \d{8}/s)
    await once(second.socket(`pair.${/type (\d{8})/.exec(second.output.stderr)![1]}`), 'message')
    await expect.poll(() => second.output.stderr).toContain('Paired')

    const dropped = once(second.socket(second.token), 'close')
    await once(second.socket(second.token), 'open')
    first.child.kill()
    await dropped
    await expect.poll(() => once(second.socket(second.token), 'open')).toBeDefined()
  })

  test('takes over from the desktop app where Electron cannot start, and says why', async () => {
    const { output } = await serve([], { DISPLAY: ':0', ELECTRON_OVERRIDE_DIST_PATH: 'nowhere' })
    await expect.poll(() => output.stderr).toMatch(/could not .* Serving the workbench to a browser/)
  })
})

test('a command that `run` is given says its result once', async () => {
  const { stdout, stderr } = await runCli(await scene(), ['run', '/compact'])
  expect((stdout + stderr).trim().split('\n')).toEqual([expect.stringMatching(/nothing|little|short/i)])
})
