import { expect, test } from './support/app.ts'
import { startFeed } from './support/feed.ts'
import { command, composer, inspectThemes, shoot } from './support/window.ts'

test('a feed that is set tells of a new version once, and a broken one shows only in the settings', async ({
  launch,
}) => {
  const feed = await startFeed(503)
  const app = await launch()
  const { page } = app
  const button = (name: string) => page.getByRole('button', { name, exact: true })
  const address = page.getByRole('textbox', { name: 'Update feed' })
  const news = page.getByText(/^Bridle [\d.]+ is available$/)
  await expect(composer(page)).toBeVisible()
  await command(page, 'About Bridle')

  await address.fill('feed.json')
  await address.press('Enter')
  await expect(page.getByRole('region', { name: 'Updates' })).toContainText('Give an https address')
  await address.fill(feed.url)
  await address.press('Enter')
  await expect(page.getByText('answered 503')).toHaveCount(1)
  await shoot(app, 'updates-failed')

  const notes = '<b>Faster</b> [start](https://downloads.test)\n更快'
  feed.answer = { version: '99.0.0', url: `${feed.url}?download`, notes }
  await button('Check now').click()
  await expect(news).toHaveCount(2)
  await expect(page.getByRole('group', { name: /is available/ })).toHaveText(notes)
  await inspectThemes(app, 'updates')
  await page.evaluate(() => void (window.open = (url) => void (window.opened = url)))
  await button('Download').first().click()
  expect(await page.evaluate(() => window.opened)).toBe(`${feed.url}?download`)

  await button('Dismiss').click()
  await expect(news).toHaveCount(1)
  await page.reload()
  await expect(address).toHaveValue(feed.url)
  await expect(news).toHaveCount(1)
  expect(feed.requests).toBe(2)
  feed.answer = { version: '99.1.0', url: feed.url }
  await button('Check now').click()
  await expect(news).toHaveCount(2)

  await button('Show: Third-party licences').click()
  await expect(page.getByRole('dialog')).toContainText('SIL OPEN FONT LICENSE')
  await shoot(app, 'licences')
  await feed.close()
})
