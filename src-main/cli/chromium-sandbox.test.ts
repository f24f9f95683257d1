import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createScene, writeFiles } from '#test/scene.ts'
import { adviceOnSandbox } from './chromium-sandbox.ts'

test.skipIf(process.platform !== 'linux')('a profile is offered only where namespaces are restricted', async () => {
  const { cwd, close } = await createScene()
  onTestFinished(close)
  writeFiles(cwd, { 'my app/electron': '', 'my app/chrome-sandbox': '', on: '1\n', off: '0\n' })
  const advice = (setting: string, folder = 'my app') =>
    adviceOnSandbox(join(cwd, folder, 'electron'), join(cwd, setting), cwd)
  expect(advice('on')).toContain(`profile bridle "${cwd}/my app/electron" flags=(unconfined) {\n  userns,`)
  expect([advice('off'), advice('absent')]).toEqual([undefined, undefined])

  writeFiles(cwd, { '.mount_my-appXk29fQ/electron': '', 'a [1]/electron': '', bridle: advice('on')! })
  expect(advice('on', '.mount_my-appXk29fQ')).toContain('/.mount_my-app??????/electron"')
  expect(advice('on', 'a [1]')).toContain(String.raw`/a \[1\]/electron"`)
  expect(advice('on')).toBeUndefined()
})
