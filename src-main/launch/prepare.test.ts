import { execFileSync, execSync } from 'node:child_process'
import { copyFileSync, cpSync, existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createScene, writeFiles } from '#test/scene.ts'

test('installing does not delete the Node that it runs on', { timeout: 90_000 }, async () => {
  const { cwd, close } = await createScene()
  onTestFinished(close)
  writeFiles(cwd, {
    'runtime/package.json': JSON.stringify({ name: 'runtime', version: '1.0.0' }),
    'package.json': JSON.stringify({ optionalDependencies: { runtime: 'file:runtime-1.0.0.tgz' } }),
  })
  cpSync(import.meta.dirname, join(cwd, 'src-main/launch'), { recursive: true })
  execSync('npm pack ./runtime --silent && npm install --silent --no-audit', { cwd })
  const node = join(cwd, 'node_modules/runtime', basename(process.execPath))
  copyFileSync(process.execPath, node)

  execFileSync(node, ['-e', "require('./src-main/launch/prepare.cjs').install()"], { cwd, stdio: 'ignore' })
  expect([node, join(cwd, 'node_modules/.bridle-lock-hash')].map((path) => existsSync(path))).toEqual([true, true])
})
