import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { placeOfQuery } from './query.ts'

test('files are found by loose letters, Chinese and punctuation, without the ignored ones', async () => {
  const names = ['src/cart-total.ts', 'src/chart.ts', 'docs/周报 (1).md', 'app/[id].tsx', 'dist/cart-total.js']
  const { client, cwd } = await startKernel({
    profile: 'app',
    files: { ...Object.fromEntries(names.map((name) => [name, ''])), '.gitignore': 'dist' },
  })
  const { call } = client()
  const find = (query) => call('files.find', { cwd, query })
  expect(await find('crttot')).toEqual(['src/cart-total.ts'])
  expect(await find('周报 (')).toEqual(['docs/周报 (1).md'])
  expect(await find('[id]')).toEqual(['app/[id].tsx'])
  expect(await find('nothing^\\')).toEqual([])

  await call('files.create', { cwd, path: 'fresh.txt', type: 'file' })
  expect(await find('fresh')).toEqual(['fresh.txt'])
})

test('a file is found by its name, however many shorter paths lie in a folder of that name', async () => {
  const wanted = 'packages/shop/src/cart.ts'
  const names = [wanted, ...Array.from({ length: 400 }, (_, index) => `src/oldcart/${index}.ts`)]
  const { client, cwd } = await startKernel({
    profile: 'app',
    files: Object.fromEntries(names.map((name) => [name, ''])),
  })
  expect(await client().call('files.find', { cwd, query: 'cart' })).toContain(wanted)
})

test('a pasted path finds its file in any spelling, and a symbolic link is found by its name', async () => {
  const { client, cwd } = await startKernel({ profile: 'app', files: { 'src/a 一.js': '', 'lib/src/a 一.js': '' } })
  symlinkSync('src/a 一.js', join(cwd, 'shortcut.js'))
  symlinkSync('.', join(cwd, 'loop'))
  const find = (query) => client().call('files.find', { cwd, query })
  const whole = join(cwd, 'src/a 一.js')
  for (const path of ['src/a 一.js', './src/a 一.js', '.\\src\\a 一.js', whole, pathToFileURL(whole).href])
    for (const typed of [`${path}:12:5`, `${path}(12,5)`, `"${path}：12：5"`]) {
      const place = placeOfQuery(typed)
      expect({ ...place, path: (await find(place.path))[0] }).toEqual({ path: 'src/a 一.js', line: 12, column: 5 })
    }
  expect(await find('shortcut')).toEqual(['shortcut.js'])
})
