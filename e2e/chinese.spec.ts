import { execFileSync } from 'node:child_process'
import { chmodSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { blankPng } from './support/images.ts'
import { writeFiles } from './support/scene.ts'
import { calling, failing } from './support/script.ts'
import { send, shoot } from './support/window.ts'

test('everyday failures are told in Chinese, an earlier one too, and the model reads English', async ({ launch }) => {
  const app = await launch({ files: { 'a.txt': 'a' } })
  const { page, model, home, cwd } = app
  const alert = (text: string | RegExp) => page.getByRole('alert').filter({ hasText: text })
  const settings = readFileSync(join(home, 'settings.yaml'), 'utf8')

  model.script(failing(401, 'Incorrect API key provided'))
  await send(page, '你好')
  await expect(alert('wants a key, and none is set')).toBeVisible()
  writeFiles(home, { 'settings.yaml': `${settings}language: zh\n` })
  await expect(alert(/需要密钥，但尚未设置（HTTP 401: Incorrect API key provided）。请/)).toBeVisible()
  await shoot(app, 'chinese-wrong-key')

  model.script(calling('read', { path: 'gone.txt' }), '没有这个文件。')
  await send(page, '读一下')
  await expect(page.getByRole('log')).toContainText('没有这个文件。')
  await page.getByRole('button', { name: /读取.*gone\.txt/ }).click()
  await expect(page.getByRole('log')).toContainText('gone.txt 不存在。请检查路径')
  expect(JSON.stringify(model.requests.at(-1))).toContain('gone.txt does not exist. Check the path')

  const torn = { name: '截图.png', mimeType: 'image/png', buffer: blankPng(900, 900).subarray(0, 60) }
  await page.locator('input[type=file]').setInputFiles(torn)
  await expect(page.getByText('截图.png')).toBeVisible()
  await send(page, '看看')
  await expect(alert(/截图\.png.*损坏/)).toBeVisible()

  for (const args of ['init -q', 'config user.name A', 'config user.email a@example.com', 'add .'])
    execFileSync('git', args.split(' '), { cwd })
  writeFiles(cwd, { '.git/hooks/pre-commit': '#!/bin/sh\necho Lint found 2 problems\nexit 1' })
  chmodSync(join(cwd, '.git/hooks/pre-commit'), 0o755)
  await page.keyboard.press('ControlOrMeta+Shift+G')
  await page.getByRole('textbox', { name: '提交说明' }).fill('开始')
  await page.getByRole('button', { name: '提交', exact: true }).click()
  await expect(alert('运行 git commit 失败：Lint found 2 problems')).toBeVisible()

  writeFiles(home, { 'settings.yaml': `${settings}language: zh\ntheme: dark\ntheme: light\n` })
  await expect(alert(/settings\.yaml:\d+: theme: 同一层的键不能重复/)).toBeVisible()
  await shoot(app, 'chinese-failures')

  // A browser has no last folder: the command names one.
  if (!app.electron) return
  rmSync(cwd, { recursive: true })
  await expect((await app.restart()).getByText(`文件夹 ${cwd} 不存在。`)).toBeVisible()
  await shoot(app, 'chinese-missing-folder')
})
