import { expect, test } from './support/app.ts'
import { calling } from './support/script.ts'
import { inspectThemes, send } from './support/window.ts'

test('a bot is asked for in the chat, remembers for itself, is edited and is deleted', async ({ launch }) => {
  const app = await launch()
  const { page, model } = app
  model.script(calling('propose_bot', { name: 'Librarian', role: 'Keep my reading list.' }), 'Have a look.')
  await send(page, 'I want a bot for my reading list')
  await page.getByRole('button', { name: 'Bots' }).click()
  await expect(page.getByText('A bot is a standing assistant')).toBeVisible()
  await page.getByRole('button', { name: 'Review and create' }).click()

  const form = page.getByRole('dialog', { name: 'New bot' })
  await expect(form.getByLabel('Role')).toHaveValue('Keep my reading list.')
  await form.getByLabel('What to allow').fill('https://arxiv.org/list')
  await form.getByLabel('Tokens').fill('many')
  await form.getByRole('button', { name: 'Create the bot' }).click()
  await expect(form.getByRole('alert')).toHaveText('“many” is not a number above 0.')
  await inspectThemes(app, 'bot-form')
  await form.getByLabel('Tokens').fill('５０,０００')
  await form.getByRole('button', { name: 'Create the bot' }).click()

  await expect(page.getByRole('tab', { name: 'Librarian' })).toBeVisible()
  const away = Promise.withResolvers<void>()
  model.script(calling('remember', { text: 'Prefers short papers.' }, { hold: away.promise }), 'Noted.')
  await send(page, 'I prefer short papers')
  const item = page.getByRole('list', { name: 'Bots' }).getByRole('listitem')
  await expect(item.getByLabel('Working')).toBeVisible()
  await page.keyboard.press('ControlOrMeta+Shift+O')
  await expect(page.getByRole('tab', { name: 'Librarian' })).toBeHidden()
  away.resolve()
  await expect(item.getByLabel('1 unread answer')).toBeVisible()
  expect(JSON.stringify(model.requests.at(-1))).toContain('Keep my reading list.')

  await item.getByRole('button', { name: /^Profile, routines and memory/ }).click()
  await expect(page.getByText('Prefers short papers.')).toBeVisible()
  await expect(page.getByText('Connect to arxiv.org')).toBeVisible()
  await expect(page.getByText('Steps 50 · Tokens 50,000')).toBeVisible()
  await inspectThemes(app, 'bot-page')
  await page.getByRole('button', { name: 'Edit', exact: true }).click()
  await page.getByLabel('Name').fill('图书管理员')
  await page.getByRole('button', { name: 'Save' }).click()
  await expect(item).toContainText('图书管理员')

  await page.getByRole('button', { name: 'Delete the bot' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Delete the bot' }).click()
  await expect(item).toHaveCount(0)
})
