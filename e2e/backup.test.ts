import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { deflateRawSync, gunzipSync } from 'node:zlib'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { DATA_VERSION } from '#sdk/node'
import { FileLocks } from '#sdk/node/locks'
import { homeIdOf } from '../plugins/core/backup/home-id.ts'
import { backUp } from '../src-main/home/back-up.ts'
import { finishRestore, prepareRestore } from '../src-main/home/restore.ts'
import { runCli } from './support/cli.ts'
import { logged, startKernel, type TestKernel } from './support/kernel.ts'
import { calling } from './support/script.ts'

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
)

const beside = ({ home }: TestKernel, name: string) => join(dirname(home), name)
const titles = (k: TestKernel) => k.ctx.sessions.list().map(({ title }) => title)
function put(path: string, content: string | Buffer) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
}

/** A stopped home with the session "Old", which its backup holds, and the later session "New". */
async function backedUp() {
  const k = await startKernel()
  k.model.script('1', '2')
  await k.turn(await k.agent(), 'Old')
  const { file } = await k.ctx.host.backUp(beside(k, 'b.tar.gz'))
  await k.turn(await k.agent(), 'New')
  await k.stop()
  return { k, file }
}

test('a backup restored into an empty home exports identical sessions, and can undo their turns', async () => {
  const k = await startKernel({ profile: 'app', settings: { mode: 'auto' }, files: { 'a.txt': 'before' } })
  put(join(k.cwd, 'dot.png'), PIXEL)
  put(beside(k, 'dotfiles/技能/SKILL.md'), '---\nname: linked\ndescription: D\n---\nBody')
  mkdirSync(join(k.home, 'skills'))
  symlinkSync(beside(k, 'dotfiles/技能'), join(k.home, 'skills/技能'))
  symlinkSync('.', join(k.home, 'skills/loop'))
  put(join(k.home, 'plugin-homes/p/data.json'), '{}')
  const agent = await k.agent()
  k.model.script(
    calling('read', { file_path: 'dot.png' }),
    calling('read', { file_path: 'a.txt' }),
    calling('write', { file_path: 'a.txt', content: 'after' }),
    calling('remember', { text: '周五发布' }),
    '完成',
  )
  await k.turn(agent, '改一下')
  const avatar = { icon: 'bot', color: 'red' } as const
  await k
    .client()
    .call('bots.save', { profile: { name: 'B', avatar, role: '', cwd: k.cwd, mode: 'ask', grants: [], budget: {} } })

  const file = beside(k, '备份 1.tar.gz')
  expect(await runCli(k, ['backup', file])).toMatchObject({ code: 0, stderr: '' })
  const home = beside(k, 'empty')
  const elsewhere = { ...k, env: { ...k.env, BRIDLE_HOME: home } }
  expect(await runCli(elsewhere, ['restore', file])).toMatchObject({ code: 0, stderr: '' })
  const [original, restored] = await Promise.all(
    [k, elsewhere].map((each) => runCli(each, ['sessions', 'export', agent.id])),
  )
  expect(restored).toEqual(original)
  expect(restored!.stdout).toContain(PIXEL.toString('base64'))
  for (const path of ['settings.yaml', 'skills/技能/SKILL.md', 'plugin-homes/p/data.json'])
    expect(readFileSync(join(home, path))).toEqual(readFileSync(join(k.home, path)))
  const kept = new Sqlite(join(home, 'bridle.db')).prepare(
    "SELECT namespace FROM storage WHERE namespace IN ('bots', 'notes')",
  )
  expect(kept.pluck().all()).toEqual(['bots', 'notes'])

  expect((await runCli(elsewhere, ['sessions', 'undo', agent.id])).code).toBe(0)
  expect(readFileSync(join(k.cwd, 'a.txt'), 'utf8')).toBe('before')
  expect(await runCli(k, ['restore', file])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Bridle is running'),
  })
  expect(readdirSync(k.home).filter((name) => name.includes('restor'))).toEqual([])
})

