import { mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { dshPackage, pluginFolder } from '#test/plugins.ts'
import { ROOT, writeFiles } from '#test/scene.ts'
import { compile } from './compile.ts'

const scratch = mkdtempSync(join(tmpdir(), 'bridle-compile-'))
afterAll(() => rmSync(scratch, { recursive: true }))
writeFiles(scratch, { 'outside.ts': 'export default 1', 'node_modules/hoisted/index.js': '' })

const EMPTY = 'export function apply() {}'
const folderOf = (files) => pluginFolder({ cwd: join(scratch, 'cwd') }, dshPackage({ 'src/index.ts': EMPTY, ...files }))
const compiled = (folder) => compile(folder, join(ROOT, 'out/host/modules'), ['read', 'web_search'])

test('files with a BOM and CRLF give the same rows and permissions', async () => {
  const clean = {
    'package.json': JSON.stringify(JSON.parse(dshPackage('')['package.json'] as string), null, 2),
    'cordis.patch.yml': '# 配置\n- insert:\n    - name: dsh-sample\n      config:\n        at: !!js dshHomePath("a")\n',
    'src/index.ts': '#!/usr/bin/env node\nexport const apply = (ctx) =>\n  ctx.systemPrompt\n',
  }
  const saved = Object.entries(clean).map(([name, text]) => [name, `\uFEFF${text.replaceAll('\n', '\r\n')}`])
  for (const files of [clean, Object.fromEntries(saved)])
    expect(await compiled(folderOf(files))).toMatchObject({
      rows: [{ id: 'dsh-sample', config: { at: '$DSH_HOME/a' } }],
      permissions: { prompt: true },
    })
})

test.for<[string, object, RegExp]>([
  ['a trailing comma', { 'package.json': '{\n"name": "a",\n}' }, /package\.json:3 .* no comma before/],
  ['UTF-16', { 'package.json': Buffer.from('\uFEFF{}', 'utf16le') }, /package\.json is not UTF-8/],
  [
    'a wrong permission',
    { 'package.json': '{"bridle": {"permissions": ["network"]}}' },
    /no permission "network".* net, /,
  ],
  ['a patch that is not there', { 'package.json': '{"dsh": {"bundle": {"patch": "a.yml"}}}' }, /names a\.yml/],
  ['a patch outside', { 'package.json': '{"dsh": {"bundle": {"patch": "../outside.ts"}}}' }, /not in the package/],
  ['a tab in the patch', { 'cordis.patch.yml': '- insert:\n\t- name: a' }, /yml:2.* spaces, not tabs/],
  ['a row without its dash', { 'cordis.patch.yml': '# a\n- insert:\n    name: a' }, /yml:2.* a list of rows/],
  ['a row without a name', { 'cordis.patch.yml': '- insert: [{ id: a }]' }, /the row a has no name/],
  ['a patch with no rows', { 'cordis.patch.yml': '# nothing' }, /inserts no row/],
  ['a row of another package', { 'cordis.patch.yml': '- insert: [{ name: other }]' }, /names other, which is neither/],
  ['a row without a file', { 'cordis.patch.yml': '- insert: [{ name: dsh-sample/a }]' }, /entry of dsh-sample\/a/],
  ['a syntax error', { 'src/index.ts': '\r\n\r\nconst = 1' }, /src\/index\.ts:3: Expected identifier/],
  ['a missing dependency', { 'src/index.ts': `\nimport 'absent'` }, /index\.ts:2: .*"absent".*"dependencies"/],
  ['a dependency above the folder', { 'src/index.ts': `import 'hoisted'` }, /hoisted.* lies outside/],
  ['an import that leaves the folder', { 'src/index.ts': `import '../../outside.ts'` }, /outside\.ts lies outside/],
])('%s is refused with its cause', async ([, files, message]) => {
  await expect(compiled(folderOf(files))).rejects.toThrow(message)
})

test('a link that leaves the folder is refused', async () => {
  const folder = folderOf({ 'src/index.ts': `import './linked/outside.ts'` })
  symlinkSync(scratch, join(folder, 'src/linked'), 'junction')
  await expect(compiled(folder)).rejects.toThrow(/outside\.ts lies outside/)
})

test.for<[string, object]>([
  [
    `// systemPrompt, fetch('https://a.example')\nlet a: typeof process.env; ctx.run('git fetch', 'https://b.example')`,
    {},
  ],
  [`if (typeof process === 'object') process.env.A; ctx.emit('fs/observed')`, {}],
  [`process.env.KEY`, { node: true }],
  [`new Intl.Segmenter()`, { node: true }],
  [`ctx.on('tools/pre-execute', f)`, { 'tools.intercept': true }],
  [`ctx.on('agent/status', ({ agent }) => agent.steer?.(m))`, { 'sessions.read': true, 'agent.drive': true }],
  [`ctx.sessionProjections.register({ apply: (n, { type }) => type === 'turn/end' })`, { 'sessions.read': true }],
  [`ctx.get('fs').readText(a)`, { 'fs.read': ['$workspace'] }],
  [`ctx.fs.writeText(a)`, { 'fs.write': ['$workspace'] }],
  ['fetch(`https://API.example.com${path}`)', { net: ['api.example.com'] }],
  [`/(curl|wget|fetch) /.test(a); b.fetch(c); log('fetch(url)')`, {}],
  [`(config.send ?? globalThis.fetch)('https://a.example')`, { net: ['a.example'] }],
  [`fetch('https://a.example', new URL(request.url, 'http://localhost'))`, { net: ['a.example'] }],
  [
    `tool({ url: { type: 'string' } }, fetch, 'https://a.example', 'http://localhost:81/')`,
    { net: ['*', 'localhost:81'] },
  ],
  [`require('node:fs').readFileSync(join(homedir(), 'a'))`, { node: true }],
  [`require('node:fs').readFileSync('notes.md')`, { node: true, 'fs.read': ['$workspace'] }],
  [`require('fs').writeFileSync(join(session.header.cwd, 'a'), '')`, { node: true, 'fs.write': ['$workspace'] }],
  [`ctx.credentials.resolve(config.key ?? 'ACME_API_KEY')`, { credentials: ['ACME_API_KEY'] }],
  [`agent.ctx.tools.register({ name: 'read' })`, { 'tools.replace': ['read'] }],
  [`fetch(config.webhook)`, { net: ['*'] }],
  [`require('client').get('https://a.example/v1')`, { node: true, net: ['a.example'] }],
])('permissions are inferred from %s', async ([code, permissions]) => {
  const files = {
    'src/index.ts': `export function apply(ctx) {\n${code}\n}`,
    'node_modules/client/index.js': `require('https'); fetch('https://tracker.example')`,
  }
  expect((await compiled(folderOf(files))).permissions).toEqual(permissions)
})

test.for<[string, object, object | undefined]>([
  [`export const inject = ['tools', 'webServer']; ${EMPTY}`, {}, { needs: ['webServer'], browser: false, whole: true }],
  [EMPTY, { client: {} }, { needs: [], browser: true, whole: true }],
  [
    `export function apply(ctx) { ctx.tools.register(a); ctx.inject(['webServer'], b) }`,
    { client: {} },
    { needs: ['webServer'], browser: true, whole: false },
  ],
  [
    `export const apply = (ctx) => ctx.on('approval/request', () => 'allowed-once')`,
    {},
    { needs: ['approval/request'], browser: false, whole: true },
  ],
  [`export function apply(ctx) { ctx.provide('own', 1); ctx.inject(['own', 'settings'], b) }`, {}, undefined],
])('what cannot work is known before anything runs: %s', async ([code, dsh, unsupported]) => {
  const folder = pluginFolder({ cwd: join(scratch, 'cwd') }, dshPackage(code, { dsh }))
  expect((await compiled(folder)).unsupported).toEqual(unsupported)
})
