import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { summaryOf } from './built-in-summaries.ts'

test('every plugin of the app has a summary, and every summary a plugin', async () => {
  const k = await startKernel({ profile: 'app' })
  const names = k.ctx.inspector.snapshot().plugins.map(({ name }) => name)
  expect(Object.keys(await summaryOf.in('en')).sort()).toEqual(names.sort())
})
