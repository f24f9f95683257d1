import { chmodSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { hasOtherServers, installServer, TYPESCRIPT_PROJECT } from '#test/language-servers.ts'
import { hasBubblewrap } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'
import { newAmong } from './new-errors.ts'

const PYTHON_PROJECT = {
  '.gitignore': 'node_modules',
  'pyproject.toml': '',
  'src/价格.py': 'def total(count: int):\r\n    return count * 2\r\n\r\nold: str = 1\r\n',
  'src/cart.py': 'from 价格 import total\nsum = total(3)\n',
}
const edit = (file_path, old_string, new_string) => calling('edit', { file_path, old_string, new_string })

async function start(files, waitMs = 60_000) {
  const k = await startKernel({
    files,
    settings: { mode: 'auto' },
    patch: [{ id: 'language-servers', config: { waitMs } }],
  })
  const agent = await k.agent()
  const told = () =>
    logged(agent, 'language-server/errors').map(({ errors }) => errors.map(({ path, line }) => `${path}:${line}`))
  return { k, agent, told }
}

describe.skipIf(!hasBubblewrap())('in the sandbox', () => {
  test.for([
    ['TypeScript 7', TYPESCRIPT_PROJECT, 'ts', 'number'],
    ['TypeScript 5', TYPESCRIPT_PROJECT, 'ts', 'number'],
    ['Pyright', PYTHON_PROJECT, 'py', 'int'],
  ])(
    '%s tells of new errors alone, in the files that import the edited one too',
    { timeout: 90_000 },
    async ([server, files, ending, type], { skip }) => {
      if (server !== 'TypeScript 7' && !hasOtherServers()) skip()
      const { k, agent, told } = await start(files)
      installServer(k.cwd, server)
      const [price, cart] = [`src/价格.${ending}`, `src/cart.${ending}`]
      k.model.script(
        calling('read', { file_path: price }),
        edit(price, `count: ${type}`, `count: ${type}, tax: ${type}`),
        calling('bash', { command: `sed -i 's/(3)/(3, 1)/' ${cart}` }),
        calling('bash', { command: `sed -i 's/count \\*/amount */' ${price}` }),
        'Done.',
      )
      await k.turn(agent, 'Add a tax')
      expect(logged(agent, 'language-server/failed')).toEqual([])
      expect(told()).toEqual([[`${cart}:2`], [`${price}:2`]])
      expect(k.model.requests[2].body.messages.at(-1).content).toMatch(
        /finds new errors[^]*src\/cart\.\w+:2:\d+ .*rgument/,
      )

      const find = async (wanted) =>
        textOf(
          (await k.call(agent, 'find_symbol', { file_path: cart, symbol: 'total', line: 2, find: wanted })).content,
        )
      expect(await find('definition')).toMatch(new RegExp(`^${price}:1: .*total\\(count`))
      writeFiles(k.cwd, { [`src/other.${ending}`]: files[cart] })
      expect(await find('references')).toContain(`src/other.${ending}:2: `)
    },
  )

  test.for(['TypeScript 7', 'TypeScript 5'])(
    '%s follows renames and project references, judges no type outside a tsconfig, and says what it left out',
    { timeout: 90_000 },
    async (server, { skip }) => {
      if (server !== 'TypeScript 7' && !hasOtherServers()) skip()
      const compilerOptions = { composite: true, types: [], lib: ['es5'] }
      const { k, agent, told } = await start({
        '.gitignore': 'node_modules\ngen',
        'tsconfig.json': '{ "files": [], "references": [{ "path": "core" }, { "path": "app" }] }',
        'core/tsconfig.json': JSON.stringify({ compilerOptions }),
        'core/shape.ts': 'export interface Item {\n  name: string\n}\n',
        'core/index.ts': "export * from './shape'\n",
        'core/old.ts': 'export const old: string = 1\n',
        'app/tsconfig.json': JSON.stringify({ compilerOptions, references: [{ path: '../core' }] }),
        'app/main.ts': "import type { Item } from '../core'\nexport const item: Item = { name: '' }\n",
      })
      installServer(k.cwd, server)
      const commands = [
        'mv core/old.ts core/older.ts; echo process.argv > build.ts',
        `sed -i 's/name: string/&; price: number/' core/shape.ts`,
        'rm core/shape.ts',
        'mkdir gen; for n in $(seq 32); do echo "export {}" | tee core/f$n.ts > gen/f$n.js; done',
      ]
      k.model.script(...commands.map((command) => calling('bash', { command })), 'Done.')
      await k.turn(agent, 'Go')
      expect(told()).toEqual([['app/main.ts:2'], expect.arrayContaining(['core/index.ts:1'])])
      expect(k.model.requests.at(-1).raw).toContain('did not check 2 of the changed files')
    },
  )

  /** A script in the place of Pyright, which never answers. */
  async function withSilentServer(waitMs) {
    const scene = await start(
      { 'pyproject.toml': '', 'a.py': '', '.venv/bin/pyright-langserver': '#!/bin/sh\ntouch made\nexec sleep 600' },
      waitMs,
    )
    chmodSync(join(scene.k.cwd, '.venv/bin/pyright-langserver'), 0o755)
    return scene
  }

  test('a server that never answers holds up no turn, and cannot write the project', async () => {
    const { k, agent, told } = await withSilentServer(300)
    k.model.script(...['b', 'c'].map((name) => calling('write', { file_path: `${name}.py`, content: 'x' })), 'Done.')
    await k.turn(agent, 'Write')
    expect([logged(agent, 'turn/end')[0].reason.kind, told(), existsSync(join(k.cwd, 'made'))]).toEqual([
      'completed',
      [],
      false,
    ])
  })

  test('a server that cannot start is named once, and opening a file starts none', async () => {
    const { k, agent } = await withSilentServer()
    writeFiles(k.cwd, { '.venv/bin/pyright-langserver': '#!/bin/sh\necho No Node here >&2' })
    const check = (cause) => k.client().call('languageServers.check', { cwd: k.cwd, path: 'a.py', text: '', cause })
    expect(await check('opened')).toEqual({ server: 'Pyright', isWaiting: true, isConfined: true })
    await expect(check('typed')).rejects.toThrow('No Node here')
    k.model.script(...['b', 'c'].map((name) => calling('write', { file_path: `${name}.py`, content: 'x' })), 'Done.')
    await k.turn(agent, 'Write')
    expect(logged(agent, 'language-server/failed')).toEqual([
      { server: 'Pyright', reason: 'Pyright has ended. No Node here' },
    ])
  })

  test('what a slow server finds reaches the agent at a later step', async () => {
    const { k, agent, told } = await start(TYPESCRIPT_PROJECT, 0)
    installServer(k.cwd, 'TypeScript 7')
    const checked = new Promise((resolve) => k.ctx.on('language-servers/used', resolve))
    k.ctx.on('agent/request', async ({ step }, next) => {
      if (step === 2) await checked
      return next()
    })
    k.model.script(
      calling('write', { file_path: 'src/new.ts', content: 'export const a: string = 1' }),
      'Done.',
      'Mended.',
    )
    await k.turn(agent, 'Write')
    expect(k.model.requests.map(({ raw }) => raw.includes('finds new errors'))).toEqual([false, false, true])
    expect(told()).toEqual([['src/new.ts:1']])
  })
})

test('of errors with the same words, the one on a new line is the new one', () => {
  const on = (...lines) => lines.map((line) => ({ path: 'a', message: 'No', line }))
  const texts = [
    ['new', 'kept', 'edited too'],
    ['kept', 'edited'],
  ]
  expect(newAmong(on(1), on(1, 2), ({ line }, isOld) => texts[Number(isOld)][line - 1])).toEqual(on(1))
  expect(newAmong(on(2), on(3), ({ line }, isOld) => texts[Number(isOld)][line - 1])).toEqual([])
})
