import { Context } from '@deepseek-ai/cordis'
import { expect, test } from 'vitest'
import { SlotService } from './services/slots.ts'
import { loadWindowHalves } from './window-plugins.ts'

const view = () => null

function banner(id: string, order?: number) {
  return { inject: ['slots'], apply: (ctx: Context) => void ctx.slots.add('banner', { id, order, view }) }
}

test('a plugin that throws on load is named and undone, and the rest go on', async () => {
  const ctx = new Context()
  const slots = new SlotService(ctx)
  const failures = await loadWindowHalves(ctx, ['a/broken', 'a/kernel-only', 'a/good'], {
    '../plugins/a/broken/ui.tsx': {
      inject: ['slots'],
      apply(own: Context) {
        banner('half-done').apply(own)
        throw new Error('no luck')
      },
    },
    '../plugins/a/good/ui.tsx': banner('good'),
    '../plugins/a/disabled/ui.tsx': banner('disabled'),
  })
  expect(failures).toEqual([{ name: 'a/broken', reason: 'no luck' }])
  expect(slots.entries('banner').map(({ id }) => id)).toEqual(['good'])
})

test('entries are ordered, unique by id, and go with their plugin', async () => {
  const ctx = new Context()
  const slots = new SlotService(ctx)
  const ids = () => slots.entries('banner').map(({ id }) => id)
  await ctx.plugin(banner('b'))
  await ctx.plugin(banner('a'))
  const first = await ctx.plugin(banner('z', -1))
  expect(ids()).toEqual(['z', 'a', 'b'])
  expect(() => slots.add('banner', { id: 'a', view })).toThrow('already has an entry "a"')
  await first.dispose()
  expect(ids()).toEqual(['a', 'b'])
})