test('a backup holds no copy of an ignored file, a secret file or a repository’s own files', async () => {
  const secrets = { '.env': 'KEY=first-secret', 'local.db': 'second-secret', '.git/config': 'third-secret' }
  const k = await startKernel({ settings: { mode: 'full' }, files: { ...secrets, '.gitignore': '*.db', a: 'source' } })
  const agent = await k.agent()
  k.model.script(calling('bash', { command: 'rm .env local.db a' }), 'Done')
  await k.turn(agent, 'Go')
  const { file } = await k.ctx.host.backUp(beside(k, 'b.tar.gz'))
  const archive = gunzipSync(readFileSync(file))
  const holds = (text) => archive.includes(deflateRawSync(text, { level: 1 }))
  expect([...Object.values(secrets), 'source'].map(holds)).toEqual([false, false, false, true])

  const elsewhere = { ...k, env: { ...k.env, BRIDLE_HOME: beside(k, 'empty') } }
  await runCli(elsewhere, ['restore', file])
  expect(await runCli(elsewhere, ['sessions', 'undo', agent.id])).toMatchObject({
    code: 1,
    stdout: 'Reverted a\n',
    stderr: expect.stringContaining('Could not revert .env. Its copy is gone'),
  })
})

test('a backup taken while agents write holds one moment of the log', async () => {
  const k = await startKernel()
  const agents = [await k.agent(), await k.agent()]
  const write = () => agents.forEach(({ session }) => session.append('file/seen', { path: 'x'.repeat(4000) }))
  for (let count = 0; count < 500; count++) write()
  const writer = setInterval(write, 0)
  const { file } = await k.ctx.host.backUp(beside(k, 'b.tar.gz')).finally(() => clearInterval(writer))
  const live = agents[0]!.session.events
  await k.stop()

  await prepareRestore(k.home, file)
  const { sessions } = (await k.another()).ctx
  const [first, second] = agents.map(({ id }) => sessions.open(id).events)
  expect(first).toEqual(live.slice(0, second!.length))
  expect(first!.length).toBeLessThan(live.length)
})

test('no secret gets into a backup, and the user hears what was left out', async () => {
  const server = {
    command: 'node',
    args: ['--api-key', 'hunter2', '--token=hunter2', 'postgres://me:hunter2@db/x', 'A_KEY=hunter2', 'X-Key: hunter2'],
    env: { GITHUB_TOKEN: 'hunter2', MAPS_KEY: 'hunter2', NAMED_TOKEN: '${KEPT}', LEVEL: 'debug' },
    disabled: true,
  }
  const k = await startKernel({ settings: { mcpServers: { server } } })
  k.ctx.storage.open('installed-plugins').set('p', { config: { apiKey: 'hunter2', city: 'Wuhan' } })
  for (const path of ['remote/tls.pem', 'mcp/s/token', 'window/Cookies', '../outside'])
    put(join(k.home, path), 'hunter2')
  mkdirSync(join(k.home, 'plugin-homes/p'), { recursive: true })
  symlinkSync(beside(k, 'outside'), join(k.home, 'plugin-homes/p/planted'))

  const { file, notes } = await k.ctx.host.backUp(beside(k, 'b.tar.gz'))
  const bytes = gunzipSync(readFileSync(file))
  expect(['hunter2', '${KEPT}', 'debug', 'Wuhan'].filter((text) => bytes.includes(text))).toEqual([
    '${KEPT}',
    'debug',
    'Wuhan',
  ])
  expect(notes).toEqual([expect.stringContaining('plugin p'), expect.stringContaining('settings.yaml')])
  expect(statSync(file).mode & 0o077).toBe(0)

  const restored = await runCli({ ...k, env: { ...k.env, BRIDLE_HOME: beside(k, 'empty') } }, ['restore', file])
  expect(restored.stderr).toBe(notes.map((each) => `Warning: ${each}\n`).join(''))
})

