import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { onPath } from './launch/machine.ts'
import { expect, test } from './support/app.ts'
import { approval, composer, pickFolder, send, shoot } from './support/window.ts'

const KEY = 'sk-first-task-5f1c09d2e7'
const BUGGY = `export function total(items) {
  let sum = 0
  for (const item of items) sum += item.price
  return sum
}
`
const CHECK = `import assert from 'node:assert'
import { total } from './cart.mjs'

assert.equal(total([{ price: 4, quantity: 3 }]), 12)
console.log('1 test passed')
`

function filesUnder(folder) {
  return readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
}

test('a first run, from picking a folder to finding the finished task after a restart', async ({ launch }, {
  project,
}) => {
  test.skip(project.name === 'electron' && !onPath('xdotool'), 'needs xdotool')
  test.skip(!process.env.BRIDLE_TEST_KEYCHAIN, 'needs a throwaway keychain')
  const app = await launch({ firstRun: true, settings: null, files: { 'cart.mjs': BUGGY, 'cart.test.mjs': CHECK } })
  const { model } = app
  let { page } = app

  await expect(page.getByRole('heading', { name: 'Welcome to Bridle' })).toBeVisible()
  await expect(app.page.getByRole('button', { name: 'Terminal' })).toHaveCount(0)
  await expect(page.getByRole('button', { name: 'Open a folder', exact: true })).toBeFocused()
  await shoot(app, 'welcome')
  await pickFolder(app)

  await expect(page.getByRole('heading', { name: 'Choose a model' })).toBeFocused()
  await expect(page.getByLabel('API key')).toBeVisible()
  await shoot(app, 'model')
  model.models = ['scripted-model']
  await page.getByRole('radio', { name: 'Custom' }).click()
  // The id names the key, and both projects run at once on one keychain.
  await page.getByLabel('Provider ID').fill(`first-task-${project.name}`)
  await page.getByLabel('Base URL').fill(model.url)
  await page.getByLabel('API key').fill(KEY)
  await page.getByRole('button', { name: 'Find models' }).click()
  await expect(page.getByRole('textbox', { name: /Model ID/i })).toHaveValue('scripted-model')
  model.script('Hello')
  await page.getByRole('button', { name: 'Test connection' }).click()
  await expect(page.getByText(/^Connected\./)).toBeVisible()
  await page.getByRole('button', { name: 'Use this model' }).click()

  const edit = { file_path: 'cart.mjs', old_string: 'item.price', new_string: 'item.price * item.quantity' }
  model.script(
    {
      reasoning: 'The total is probably wrong.',
      text: 'I will read the code first.',
      calls: [{ name: 'read', args: { file_path: 'cart.mjs' } }],
    },
    { text: 'The total ignores `quantity`.', calls: [{ name: 'edit', args: edit }] },
    { calls: [{ name: 'bash', args: { command: 'node cart.test.mjs', description: 'Run the test' } }] },
    ({ body }) =>
      `Fixed \`cart.mjs:3\`: each price is now multiplied by its quantity. The test says: **${body.messages.at(-1).content}**`,
  )
  await expect(composer(page)).toBeFocused()
  await send(page, 'The cart total is wrong. Fix it and run the test.')

  await expect(approval(page)).toContainText(join(app.cwd, 'cart.mjs'))
  await expect(approval(page)).toContainText('sum += item.price * item.quantity')
  expect(readFileSync(join(app.cwd, 'cart.mjs'), 'utf8')).toBe(BUGGY)
  await shoot(app, 'approve-edit')
  await approval(page).getByRole('button', { name: 'Allow once' }).click()

  await expect(approval(page)).toContainText('node cart.test.mjs')
  await shoot(app, 'approve-command')
  await approval(page).getByRole('button', { name: 'Allow once' }).click()

  await expect(page.getByText('The test says: 1 test passed')).toBeVisible()
  expect(readFileSync(join(app.cwd, 'cart.mjs'), 'utf8')).toContain('item.price * item.quantity')
  await shoot(app, 'answer')

  page = await app.restart()
  await expect(page.getByText('The test says: 1 test passed')).toBeVisible()
  await expect(page.getByRole('button', { name: /^The cart total is wrong/ }).first()).toBeVisible()
  model.script('You are welcome.')
  await send(page, 'Thanks')
  await expect(page.getByText('You are welcome.')).toBeVisible()
  expect(model.requests.at(-1).raw).toContain('1 test passed')

  expect(new Set(model.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${KEY}`]))
  const [, name] = /credential: (\S+)/.exec(readFileSync(join(app.home, 'settings.yaml'), 'utf8'))
  const entry = ['service', 'Bridle', 'account', name]
  expect(execFileSync('secret-tool', ['lookup', ...entry], { encoding: 'utf8' })).toBe(KEY)
  execFileSync('secret-tool', ['clear', ...entry])
  // A temporary file may go between the listing and the reading. Then the home is searched again.
  let holders
  await expect(() => void (holders = filesUnder(app.home).filter((path) => readFileSync(path).includes(KEY)))).toPass()
  expect(holders).toEqual([])
})
