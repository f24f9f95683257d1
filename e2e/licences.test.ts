import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { EMBEDDED } from '../src-main/package/embedded.ts'
import { ROOT } from './support/scene.ts'

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8')
const named = (pattern: string, mention: RegExp) =>
  globSync(pattern, { cwd: ROOT, exclude: ['**/*.test.*', '**/build*.ts'] }).flatMap((file) =>
    [...read(file).matchAll(mention)].map(([, name]) => name),
  )

test('the licences name every package that the bundler marks, or that the window imports', () => {
  const bundled = named('out/{main,host}/*.cjs', /^\s*\/\/(?:#region)? \S*node_modules\/((?:@[\w.-]+\/)?[\w.-]+)\//gm)
  const imported = named('{plugins,src-renderer}/**/*.tsx', /^import .*'((?:@[\w.-]+\/)?\w[\w.-]*)(?:\/.*)?'$/gm)
  const listed = new Set(named('out/licences.txt', /^(\S+) \d+\.\d+\.\d+/gm))
  expect(new Set(bundled).size).toBeGreaterThan(100)
  expect(imported).toContain('react')
  expect([...new Set([...bundled, ...imported, 'mermaid', 'katex'])].filter((name) => !listed.has(name))).toEqual([])
})

test('the licences name every font of the build, and the data of the PDF reader', () => {
  const fonts = globSync('out/renderer/**/*.{woff,woff2,ttf,otf}', { cwd: ROOT })
  expect(fonts.length).toBeGreaterThan(0)
  expect(fonts.filter((font) => !EMBEDDED.some(({ files }) => files?.test(font)))).toEqual([])
  const text = read('out/licences.txt')
  for (const words of [...EMBEDDED.map(({ name }) => name), 'LICENSE_FOXIT', 'LICENSE_OPENJPEG', 'cmaps/LICENSE'])
    expect(text.includes(words), `the file names ${words}`).toBe(true)
})