test('a linked skill is backed up without the links inside it, and no .env file is', async () => {
  const k = await startKernel()
  put(beside(k, 'skills/README.md'), 'Mine')
  put(beside(k, 'cloned/SKILL.md'), 'Body')
  for (const path of ['private/id', 'cloned/.env']) put(beside(k, path), 'hunter2')
  put(join(k.home, 'plugins/p/1/source/.env.local'), 'hunter2')
  symlinkSync(beside(k, 'skills'), join(k.home, 'skills'))
  symlinkSync(beside(k, 'cloned'), beside(k, 'skills/one'))
  symlinkSync(beside(k, 'private'), beside(k, 'cloned/folder'))
  symlinkSync(beside(k, 'private/id'), beside(k, 'cloned/file'))

  const { file, notes } = await k.ctx.host.backUp(beside(k, 'b.tar.gz'))
  expect(gunzipSync(readFileSync(file)).includes('hunter2')).toBe(false)
  expect(String(execFileSync('tar', ['xzOf', file, 'skills/one/SKILL.md']))).toBe('Body')
  expect(notes).toEqual([
    expect.stringContaining('skills/one/file, skills/one/folder.'),
    expect.stringContaining('skills/one/.env, plugins/p/1/source/.env.local.'),
  ])
})

test('a server’s ordinary settings stay in a backup', async () => {
  const env = { MCP_TRANSPORT: 'stdio', MCP_LOG: 'info', AUTH_MODE: 'oauth', MODEL: 'claude-sonnet-4-5-20250929' }
  const secrets = { MCP_PAT: 'hunter2', AUTH_TYPE: 'Bearer hunter2', MODEL_ID: 'hunter2'.repeat(4) }
  const server = { command: 'node', env: { ...env, ...secrets }, disabled: true }
  const k = await startKernel({ settings: { mcpServers: { server } } })
  const { file } = await k.ctx.host.backUp(beside(k, 'b.tar.gz'))
  const settings = String(execFileSync('tar', ['xzOf', file, 'settings.yaml']))
  for (const value of Object.values(env)) expect(settings).toContain(value)
  expect(settings).not.toContain('hunter2')
})

test('a file that is damaged, foreign or newer is refused, and neither it nor the home changes', async () => {
  const { k, file } = await backedUp()
  function repacked(change: (folder: string) => void) {
    const folder = beside(k, crypto.randomUUID())
    mkdirSync(folder)
    execFileSync('tar', ['xzf', file, '-C', folder])
    change(folder)
    execFileSync('tar', ['czf', `${folder}.tgz`, '-C', folder, 'bridle-backup.json', 'bridle.db', 'settings.yaml'])
    return `${folder}.tgz`
  }
  const written = (name: string, content: string | Buffer) => (put(beside(k, name), content), beside(k, name))
  const newer = written('newer.db', readFileSync(join(k.home, 'bridle.db')))
  new Sqlite(newer).exec(`PRAGMA user_version = ${DATA_VERSION + 1}`).close()
  const refusals = [
    [written('cut.tar.gz', readFileSync(file).subarray(0, -200)), 'not a sound backup'],
    [written('thesis.txt', 'My only copy'), 'not a sound backup'],
    [repacked((folder) => put(join(folder, 'settings.yaml'), 'mode: full')), 'settings.yaml is missing or has changed'],
    [repacked((folder) => put(join(folder, 'bridle-backup.json'), '{"format":2}')), 'from a newer Bridle'],
    [newer, 'from a newer Bridle'],
    [beside(k, 'none'), 'There is no file'],
  ]
  for (const [path, message] of refusals) await expect(prepareRestore(k.home, path!)).rejects.toThrow(message)
  await expect(backUp(k.home, beside(k, 'thesis.txt'))).rejects.toThrow('is not a backup')
  await backUp(k.home, file)
  expect(titles(await k.another())).toEqual(['New', 'Old'])
})

test('a restore sets the present data aside, and one that is killed halfway is finished by the next start', async () => {
  const { k, file } = await backedUp()
  await prepareRestore(k.home, file)
  const planFile = join(k.home, 'restoring/plan.json')
  const plan = JSON.parse(readFileSync(planFile, 'utf8'))
  writeFileSync(planFile, JSON.stringify({ ...plan, stage: 'moving-out' }))
  const aside = join(k.home, plan.aside)
  mkdirSync(aside)
  renameSync(join(k.home, 'bridle.db'), join(aside, 'bridle.db'))

  const later = await k.another()
  expect([titles(later), later.ctx.host.restored]).toEqual([['Old'], { file, state: 'restored', aside, notes: [] }])
  expect(readdirSync(aside)).toEqual(['bridle.db', 'settings.yaml'])
  expect(new Sqlite(join(aside, 'bridle.db')).prepare('SELECT title FROM sessions').pluck().all()).toEqual([
    'Old',
    'New',
  ])
})

