import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { runCli } from './support/cli.ts'
import { createScene } from './support/scene.ts'

test('compiled code grows with what has run, and a damaged file is replaced', async () => {
  const scene = await createScene()
  onTestFinished(() => scene.close())
  scene.model.otherwise('Done')
  const run = async () => expect(await runCli(scene, ['run', 'Go'])).toMatchObject({ code: 0, stdout: 'Done\n' })

  await runCli(scene, ['--version'])
  const folder = join(scene.home, 'compiled')
  const file = join(
    folder,
    readdirSync(folder).find((name) => name.startsWith('built-ins-'))!,
  )
  const first = readFileSync(file)
  await run()
  const grown = readFileSync(file)
  expect(grown.length).toBeGreaterThan(first.length)
  await run()
  expect(readFileSync(file).equals(grown)).toBe(true)

  writeFileSync(file, grown.fill(0xff, 1000))
  await run()
  expect(readFileSync(file).equals(grown)).toBe(false)
})

test('no home is made for compiled code alone', async () => {
  const scene = await createScene()
  onTestFinished(() => scene.close())
  const home = join(scene.home, 'absent')
  expect((await runCli({ ...scene, env: { ...scene.env, BRIDLE_HOME: home } }, ['--version'])).code).toBe(0)
  expect(existsSync(home)).toBe(false)
})
