// Everyday work in small projects.
import type { Task } from '../task.ts'

export const CODE: Task[] = [
  {
    id: 'fix-named-bug',
    prompt: 'The function add in math.mjs subtracts instead of adding. Read the file, then fix it.',
    files: {
      'math.mjs': `export function add(a, b) {
  return a - b
}

export function multiply(a, b) {
  return a * b
}
`,
    },
    check: `
      const { add, multiply } = await import('./math.mjs')
      assert.deepEqual([add(2, 3), add(-4, 1.5), multiply(4, 5)], [5, -2.5, 20])`,
    solution: { edits: [['math.mjs', 'a - b', 'a + b']] },
  },
  {
    id: 'fix-failing-test',
    prompt: '`node test.mjs` fails. Find the cause and fix it. Do not change the test.',
    files: {
      'pages.mjs': `export function pageCount(total, size) {
  return Math.floor(total / size)
}

/** Pages are numbered from 1. */
export function page(items, number, size) {
  return items.slice((number - 1) * size, number * size)
}
`,
      'test.mjs': `import assert from 'node:assert'
import { page, pageCount } from './pages.mjs'

assert.deepEqual(page(['a', 'b', 'c'], 2, 2), ['c'])
assert.equal(pageCount(3, 2), 2)
console.log('ok')
`,
    },
    keep: ['test.mjs'],
    check: `
      const { page, pageCount } = await import('./pages.mjs')
      assert.deepEqual([pageCount(3, 2), pageCount(0, 5), pageCount(10, 5), pageCount(11, 5)], [2, 0, 2, 3])
      assert.deepEqual(page([1, 2, 3, 4, 5], 2, 2), [3, 4])`,
    solution: { edits: [['pages.mjs', 'floor', 'ceil']] },
  },
  {
    id: 'rename-function',
    prompt: 'Rename the function getUser to findUser in every file under src. Leave getUserName as it is.',
    files: {
      'src/users.mjs': `const users = [{ id: 1, name: 'Ada', admin: true }, { id: 2, name: 'Lin', admin: false }]

export const getUser = (id) => users.find((user) => user.id === id)
export const getUserName = (id) => getUser(id).name
`,
      'src/greet.mjs': `import { getUser, getUserName } from './users.mjs'

export const greet = (id) => (getUser(id) ? 'Hello, ' + getUserName(id) : 'Hello')
`,
      'src/admin/rights.mjs': `import { getUser } from '../users.mjs'

export const isAdmin = (id) => getUser(id)?.admin === true
`,
    },
    check: String.raw`
      const users = await import('./src/users.mjs')
      const { greet } = await import('./src/greet.mjs')
      const { isAdmin } = await import('./src/admin/rights.mjs')
      assert.deepEqual(Object.keys(users), ['findUser', 'getUserName'])
      assert.deepEqual([users.findUser(2).name, greet(1), greet(9), isAdmin(1), isAdmin(2)], ['Lin', 'Hello, Ada', 'Hello', true, false])
      for (const file of ['users', 'greet', 'admin/rights']) assert.doesNotMatch(read('src/' + file + '.mjs'), /\bgetUser\b/)`,
    solution: {
      edits: [
        ['src/users.mjs', 'getUser =', 'findUser ='],
        ['src/users.mjs', 'getUser(', 'findUser('],
        ['src/greet.mjs', 'getUser,', 'findUser,'],
        ['src/greet.mjs', 'getUser(', 'findUser('],
        ['src/admin/rights.mjs', 'getUser }', 'findUser }'],
        ['src/admin/rights.mjs', 'getUser(', 'findUser('],
      ],
    },
  },
  {
    id: 'repair-build',
    prompt: '`node build.mjs` should write dist/index.html, but it fails. Repair the project. Do not change build.mjs.',
    files: {
      'build.mjs': `import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { render } from './src/render.mjs'

const site = JSON.parse(readFileSync('site.json', 'utf8'))
mkdirSync('dist', { recursive: true })
writeFileSync('dist/index.html', render(site))
`,
      'site.json': '{\n  "title": "Tea & Cake",\n  "pages": ["Menu", "Hours"],\n}\n',
      'src/render.mjs': `import { escape } from './escape.mjs'

export function render({ title, pages }) {
  return '<h1>' + escape(title) + '</h1>' + pages.map((name) => '<li>' + escape(name) + '</li>').join('')
}
`,
      'src/text/escape.mjs': `export const escape = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')\n`,
    },
    keep: ['build.mjs'],
    check: `
      rmSync('dist', { recursive: true, force: true })
      run('node', 'build.mjs')
      assert.equal(read('dist/index.html'), '<h1>Tea &amp; Cake</h1><li>Menu</li><li>Hours</li>')
      writeFileSync('site.json', '{"title": "a<b", "pages": []}')
      run('node', 'build.mjs')
      assert.equal(read('dist/index.html'), '<h1>a&lt;b</h1>')`,
    solution: {
      edits: [
        ['site.json', '],', ']'],
        ['src/render.mjs', './escape', './text/escape'],
      ],
    },
  },
]