test('what a killed backup or restore left is cleared away, but no work in progress and no file of the user’s', async () => {
  const { k, file } = await backedUp()
  const left = ['backups/bridle-1.db.7.partial', '../b.tar.gz.7.partial', 'tmp/backup-a/x', 'tmp/restore-b/x']
  const kept = ['../film.mp4.7.partial', 'tmp/session/x', 'tmp/backup-running/x', 'backups/bridle-2.tar.gz.7.partial']
  const [fresh] = kept.slice(-1)
  for (const path of [...left, ...kept]) {
    put(join(k.home, path), 'x')
    if (path !== fresh) utimesSync(join(k.home, path), 1, 1)
  }
  onTestFinished(new FileLocks(join(k.home, 'locks')).take('backup-running')!)

  await Promise.all([backUp(k.home, file), backUp(k.home, beside(k, 'other.tar.gz'))])
  expect([...left, ...kept].filter((path) => existsSync(join(k.home, path)))).toEqual(kept)
  put(join(k.home, 'tmp/restore-c/x'), 'x')
  await prepareRestore(k.home, file)
  expect(readdirSync(join(k.home, 'tmp'))).toEqual(['backup-running', 'session'])
})

test('a damaged database names the backup to go back to, and no backup is made of it', async () => {
  const { k, file } = await backedUp()
  const kept = join(k.home, 'backups/bridle-1.tar.gz')
  put(kept, readFileSync(file))
  const database = join(k.home, 'bridle.db')
  const sound = readFileSync(database)
  const page = new Sqlite(sound.fill(1, 18, 20))
    .prepare("SELECT rootpage FROM sqlite_master WHERE name = 'events'")
    .pluck()
    .get()
  writeFileSync(database, readFileSync(database).fill(7, (page - 1) * 4096, page * 4096))
  await expect(backUp(k.home, file)).rejects.toThrow(/is damaged.*No backup was written/)

  writeFileSync(database, 'not a database, by a long way')
  await expect(k.another()).rejects.toThrow(`bridle restore "${kept}"`)
  await prepareRestore(k.home, kept)
  finishRestore(k.home)
  expect(titles(await k.another())).toEqual(['Old'])
})

test('damaged checkpoints are left out by name, and cost no backup or restore its sessions', async () => {
  const { k, file } = await backedUp()
  const torn = new Sqlite(':memory:').exec('CREATE TABLE blobs (id)').serialize().fill(7, 4096)
  const notes = [expect.stringMatching(/^checkpoints\.db is damaged/)]
  for (const content of [torn, 'not a database, by a long way']) {
    put(join(k.home, 'checkpoints.db'), content)
    expect(await backUp(k.home, file)).toMatchObject({ notes })
    expect(String(execFileSync('tar', ['tzf', file]))).not.toContain('checkpoints')
  }

  const folder = beside(k, 'unpacked')
  put(join(folder, 'checkpoints.db'), torn)
  execFileSync('tar', ['xzf', file, '-C', folder])
  const manifest = JSON.parse(readFileSync(join(folder, 'bridle-backup.json'), 'utf8'))
  manifest.files['checkpoints.db'] = createHash('sha256').update(torn).digest('hex')
  put(join(folder, 'bridle-backup.json'), JSON.stringify({ ...manifest, notes: undefined }))
  execFileSync('tar', ['czf', file, '-C', folder, 'bridle-backup.json', ...Object.keys(manifest.files)])
  await prepareRestore(k.home, file)
  expect(finishRestore(k.home)).toMatchObject({ state: 'restored', notes })
  expect(existsSync(join(k.home, 'checkpoints.db'))).toBe(false)
  expect(titles(await k.another())).toEqual(['New', 'Old'])
})

