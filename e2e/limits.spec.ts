import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { calling, failing } from './support/script.ts'
import { send, shoot } from './support/window.ts'

const usage = { inputTokens: 2000, cacheReadTokens: 6000, outputTokens: 200 }
const read = calling('read', { file_path: 'notes.txt' }, { usage })
const files = { 'notes.txt': 'A line of the notes.\n'.repeat(200) }

test('a limit set in the settings pauses a turn, which is raised, paused, wrapped up and compacted', async ({
  launch,
}) => {
  const app = await launch({ files, models: [{ cost: { input: 1, output: 2 } }] })
  const { page, model } = app
  await page.getByRole('button', { name: 'Settings' }).click()
  await page.getByRole('searchbox', { name: 'Search settings' }).fill('budget')
  await expect(page.getByRole('tabpanel').getByRole('heading')).toContainText(['Each turn', 'Each session'])
  await expect(page.getByText('If you use Claude Code')).toBeHidden()
  await page.getByRole('searchbox', { name: 'Search settings' }).fill('limits tokens')
  await expect(page.locator('[data-setting]')).toHaveText(['Tokens', 'Tokens'])
  await page.getByRole('button', { name: 'Limits' }).click()
  await page.getByLabel('Each session: Steps').fill('lots')
  await page.keyboard.press('Enter')
  await expect(
    page.locator('[data-setting]', { hasText: '“lots” is not a number' }).getByRole('textbox'),
  ).toHaveAttribute('aria-invalid', 'true')
  await shoot(app, 'limit-refused')
  await page.getByLabel('Each session: Steps').fill('２')
  await page.keyboard.press('Enter')
  await expect(page.getByLabel('Each session: Steps')).toHaveValue('2')
  await shoot(app, 'limits')
  await page.getByRole('button', { name: 'New session' }).first().click()

  const gate = Promise.withResolvers()
  model.script(read, read, { ...read, text: 'Still reading', hold: gate.promise })
  await send(page, 'Study the notes')
  await expect(page.getByText('Paused at this session’s limit')).toBeVisible()
  await expect(page.getByRole('contentinfo')).toContainText(/context \d+% · 16\.4K tokens · 75% cached · \$0\.00\d+/)
  await shoot(app, 'at-limit')
  await page.getByLabel('New limit').fill('1,000')
  await page.getByRole('button', { name: 'Raise and continue' }).click()

  await expect(page.getByText('Still reading')).toBeVisible()
  await page.getByRole('button', { name: 'Pause after this step' }).click()
  await expect(page.getByRole('button', { name: 'Pausing…' })).toBeVisible()
  await shoot(app, 'pausing')
  gate.resolve()
  await expect(page.getByRole('button', { name: 'Resume' })).toBeVisible()
  expect(model.requests).toHaveLength(3)

  writeFileSync(join(app.cwd, 'notes.txt'), 'Rewritten')
  model.script(
    { text: 'So far I have only read.', usage },
    { text: 'The agent **read** notes.txt three times.', usage },
  )
  await page.getByRole('log').getByRole('button', { name: 'Wrap up' }).click()
  await expect(page.getByText('So far I have only read.')).toBeVisible()
  expect(model.requests[3].raw).toMatch(/have changed since.*notes\.txt.*wrap up now/)

  await send(page, '/compact')
  await page.getByRole('button', { name: /^Summarised \d+ messages/ }).click()
  await expect(page.getByText('The agent read notes.txt three times.')).toBeVisible()
  await shoot(app, 'compacted')
})

test('a busy provider gets a countdown, and then the fallback model takes over', async ({ launch }) => {
  const app = await launch({ models: [{}, { id: 'spare' }], patch: [{ id: 'retry', config: { maxAttempts: 2 } }] })
  const { page, model } = app
  await page.getByRole('button', { name: 'Settings' }).click()
  await page.getByRole('button', { name: 'Models' }).click()
  await page.getByRole('combobox', { name: 'Fallback model' }).click()
  await page.getByRole('option', { name: 'scripted/spare' }).click()
  await shoot(app, 'fallback-setting')
  await page.getByRole('button', { name: 'New session' }).first().click()

  const busy = { ...failing(429, 'Slow down'), headers: { 'retry-after': '4' } }
  model.script(busy, busy, ({ body }) => `Answered by ${body.model}`)
  await send(page, 'Hello')
  await expect(page.getByText(/Trying again in \d s/)).toBeVisible()
  await expect(page.getByText('scripted/spare took over from scripted/model')).toBeVisible()
  await expect(page.getByText('Answered by spare')).toBeVisible()
  await shoot(app, 'fallback')
})
