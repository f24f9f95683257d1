import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { createSync } from 'tar'
import { type App, expect, test } from './support/app.ts'
import { runCli } from './support/cli.ts'
import { greeter, packageFiles, writePackage } from './support/packages.ts'
import { writeFiles } from './support/scene.ts'
import { cardFrame } from './support/cards.ts'
import { calling } from './support/script.ts'
import { composer, expectAccessible, send, shoot } from './support/window.ts'

const READER = greeter(
  "(console.log('asked'), config.prefix + (await ctx.fs.readText(await ctx.fs.resolve('note.txt', { cwd: exec.agent.session.header.cwd }))))",
  "import { z } from 'zod'\nexport const Config = z.object({ prefix: z.string().default('Note: ').meta({ title: 'Prefix' }) })",
).replace("['tools']", "['tools', 'fs']")

const manifest = (more = {}) => ({
  description: 'Reads the note of the day.',
  bridle: { permissions: { 'fs.read': ['$workspace'], ...more } },
})

/** Has the model call the plugin's tool, and say what came back. */
async function useTool({ page, model }: App, expected: RegExp): Promise<void> {
  model.script(calling('greet', {}), ({ body }) => `It said ${body.messages.at(-1).content}`)
  await page.getByRole('tab', { name: /New session|Greet me/ }).click()
  await send(page, 'Greet me')
  await expect(page.getByText(expected)).toBeVisible()
  await page.getByRole('tab', { name: 'greeter' }).click()
}

test('a plugin is installed with consent, used, configured, revoked, updated and removed', async ({ launch }) => {
  const app = await launch({ settings: { mode: 'full' }, files: { 'note.txt': 'buy tea' } })
  const { page } = app
  const source = join(app.cwd, 'greeter')
  writeFiles(source, packageFiles(READER, manifest()))
  const dialog = page.getByRole('dialog')

  await page.getByRole('button', { name: 'Plugins', exact: true }).click()
  await expect(page.getByText('No plugins installed')).toBeVisible()
  const box = page.getByRole('textbox', { name: 'Plugin to install' })
  await box.fill('./mistyped')
  await box.press('Enter')
  await expect(page.getByRole('complementary', { name: 'Plugins' })).toContainText('There is no file or folder')
  await shoot(app, 'plugins-empty')
  await box.fill('./greeter')
  await box.press('Enter')
  await expect(dialog).toContainText('Read files in each workspace')
  await expect(dialog).toContainText('where the agent can edit it')
  await page.keyboard.press('Space')
  await page.keyboard.press('Enter')
  await expect(dialog.getByRole('checkbox', { name: /^Reload on save/ })).toBeChecked()
  await dialog.getByRole('button', { name: 'Read its source' }).click()
  await expect(dialog).toContainText("name: 'greet'")
  await expectAccessible(page)
  await shoot(app, 'plugin-consent')
  await dialog.getByRole('button', { name: 'Install', exact: true }).click()

  await page.getByRole('textbox', { name: 'Prefix' }).fill('Today: ')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('button', { name: 'Reset: Prefix' })).toBeVisible()
  await expect(page.getByRole('region', { name: 'What it adds' })).toContainText('greet')
  await useTool(app, /It said Today: buy tea/)
  await expect(page.getByRole('region', { name: 'Log' })).toContainText('asked')
  await expectAccessible(page)
  await shoot(app, 'plugin')

  const reading = page.getByRole('switch', { name: 'Read files in each workspace' })
  await reading.click()
  await expect(reading).not.toBeChecked()
  await expect(page.getByRole('region', { name: 'Log' })).not.toContainText('asked')
  await expect(page.getByRole('button', { name: /^greeter Running/ })).toBeVisible()
  await useTool(app, /It said .*fs\.read/)

  writeFiles(source, packageFiles(READER, manifest({ llm: true })))
  await page.getByRole('button', { name: 'Review' }).click()
  await expect(dialog.getByRole('listitem')).toHaveText([/Call your models.*New$/, /Read files.*Stays revoked$/])
  await shoot(app, 'plugin-update')
  await dialog.getByRole('button', { name: 'Install', exact: true }).click()
  await expect(page.getByRole('switch', { name: /Call your models/ })).toBeChecked()
  await page.getByRole('button', { name: 'Use this version' }).click()
  await expect(page.getByRole('switch', { name: /Call your models/ })).toBeHidden()

  await page.getByRole('button', { name: 'Built-in plugins' }).click()
  await expect(page.getByRole('region', { name: 'What the agent can do' })).toContainText(/Tools: .*bash/)
  await shoot(app, 'built-in-plugins')
  await page.getByRole('button', { name: 'Inspector' }).click()
  await page.getByRole('textbox', { name: 'Filter by name or plugin' }).fill('compaction')
  await expect(page.getByRole('region', { name: 'Services' })).toContainText('Provided by compaction')
  await expect(page.getByRole('region', { name: 'Slots of this window' })).toContainText('(core/compaction)')
  await shoot(app, 'inspector')

  await page.getByRole('tab', { name: 'greeter' }).click()
  await page.getByRole('button', { name: 'Remove' }).click()
  await dialog.getByRole('button', { name: 'Remove' }).click()
  await expect(page.getByText('No plugins installed')).toBeVisible()
})