test('a full disk stops the turn with a message, and the turn goes on once there is room', async () => {
  const k = await startKernel({ profile: 'app' })
  const news = k.client().watch('backups.news', {})
  const { connection } = k.ctx.database
  const agent = await k.agent()
  k.model.script(() => {
    connection.pragma(`max_page_count = ${connection.pragma('page_count', { simple: true })}`)
    return 'long '.repeat(20_000)
  }, 'Done.')
  await k.turn(agent, 'Go').catch(() => {})
  await expect.poll(() => news.at(-1)?.fault).toMatch(/The disk is full.*Free some space/)

  connection.pragma('max_page_count = 1000000')
  agent.resume()
  await agent.whenIdle()
  expect(logged(agent, 'turn/end').at(-1)!.reason).toEqual({ kind: 'completed' })
})

test('an upgrade copies the database first, and a newer database is refused untouched', async () => {
  const { k } = await backedUp()
  const upgraded = await k.another()
  const steps = ['CREATE TABLE things (a)', 'ALTER TABLE things ADD b']
  upgraded.ctx.database.migrate('things', steps.slice(0, 1))
  expect(existsSync(join(k.home, 'backups'))).toBe(false)
  upgraded.ctx.database.migrate('things', steps)
  await upgraded.stop()

  await prepareRestore(k.home, join(k.home, 'backups', readdirSync(join(k.home, 'backups'))[0]!))
  const back = await k.another()
  expect([titles(back), back.ctx.database.connection.pragma('table_info(things)')]).toEqual([
    ['New', 'Old'],
    [expect.anything()],
  ])
  expect(existsSync(join(k.home, 'settings.yaml'))).toBe(true)
  back.ctx.database.connection.pragma(`user_version = ${DATA_VERSION + 1}`)
  await back.stop()
  const before = readFileSync(join(k.home, 'bridle.db'))
  await expect(k.another()).rejects.toThrow('A newer Bridle wrote')
  expect(readFileSync(join(k.home, 'bridle.db')).equals(before)).toBe(true)
})

test('the data version goes up with every built-in migration that changes a table', async () => {
  const { connection } = (await startKernel({ profile: 'app' })).ctx.database
  expect(1 + connection.prepare('SELECT sum(version - 1) FROM migrations').pluck().get()).toBe(DATA_VERSION)
})

test('the schedule backs up when one is due, and drops only its own oldest', async () => {
  const k = await startKernel({ profile: 'app', settings: { backup: { every: 'day', keep: 2 } } })
  const folder = join(k.home, 'backups')
  const own = `bridle-scheduled-${homeIdOf(k.home)}`
  for (const [age, name] of [`${own}-b`, `${own}-a`, 'bridle-mine'].entries()) {
    put(join(folder, `${name}.tar.gz`), '')
    const time = Date.now() / 1000 - (age + 2) * 86_400
    utimesSync(join(folder, `${name}.tar.gz`), time, time)
  }
  await k.ctx.host.configure('backup', { checkMinutes: 0.001 })
  await expect
    .poll(() => readdirSync(folder))
    .toEqual(['bridle-mine.tar.gz', expect.stringMatching(`^${own}-\\d.*gz$`), `${own}-b.tar.gz`])
})

test('homes that share a folder each keep their own backups, even if one was restored from the other', async () => {
  const k = await startKernel({ profile: 'app' })
  const folder = beside(k, 'shared')
  const archives = () => (existsSync(folder) ? readdirSync(folder) : []).filter((name) => name.endsWith('.gz'))
  k.ctx.settings.set(['backup'], { keep: 1, folder })
  await k.ctx.host.configure('backup', { checkMinutes: 0.001 })
  await expect.poll(archives).toHaveLength(1)

  const other = await startKernel()
  await other.stop()
  await prepareRestore(other.home, join(folder, archives()[0]!))
  await (await other.another({ profile: 'app' })).ctx.host.configure('backup', { checkMinutes: 0.001 })
  await expect.poll(archives).toHaveLength(2)
})

test('the window hears what a scheduled backup left out', async () => {
  const k = await startKernel({ profile: 'app' })
  k.ctx.storage.open('installed-plugins').set('p', { config: { apiKey: 'hunter2' } })
  await k.ctx.host.configure('backup', { checkMinutes: 0.001 })
  const client = k.client()
  const news = client.watch('backups.news', {})
  await expect.poll(() => news.at(-1)?.incomplete?.notes).toEqual([expect.stringContaining('plugin p')])
  await client.call('backups.dismiss', {})
  await expect.poll(() => news.at(-1)!.incomplete).toBeUndefined()
})
