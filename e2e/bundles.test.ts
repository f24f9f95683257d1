import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from './support/scene.ts'

/** The source of a bundle, and of those that it requires as it loads. */
function loadedWith(file: string): string {
  const source = readFileSync(join(ROOT, 'out/main', file), 'utf8')
  return (
    source + [...source.matchAll(/^const \w+ = require\("\.\/(.+)"\)/gm)].map(([, next]) => loadedWith(next)).join('')
  )
}

test('Electron’s main process loads no plugin before it opens the window', () => {
  const sources = (file: string) => loadedWith(file).match(/^\/\/ plugins\/(?!sdk\/).*/gm) ?? []
  expect(sources('app.cjs')).toEqual([])
  expect(loadedWith('app.cjs')).toContain('// plugins/sdk/errors.ts')
})
