import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { startFeed } from '#test/feed.ts'
import { startKernel } from '#test/kernel.ts'

const RELEASE = { version: '99.0.0', url: 'https://downloads.test/bridle' }

async function start({ configured = true } = {}) {
  const feed = await startFeed(RELEASE)
  onTestFinished(feed.close)
  const k = await startKernel({ profile: 'app', settings: configured ? { updates: { feed: feed.url } } : {} })
  const client = k.client()
  const statuses = client.watch('updates.status', {})
  const setFeed = (value) => client.call('settings.set', { path: ['updates', 'feed'], value })
  return { k, feed, client, setFeed, status: () => statuses.at(-1), check: () => statuses.at(-1)?.check }
}

test('nothing is asked until a feed is set, then once a day, and no more once it is removed', async () => {
  const { k, feed, client, setFeed, check } = await start({ configured: false })
  const fetch = vi.spyOn(k.ctx.http, 'fetch')
  await client.call('updates.check', {})
  await expect.poll(check).toEqual({ state: 'off' })
  expect(fetch).not.toHaveBeenCalled()

  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  await setFeed(feed.url)
  await expect.poll(check).toEqual({ state: 'newer', release: RELEASE })
  await client.call('settings.set', { path: ['theme'], value: 'dark' })
  vi.advanceTimersByTime(23 * 3600_000)
  expect(fetch).toHaveBeenCalledTimes(1)
  vi.advanceTimersByTime(3600_000)
  expect(fetch).toHaveBeenCalledTimes(2)

  await setFeed(undefined)
  await expect.poll(check).toEqual({ state: 'off' })
  vi.advanceTimersByTime(72 * 3600_000)
  expect(fetch).toHaveBeenCalledTimes(2)
})

test('only a later version is news, and a broken feed says what is wrong with it', async () => {
  const { k, feed, client, check } = await start()
  const { version } = k.ctx.host
  const failed = (reason) => ({ state: 'failed', reason: expect.stringContaining(reason) })
  const answers = [
    [{ ...RELEASE, version }, { state: 'current' }],
    [{ ...RELEASE, version: 'v100.0.0', more: 1 }, { state: 'newer' }],
    [{ ...RELEASE, version: `${version}-beta.1` }, { state: 'current' }],
    [{ ...RELEASE, version: 'soon' }, failed('version: Give a version')],
    [{ ...RELEASE, url: 'javascript:alert(1)' }, failed('url: Give an https address')],
    ['<html>Sign in</html>', failed('not JSON')],
    [{ ...RELEASE, url: 'http://downloads.test/bridle' }, failed('url: Give an https address')],
    [{ ...RELEASE, notes: 'x'.repeat(70_000) }, failed('larger than 64 KiB')],
    [404, failed('answered 404')],
    [`\uFEFF${JSON.stringify(RELEASE)}`, { state: 'newer' }],
  ]
  for (const [answer, outcome] of answers) {
    feed.answer = answer
    await client.call('updates.check', {})
    await expect.poll(check).toMatchObject(outcome)
  }
  await feed.close()
  await client.call('updates.check', {})
  await expect.poll(check).toEqual(failed('cannot be reached'))
})

test('a feed without https is refused in the window, and in the file it turns the check off', async () => {
  const { k, feed, setFeed, check } = await start({ configured: false })
  const fetch = vi.spyOn(k.ctx.http, 'fetch').mockRejectedValue(new Error('It was asked.'))
  for (const address of ['http://feed.test/a', 'file:///a.json', 'https://me:secret@feed.test/a', 'feed'])
    await expect(setFeed(address)).rejects.toThrow('updates.feed: Give an https address')
  appendFileSync(join(k.home, 'settings.yaml'), 'updates: { feed: "http://feed.test/a" }\n')
  await expect.poll(() => k.ctx.settings.problems()).toMatchObject([{ key: 'updates.feed' }])
  await expect.poll(check).toEqual({ state: 'off' })
  expect([fetch.mock.calls, feed.requests]).toEqual([[], 0])
})
