import { hasBubblewrap } from './launch/machine.ts'
import { expect, test } from './support/app.ts'
import { calling } from './support/script.ts'
import { composer, send, shoot } from './support/window.ts'

const SERVER = `require('node:http').createServer((_, response) => response.setHeader('content-type', 'text/html')
  .end('<h1>Dev page</h1><script>document.write("<p>made by " + "a script</p>")</script>'))
  .listen(0, '127.0.0.1', function () { console.log('Ready on http://127.0.0.1:' + this.address().port + '/') })`

test('terminals run in tabs, survive a reload, are searched, and send a selection to the chat', async ({ launch }) => {
  const app = await launch({ env: { SHELL: '/bin/sh' } })
  const { page } = app
  const rows = page.locator('.xterm-rows')
  async function type(line) {
    await expect(page.getByLabel('Terminal input')).toBeFocused()
    await page.keyboard.insertText(line)
    await page.keyboard.press('Enter')
  }

  await expect(composer(page)).toBeFocused()
  await page.keyboard.press('Control+`')
  await type('echo 错误$((6 * 7)) src/a.ts:3; stty size')
  await expect(rows).toContainText('错误42')
  await expect(rows).not.toContainText('24 80')
  await page.getByRole('button', { name: 'New terminal' }).click()
  await expect(rows).not.toContainText('错误42')
  await type('exit')
  await expect(page.getByRole('radio', { name: 'sh 2' })).toBeHidden()

  await page.reload()
  await expect(rows).toContainText('错误42')
  await page.getByRole('button', { name: 'Find in the terminal' }).click()
  await page.keyboard.insertText('错误42')
  await shoot(app, 'terminal')
  await page.getByRole('button', { name: 'Send the selection to the chat' }).click()
  await expect(composer(page)).toHaveValue('```\n错误42\n```\n')
})

test('a server that the agent starts in the sandbox is listed, previewed and stopped', async ({ launch }) => {
  test.skip(!hasBubblewrap(), 'needs bubblewrap')
  const app = await launch({ files: { 'server.cjs': SERVER }, settings: { mode: 'auto' } })
  const { page, model } = app
  model.script(calling('bash', { command: 'node server.cjs', run_in_background: true }), 'It is running.', 'Noted.')
  await send(page, 'Start the server')
  await page.getByRole('button', { name: '1 job running' }).click()
  await expect(page.getByRole('region', { name: 'Panel' })).toContainText('Ready on')
  await page.getByRole('button', { name: /^Preview 127/ }).click()
  await expect(async () => {
    await page.getByRole('button', { name: 'Reload the page' }).click()
    await expect(page.frameLocator('iframe').getByText('made by a script')).toBeVisible({ timeout: 2000 })
  }).toPass()
  await shoot(app, 'jobs')

  await page.getByRole('button', { name: 'Stop: node server.cjs' }).click()
  await expect(page.getByRole('button', { name: '1 job running' })).toBeHidden()
  await send(page, 'Thanks')
  await expect(page.getByText('Noted.')).toBeVisible()
  expect(model.requests.at(-1).raw).toContain('The user stopped job-')
})
