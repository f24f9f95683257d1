import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, test } from './support/app.ts'
import { calling } from './support/script.ts'
import { approval, composer, send, shoot } from './support/window.ts'

const settingsPage = (page, name) =>
  page.getByRole('button', { name, exact: true }).or(page.getByRole('tab', { name })).click()

test('skills start from the composer and are listed with their faults, and a note leads back to its message', async ({
  launch,
}) => {
  const files = {
    '.claude/skills/tidy/SKILL.md': '---\ndescription: Use when: untidy\n---\nSort it.',
    '.claude/skills/bad/SKILL.md': 'No head',
  }
  const app = await launch({ files })
  const { page, model } = app
  model.script(calling('remember', { text: '按日期排序' }), 'Tidy.')
  await composer(page).pressSequentially('/tid')
  await page.getByRole('option', { name: /tidy.*untidy/ }).click()
  await page.keyboard.press('Enter')
  await expect(page.getByText('Tidy.')).toBeVisible()
  expect(model.requests[0].raw).toContain('Sort it.')
  await page.getByRole('button', { name: 'Settings' }).click()
  await settingsPage(page, 'Skills')
  await expect(page.getByText('It has to start with a name and a description')).toBeVisible()
  await shoot(app, 'skills')

  await settingsPage(page, 'Memory')
  await page.getByRole('button', { name: 'Edit the note' }).click()
  await page.getByRole('textbox', { name: 'Note' }).fill('按名称排序')
  await page.getByRole('button', { name: 'Save' }).click()
  await expect(page.getByText('按名称排序')).toBeVisible()
  await shoot(app, 'memory')
  await page.getByRole('button', { name: 'Show where it came from' }).click()
  await expect(page.getByRole('log').locator('[aria-current]')).toContainText('/tidy')
})

test('a search service is chosen in the settings, and its result is fetched after one approval', async ({ launch }) => {
  const server = createServer(({ url }, response) => {
    const results = [{ title: '指南', url: `${address}/guide`, content: 'How to' }]
    response
      .setHeader('content-type', 'text/html')
      .end(url === '/guide' ? '<title>指南</title><p>先写<b>结论</b>。</p>' : JSON.stringify({ results }))
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  const address = `http://127.0.0.1:${server.address().port}`
  const app = await launch()
  const { page, model } = app

  await expect(composer(page)).toBeFocused()
  await page.getByRole('button', { name: 'Settings' }).click()
  await settingsPage(page, 'Web search')
  await page.getByRole('combobox', { name: 'Service' }).click()
  await page.getByRole('option', { name: 'SearXNG' }).click()
  await page.getByRole('textbox', { name: 'Address of the instance' }).fill(address)
  await page.getByRole('button', { name: 'Save' }).click()
  await expect(page.getByText('Saved.')).toBeVisible()
  await shoot(app, 'web-settings')

  model.script(
    calling('web_search', { queries: ['周报'] }),
    calling('web_fetch', { url: `${address}/guide` }),
    'Read it.',
  )
  await page.getByRole('tab', { name: 'New session' }).click()
  await send(page, 'Look it up')
  await approval(page).getByRole('button', { name: 'Allow for this session' }).click()
  await expect(page.getByText('Read it.')).toBeVisible()
  await page.getByRole('button', { name: /^Search the web/ }).click()
  await expect(page.getByRole('link', { name: '指南' })).toBeVisible()
  expect(model.requests[2].body.messages.at(-1).content).toMatch(/先写 ?\*\*结论/)
  await shoot(app, 'web')
})
