import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { forgetLaunch } from '../src-main/kernel/user-environment.ts'
import { expect, test } from './support/app.ts'
import { ROOT, writeFiles } from './support/scene.ts'
import { calling } from './support/script.ts'
import { composer, send } from './support/window.ts'

const parse = (text) =>
  Object.fromEntries(
    text
      .split('\0')
      .slice(0, -1)
      .map((line) => /^(.*?)=(.*)$/s.exec(line).slice(1)),
  )

/** What the real npm gives a script of a package with Bridle's own .npmrc. */
function underNpm(env) {
  const cwd = mkdtempSync(join(tmpdir(), 'bridle-npm-'))
  writeFiles(cwd, { 'package.json': '{"scripts":{"start":"env -0"}}', '.npmrc': readFileSync(join(ROOT, '.npmrc')) })
  const printed = execFileSync('npm', ['start', '--silent'], { cwd, env, encoding: 'utf8' })
  rmSync(cwd, { recursive: true })
  return parse(printed)
}

test("started through npm, commands and the terminal get the user's own environment", async ({ launch }) => {
  test.skip(process.platform !== 'linux', 'It uses GNU env.')
  const own = { ...process.env, SHELL: '/bin/sh', EMPTY: '', npm_config_registry: 'https://mirror.test/' }
  forgetLaunch(own)
  const app = await launch({ settings: { mode: 'full' }, env: underNpm(own) })
  const { page, model, cwd } = app
  model.script(calling('bash', { command: 'env -0 > command.env' }), 'Written.')
  await send(page, 'List it')
  await expect(page.getByText('Written.')).toBeVisible()
  await composer(page).press('Control+`')
  await expect(page.getByLabel('Terminal input')).toBeFocused()
  await page.keyboard.type('env -0 > terminal.env; echo do"ne"\n')
  await expect(page.locator('.xterm-rows')).toContainText('done')

  const [command, terminal] = ['command.env', 'terminal.env'].map((file) =>
    parse(readFileSync(join(cwd, file), 'utf8')),
  )
  for (const env of [command, terminal]) {
    expect(env).toMatchObject({ EMPTY: '', npm_config_registry: 'https://mirror.test/' })
    expect(env.PATH).not.toMatch(/bridle-npm-|node-gyp-bin/)
  }
  const added = Object.keys(terminal).filter((name) => !(name in own))
  expect(
    added.filter(
      (name) => !/^(BRIDLE(_SETUP)?_HOME|COLORTERM|TERM|LANG|PWD|OLDPWD|SHLVL|_|npm_config_cafile)$/.test(name),
    ),
  ).toEqual([])
  expect(
    Object.keys(command).filter((name) => /^npm_(?!config_(registry|cafile))|^ELECTRON_RUN|^CHROME/.test(name)),
  ).toEqual([])
})