test('safe mode is shown and left, and a plugin that stops is named, and consent waits for a typist, in Chinese', async ({
  launch,
}) => {
  const app = await launch({
    settings: { mode: 'full', language: 'zh', theme: 'dark' },
    env: { BRIDLE_SAFE_MODE: '1' },
  })
  const { page, model } = app
  const late = greeter("new Promise(() => setTimeout(() => { throw new Error('too late') }))")
  await runCli(app, ['plugin', 'add', '--yes', writePackage(app, late)])
  await page.getByRole('button', { name: '插件', exact: true }).click()
  await expect(page.getByRole('button', { name: /^greeter 已关闭/ })).toBeVisible()
  await shoot(app, 'safe-mode')
  await page.getByRole('button', { name: '退出安全模式' }).click()
  await expect(page.getByRole('button', { name: /^greeter 运行中/ })).toBeVisible()

  model.script(calling('greet', {}), '完成')
  await send(page, '你好')
  await expect(page.getByRole('log')).toContainText(/插件 greeter 已被停止.*too late[^]*完成/)
  await shoot(app, 'plugin-stopped')
  await page.getByRole('button', { name: '管理', exact: true }).click()
  await expect(page.getByRole('button', { name: '重新启动' })).toBeVisible()
  await shoot(app, 'plugin-failed')
  await page.getByRole('button', { name: '完全信任…' }).click()
  await expect(page.getByRole('dialog')).toContainText('拥有你的全部权利')
  await shoot(app, 'plugin-trust')
  await page.keyboard.press('Escape')

  writePackage(app, "export function apply() { throw new Error('no luck') }")
  await expect(page.getByText(/插件 greeter 已被停止：.*no luck/)).toBeVisible()

  writeFiles(join(app.cwd, 'package'), packageFiles(greeter(), { name: 'slow' }))
  const server = createServer().listen(0, '127.0.0.1').unref()
  await once(server, 'listening')
  const asked = once(server, 'request')
  await page.getByRole('textbox', { name: '要安装的插件' }).fill(`http://127.0.0.1:${server.address().port}/slow.tgz`)
  await page.keyboard.press('Enter')
  await page.getByRole('tab', { name: '你好' }).click()
  await composer(page).fill('还在')
  const [, response] = await asked
  response.end(Buffer.concat([...createSync({ cwd: app.cwd, gzip: true }, ['package'])]))
  await expect(page.getByText('插件 slow 正在等待你的同意')).toBeVisible()
  await page.keyboard.type('输入')
  await expect(composer(page)).toHaveValue('还在输入')
  await shoot(app, 'plugin-waiting')
  await page.getByRole('button', { name: '查看', exact: true }).click()
  await page.getByRole('button', { name: '不安装' }).click()
  await expect(page.getByRole('dialog')).toBeHidden()
  server.close()
})

test('a wish in Creator becomes a tool that outlasts a restart', async ({ launch }) => {
  const app = await launch({ settings: { mode: 'full' } })
  const { page, model } = app
  const plugin = 'greeter'
  const write = (content: string) => calling('plugin_write', { plugin, files: [{ path: 'index.ts', content }] })
  const trial = calling('plugin_try', { plugin, calls: [{ tool: 'greet' }] })
  const withSidebar = (source: string) =>
    source
      .replace("'tools'", "'tools', 'panels'")
      .replace(/}$/, `ctx.panels.register({ name: 'hi', slot: 'sidebar', title: 'Greetings', html: '<p>你好</p>' }) }`)
  const echo = ({ body }) => `It said ${body.messages.at(-1).content}`
  model.script(
    calling('plugin_inspect', {}),
    calling('plugin_docs', { topics: ['guide', 'ToolDefinition'] }),
    write(greeter('helo').trim()),
    trial,
    write(withSidebar(greeter().trim())),
    trial,
    calling('plugin_install', { plugin }),
    calling('greet', {}),
    echo,
  )
  await page.getByRole('button', { name: 'Preset: Standard' }).click()
  await page.getByRole('menuitemradio', { name: /^Creator/ }).click()
  await send(page, 'I wish you could greet me')
  await expect(page.getByRole('log')).toContainText(/Failed.*helo.*is not defined/)
  await expect(page.getByRole('button', { name: 'Review', exact: true })).toBeVisible()
  await shoot(app, 'creator-asking')
  await page.getByRole('button', { name: 'Review', exact: true }).click()
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText(plugin)
  await expect(dialog.getByRole('checkbox')).toHaveCount(0)
  await shoot(app, 'creator-consent')
  await dialog.getByRole('button', { name: 'Install', exact: true }).click()
  await expect(page.getByText('It said hello')).toBeVisible()
  await expect(page.getByRole('log')).toContainText(/Version 1.*Tools.*greet/)
  await shoot(app, 'creator-installed')
  await page
    .getByRole('button', { name: /^Write plugin/ })
    .last()
    .click()
  await expect(page.getByRole('log').locator('code span[style]').first()).toBeVisible()
  await expectAccessible(page)
  await shoot(app, 'creator')

  const again = await app.restart()
  model.script(calling('greet', {}), ({ body }) => `Still ${body.messages.at(-1).content}`)
  await send(again, 'Once more')
  await expect(again.getByText('Still hello')).toBeVisible()
  await again.getByRole('button', { name: 'Greetings' }).click()
  await expect(cardFrame(again, 'Greetings').getByText('你好')).toBeVisible()
})
