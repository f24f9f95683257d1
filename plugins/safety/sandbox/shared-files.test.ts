import { linkSync, mkdirSync, readFileSync, statSync, utimesSync, chmodSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { logged } from '#test/kernel.ts'
import { folderOutsideTmp, hasBubblewrap, sandboxed } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'

async function withCache(mode) {
  const { k, userHome, run: runIn } = await sandboxed(mode)
  const root = folderOutsideTmp()
  const agent = await k.ctx.agents.create({ cwd: root, choices: { mode } })
  const cached = join(userHome, 'store/file')
  writeFiles(userHome, { 'store/file': 'clean\n' })
  function install(path) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    linkSync(cached, join(root, path))
  }
  return { k, agent, root, cached, install, run: (command, more = {}) => runIn(command, more, agent) }
}

describe.skipIf(!hasBubblewrap())("packages that are hard links into the user's cache", () => {
  test.each([
    'node_modules/.pnpm/a@1/node_modules/a/index.js',
    '.venv/lib/python3.12/site-packages/包/a.py',
    'a/b/c/d/node_modules/a/index.js',
  ])('writing %s leaves the cache as it was', async (path) => {
    const { root, cached, install, run } = await withCache('auto')
    install(path)
    chmodSync(cached, 0o755)
    utimesSync(cached, 1000, 1000)
    await run('true')
    expect(statSync(join(root, path))).toMatchObject({ mode: 0o100755, mtimeMs: 1_000_000 })
    expect(await run(`echo more >> ${path}; cat ${path}`)).toBe('clean\nmore')
    expect(readFileSync(cached, 'utf8')).toBe('clean\n')
  })

  test('so does writing one that the user installs later', async () => {
    const { cached, install, run } = await withCache('auto')
    await run('true')
    for (const path of ['web/node_modules/@a/one/x', 'web/node_modules/@a/two/x', 'venv/lib/python3/site-packages/x']) {
      install(path)
      await run(`echo more >> ${path}`)
      expect(readFileSync(cached, 'utf8')).toBe('clean\n')
    }
  })

  test('so does a job that was running when the user installed it', async () => {
    const { root, cached, install, run } = await withCache('auto')
    const path = 'node_modules/a/index.js'
    await run(`echo up; until [ -e go ]; do sleep 0.05; done; echo more >> ${path}`, { run_in_background: true })
    install(path)
    await expect.poll(() => statSync(cached).nlink, { timeout: 20_000 }).toBe(1)
    writeFiles(root, { go: '' })
    await expect.poll(() => readFileSync(join(root, path), 'utf8')).toBe('clean\nmore\n')
    expect(readFileSync(cached, 'utf8')).toBe('clean\n')
  })

  test("an environment's programs are parted too, and the user is told of the wait", async () => {
    const { agent, root, cached, install, run } = await withCache('auto')
    writeFiles(root, { '.venv/pyvenv.cfg': '', '.venv/lib/python3.12/site-packages/a.py': '' })
    install('.venv/bin/ruff')
    await run('echo more >> .venv/bin/ruff; sleep 0.3')
    expect(readFileSync(cached, 'utf8')).toBe('clean\n')
    expect(logged(agent, 'tool/output')[0].text).toContain('Copying 1 installed')
  })

  test.each(['node_modules/a/index.js', '.venv/bin/tool'])(
    'the edit tool parts %s from the cache',
    async (file_path) => {
      const { k, agent, root, cached, install } = await withCache('auto')
      writeFiles(root, { '.venv/pyvenv.cfg': '' })
      install(file_path)
      k.answer('allowed-once')
      await k.call(agent, 'edit', { file_path, old_string: 'clean', new_string: 'edited' })
      expect([readFileSync(join(root, file_path), 'utf8'), readFileSync(cached, 'utf8')]).toEqual([
        'edited\n',
        'clean\n',
      ])
    },
  )

  test("a workspace's own package stays linked to its sources", async () => {
    const { root, run } = await withCache('auto')
    writeFiles(root, { 'lib/x': 'old', 'node_modules/lib/package.json': '{}' })
    linkSync(join(root, 'lib/x'), join(root, 'node_modules/lib/x'))
    expect(await run('echo new > lib/x; cat node_modules/lib/x')).toBe('new')
  })

  test("read-only mode copies nothing, and the user's own links among the sources stay", async () => {
    for (const [mode, path] of [
      ['read-only', 'node_modules/a/x'],
      ['auto', 'src/x'],
    ]) {
      const { cached, install, run } = await withCache(mode)
      install(path)
      expect([await run(`cat ${path}`), statSync(cached).nlink]).toEqual(['clean', 2])
    }
  })
})
