import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { marked } from 'marked'
import { expect, test } from 'vitest'
import { ROOT } from './support/scene.ts'

const markdownIn = (folder, recursive) =>
  readdirSync(join(ROOT, folder), { recursive })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name))

const PAGES = [...markdownIn('.', false), ...markdownIn('docs', true)]

function tokensOf(page, ...types) {
  const found = []
  marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), 'utf8')), (token) => {
    if (types.includes(token.type)) found.push(token)
  })
  return found
}

/** The headings of a page, named as GitHub names them. */
function anchorsOf(page) {
  const anchors = new Set()
  for (const { text } of tokensOf(page, 'heading')) {
    const words = text.replaceAll(/\]\([^)]*\)/g, '').toLowerCase()
    const name = words.replaceAll(/[^\p{L}\p{N}_ -]/gu, '').replaceAll(' ', '-')
    let repeats = 0
    while (anchors.has(repeats ? `${name}-${repeats}` : name)) repeats++
    anchors.add(repeats ? `${name}-${repeats}` : name)
  }
  return anchors
}

const linksOf = (page) =>
  tokensOf(page, 'link', 'image')
    .filter(({ href }) => !/^\w+:/.test(href))
    .map(({ href }) => {
      const [path, anchor] = href.split('#')
      return { page, href, file: path ? join(dirname(page), path) : page, anchor }
    })

test('every relative link in the manual leads to a file, and to a heading in it', () => {
  const anchors = new Map(PAGES.map((page) => [page, anchorsOf(page)]))
  const links = PAGES.flatMap(linksOf)
  const broken = links.filter(({ file, anchor }) =>
    anchor ? !anchors.get(file)?.has(anchor) : !existsSync(join(ROOT, file)),
  )
  expect(links).not.toEqual([])
  expect(broken.map(({ page, href }) => `${page}: ${href}`)).toEqual([])
})

test.each(['docs', 'docs/zh'])('the table of contents in %s lists every page', (folder) => {
  const contents = join(folder, 'guide.md')
  const listed = [contents, ...linksOf(contents).map(({ file }) => file)]
  expect(markdownIn(folder, false).filter((page) => !listed.includes(page))).toEqual([])
})

/** The blocks of a page in their order, with the depth of each heading and the length of each list and table. */
const outlineOf = (page) =>
  marked
    .lexer(readFileSync(join(ROOT, page), 'utf8'))
    .filter(({ type }) => type !== 'space')
    .map(({ type, depth, items, rows }) => `${type} ${depth ?? items?.length ?? rows?.length ?? ''}`)

test.each(readdirSync(join(ROOT, 'docs/zh')).filter((name) => name !== 'guide.md'))(
  'the Chinese of %s leaves out no part of the English',
  (name) => expect(outlineOf(join('docs/zh', name))).toEqual(outlineOf(join('docs', name))),
)
