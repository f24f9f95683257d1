import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { calling, failing } from './support/script.ts'
import { inspectThemes, send, shoot } from './support/window.ts'

const SECRET = 'gate-5f1c09d2e7'
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
)

test('a local server behind a header is set up in the form, which says how to raise its window', async ({ launch }, {
  project,
}) => {
  const app = await launch({ settings: null })
  const { page, model } = app
  model.pages = { '/api/ps': { models: [{ name: 'model:latest', context_length: 8192 }] } }
  model.otherwise('Hello')
  await page.getByRole('radio', { name: 'Custom' }).click()
  // The id names the secret, and both projects run at once on one keychain.
  await page.getByLabel('Provider ID').fill(`gate-${project.name}`)
  await page.getByLabel('Base URL').fill(model.url)
  await page.getByText('Advanced').click()
  for (const [name, value] of [
    ['X-Team', 'blue'],
    ['X-Gate-Token', SECRET],
  ]) {
    await page.getByRole('button', { name: 'Add header' }).click()
    await page.getByPlaceholder('Name', { exact: true }).last().fill(name)
    await page.getByPlaceholder('Value').last().fill(value)
  }
  await expect(page.getByPlaceholder('Value').last()).toHaveAttribute('type', 'password')
  await page.getByRole('button', { name: 'Find models' }).click()
  await expect(page.getByRole('textbox', { name: /Model ID/i })).toHaveValue('model')
  await page.getByRole('button', { name: 'Test connection' }).click()
  await expect(page.getByText(/window of 8192 tokens.*OLLAMA_CONTEXT_LENGTH/)).toBeVisible()
  await inspectThemes(app, 'provider-headers')
  await page.getByRole('button', { name: 'Use this model' }).click()

  await send(page, 'Hi')
  await expect(page.getByText('model has a window of only 8192 tokens')).toBeVisible()
  await expect(page.getByText('Hello')).toBeVisible()
  await shoot(app, 'small-window')
  const sent = [...model.listings, ...model.requests].map(
    ({ headers }) => `${headers['x-team']} ${headers['x-gate-token']}`,
  )
  expect(new Set(sent)).toEqual(new Set([`blue ${SECRET}`]))
  expect(readFileSync(join(app.home, 'settings.yaml'), 'utf8')).toMatch(/X-Gate-Token: \$\{\w+\}/)
})

test('the chat says that a request is queued, that an image was rejected, and that no answer came', async ({
  launch,
}) => {
  const app = await launch({
    files: { 'tall.png': PNG },
    patch: [{ id: 'providers', config: { noticeSeconds: 0.01 } }],
  })
  const { page, model } = app
  const turn = Promise.withResolvers()
  model.script(
    calling('read', { file_path: 'tall.png' }, { queue: turn.promise }),
    failing(400, 'image dimensions exceed max allowed size'),
    '<think>No picture.</think> I cannot see it.',
  )
  await send(page, 'Look')
  await expect(page.getByText('in its queue')).toBeVisible()
  await shoot(app, 'queued')
  turn.resolve()
  await expect(page.getByText('I cannot see it.', { exact: true })).toBeVisible()
  await expect(page.getByText('The provider rejected tall.png')).toBeVisible()
  await expect(page.getByText('in its queue')).toBeHidden()

  model.otherwise('')
  await send(page, 'And?')
  await expect(page.getByText('The model gave no answer')).toBeVisible()
  await shoot(app, 'no-answer')
})
