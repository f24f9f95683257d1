import { expect, test } from './support/app.ts'
import { startCli } from './support/cli.ts'
import { calling, FOREVER } from './support/script.ts'
import { approval, send, shoot } from './support/window.ts'

test('nothing goes on spinning or waiting after a stop, a crash or a wrap-up @desktop', async ({ launch }) => {
  const app = await launch()
  const { page, model } = app
  const log = page.getByRole('log')
  const hanging = { text: 'The', hold: FOREVER }
  model.script(
    calling('write', { file_path: 'a.txt', content: 'x' }),
    'Nothing yet. '.repeat(100),
    'Fine.',
    hanging,
    hanging,
  )

  await send(page, 'Write it')
  await expect(approval(page)).toBeVisible()
  await app.killKernel()
  await expect(log).toContainText('Not approved yet')
  await log.getByRole('button', { name: 'Continue' }).click()
  await expect(approval(page)).toBeVisible()
  await expect(log).not.toContainText('Not approved yet')
  await page.getByRole('button', { name: 'Wrap up' }).click()
  await expect(log).toContainText('Nothing yet.')
  await expect(approval(page)).toBeHidden()
  await send(page, 'Thanks')
  await expect(log).toContainText('Fine.')

  await send(page, '/compact')
  await expect.poll(() => model.requests.length).toBe(4)
  await shoot(app, 'compacting')
  await log.getByRole('button', { name: 'Stop' }).click()
  await expect(log).toContainText('Stopped. Nothing was changed.')
  await send(page, '/compact')
  await expect.poll(() => model.requests.length).toBe(5)
  await app.killKernel()
  await expect(log).toContainText('The summary was not finished.')
  await expect(log).not.toContainText('Summarising')
})

test('a turn that another process runs says so, and can be continued once that process is gone', async ({ launch }) => {
  const app = await launch()
  const { page, model } = app
  model.script({ text: 'Half', hold: FOREVER })
  const other = startCli(app, ['run', 'From the terminal'])
  await page.getByRole('button', { name: 'From the terminal' }).click()
  await expect(page.getByText('Another Bridle, such as one in a terminal')).toBeVisible()
  await shoot(app, 'runs-elsewhere')
  other.child.kill('SIGKILL')
  await expect(page.getByRole('button', { name: 'Continue' })).toBeVisible()
  await expect(page.getByText('Another Bridle')).toBeHidden()
})
