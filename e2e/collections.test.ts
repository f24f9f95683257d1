import { readFileSync, rmSync, statSync, chmodSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { runCli } from '#test/cli.ts'
import { greeter, writePackage } from '#test/packages.ts'
import { createScene, writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'

async function start(files) {
  const scene = await createScene({ settings: { mode: 'full' }, files })
  onTestFinished(scene.close)
  return { ...scene, bridle: (...args) => runCli(scene, args) }
}

test('a marketplace’s plugin is found, installed, updated, restored from a backup and run', async () => {
  const plugins = [{ name: 'issues', source: './issues' }]
  const { bridle, cwd, home, model } = await start({
    'shop/.claude-plugin/marketplace.json': JSON.stringify({ name: 'shop', plugins }),
    'shop/issues/commands/fix-issue.md': 'Fix issue #$ARGUMENTS',
    'shop/issues/run.sh': 'true',
  })
  chmodSync(join(cwd, 'shop/issues/run.sh'), 0o755)
  await bridle('plugin', 'add', './shop', '--yes')
  expect((await bridle('plugin', 'search', 'issue')).stdout).toBe('issues@shop\n')
  await bridle('plugin', 'add', 'issues@shop', '--yes')
  writeFiles(cwd, { 'shop/issues/.mcp.json': JSON.stringify({ db: { command: 'db\u001B[2K' } }) })
  const { code, stderr } = await bridle('plugin', 'update')
  expect([code, stderr]).toEqual([1, expect.stringMatching(/have changed[^]*db: db\\u\{1b\}\[2K[^]*--yes/)])

  await bridle('backup', 'all.tgz')
  rmSync(join(home, 'plugins'), { recursive: true })
  await bridle('restore', 'all.tgz')
  const script = join(home, 'plugins/issues/1/source/run.sh')
  expect(readFileSync(script, 'utf8')).toBe('true')
  expect(statSync(script).mode & 0o100).toBe(statSync(join(cwd, 'shop/issues/run.sh')).mode & 0o100)
  model.script('Fixed')
  expect((await bridle('run', '/fix-issue 123')).stdout).toBe('Fixed\n')
  expect(model.requests[0].raw).toContain('Fix issue #123')
  await bridle('plugin', 'disable', 'issues')
  expect(await bridle('run', '/fix-issue 123')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no command'),
  })
})

test('a plugin without a schema gets its options from the command line', async () => {
  const scene = await start()
  const { bridle, model } = scene
  await bridle(
    'plugin',
    'add',
    writePackage(scene, greeter('JSON.stringify(config)')),
    '--yes',
    '--set',
    'a=1',
    '--set',
    'b=x',
  )
  await bridle('plugin', 'set', 'greeter', 'c=[true]', 'd=k=v', '--unset', 'b')
  model.script(calling('greet', {}), ({ body }) => body.messages.at(-1).content)
  expect(JSON.parse((await bridle('run', 'Greet')).stdout)).toEqual({ a: 1, c: [true], d: 'k=v' })
})
