import { spawn as spawnTerminal } from 'node-pty'
import { expect, onTestFinished, test } from 'vitest'
import { BIN, runCli } from '#test/cli.ts'
import { pluginFolder } from '#test/plugins.ts'
import { createScene } from '#test/scene.ts'
import { calling, failing } from '#test/script.ts'

async function inChinese() {
  const scene = await createScene({ settings: { language: 'zh' } })
  onTestFinished(scene.close)
  return scene
}

test("a person reads Bridle's messages in Chinese, and the model's words as they are", async () => {
  const scene = await inChinese()
  scene.model.script(calling('read', { path: 'gone.txt' }, { text: 'Try again.' }), failing(401, 'Bad key'))
  const { code, stderr } = await runCli(scene, ['run', 'go'])
  expect(code).toBe(1)
  expect(stderr).toMatch(
    /Try again\.\n.*\n.*gone\.txt 不存在。.*\n.*需要密钥，但尚未设置（HTTP 401: Bad key）。.*\n继续运行：/,
  )
  expect(await runCli(scene, ['run', '--nothing'])).toMatchObject({ code: 2, stderr: '错误：没有选项“--nothing”\n' })
})

test('a program reads English from stdout, whatever the language', async () => {
  const scene = await inChinese()
  scene.model.script(failing(401, 'Bad key'))
  const events = (await runCli(scene, ['run', '--json', 'go'])).stdout
  const findings = (await runCli(scene, ['doctor'])).stdout
  expect(events).toContain('wants a key, and none is set (HTTP 401: Bad key).')
  expect(findings).toContain('Model: scripted/model needs no key.')
  expect(findings).not.toMatch(/\p{Script=Han}/u)
})

test('the states of checks and plugins are Chinese at a terminal, and English in a pipe', async () => {
  const scene = await inChinese()
  async function atTerminal(...args) {
    const terminal = spawnTerminal(process.execPath, [BIN, ...args], { cwd: scene.cwd, env: scene.env })
    let screen = ''
    terminal.onData((text) => (screen += text))
    await new Promise((done) => terminal.onExit(done))
    return () => screen
  }
  const source = pluginFolder(scene, 'export function apply() {}')
  await expect.poll(await atTerminal('plugin', 'add', '--yes', source)).toMatch(/，来自 .*已安装 \S+（运行中）/s)
  await expect.poll(await atTerminal('doctor')).toMatch(/^正常 {5}Bridle/m)
  expect((await runCli(scene, ['plugin', 'list'])).stdout).toContain('  active  ')
})
