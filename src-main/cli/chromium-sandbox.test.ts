import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createScene, writeFiles } from '#test/scene.ts'
import { adviceOnSandbox } from './chromium-sandbox.ts'

test.skipIf(process.platform !== 'linux')('a profile is offered only where namespaces are restricted', async () => {
  const { cwd, close } = await createScene()
  onTestFinished(close)
  writeFiles(cwd, { 'my app/electron': '', 'my app/chrome-sandbox': '', on: '1\n', off: '0\n' })
  const advice = (setting: string) => adviceOnSandbox(join(cwd, 'my app/electron'), join(cwd, setting))
  expect(advice('on')).toContain(`profile bridle "${cwd}/my app/electron" flags=(unconfined) {\n  userns,`)
  expect([advice('off'), advice('absent')]).toEqual([undefined, undefined])
})
