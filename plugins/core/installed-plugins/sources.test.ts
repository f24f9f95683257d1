import { execFileSync } from 'node:child_process'
import { createHash, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, symlinkSync, truncateSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { createSync } from 'tar'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { greeter, packageFiles, writePackage } from '#test/packages.ts'
import { writeFiles } from '#test/scene.ts'

/** A kernel whose user has an .npmrc that names a registry on loopback. */
async function setUp() {
  const served = new Map()
  const requests = []
  const server = createServer(({ url, headers }, response) => {
    requests.push({ url, authorization: headers.authorization })
    const body = served.get(decodeURIComponent(url))
    response.writeHead(body ? 200 : 404).end(Buffer.isBuffer(body) ? body : JSON.stringify(body))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const host = `127.0.0.1:${server.address().port}`

  const k = await startKernel({ settings: { mode: 'full' } })
  const base = join(k.home, '..')
  for (const name of Object.keys(k.env)) if (/^npm_config_/i.test(name)) delete k.env[name]
  Object.assign(k.env, { npm_config_userconfig: join(base, 'npmrc'), TOKEN: 's3cret' })
  writeFiles(base, { npmrc: `registry=http://${host}/npm\r\n//${host}/npm/:_authToken=\${TOKEN}\r\n` })

  function pack(files, more = () => {}) {
    const folder = join(base, randomUUID())
    writeFiles(join(folder, 'package'), files)
    more(join(folder, 'package'))
    createSync({ file: `${folder}.tgz`, cwd: folder, gzip: true }, ['package'])
    return `${folder}.tgz`
  }

  function publish(files) {
    const { name, version } = JSON.parse(files['package.json'])
    const bytes = readFileSync(pack(files))
    const path = `/npm/${name}/-/${version}.tgz`
    const dist = {
      tarball: `http://${host}${path}`,
      integrity: `sha512-${createHash('sha512').update(bytes).digest('base64')}`,
    }
    const versions = { ...served.get(`/npm/${name}`)?.versions, [version]: { version, dist } }
    served.set(path, bytes).set(`/npm/${name}`, { 'dist-tags': { latest: version }, versions })
  }

  const plugins = k.ctx.installedPlugins
  async function greetingFrom(source) {
    const { status } = await plugins.install(await plugins.stage(source), { trusted: false, reloadOnSave: false })
    expect(status).toEqual({ state: 'active' })
    return textOf((await k.call(await k.agent(), 'greet', {})).content)
  }
  const marker = join(base, 'a-script-ran')
  const script = `node -e "require('fs').writeFileSync(process.argv[1], '')" "${marker}"`
  const scripts = { preinstall: script, install: script, postinstall: script, prepare: script, prepack: script }
  return { k, base, host, served, requests, pack, publish, plugins, greetingFrom, marker, scripts }
}

function library(name, version, code, manifest = {}) {
  return { 'package.json': JSON.stringify({ name, version, main: 'index.js', ...manifest }), 'index.js': code }
}

test('an npm package comes with its production dependencies, each in the version wanted, and no script runs', async () => {
  const { publish, greetingFrom, requests, marker, scripts } = await setUp()
  publish(library('word', '1.2.0', 'export default "one"', { scripts, dependencies: { phrase: '*' } }))
  publish(library('word', '2.0.0', 'export default "two"'))
  publish(library('phrase', '1.0.0', 'export { default } from "word"', { dependencies: { word: '^2' } }))
  const unwanted = { unwanted: '1' }
  const manifest = {
    name: '@acme/greeter',
    scripts,
    dependencies: {
      word: '^1.0.0',
      phrase: 'latest',
      '@deepseek-ai/dsh-tools': 'workspace:*',
      '@deepseek-ai/cordis': '4',
    },
    devDependencies: unwanted,
    peerDependencies: unwanted,
    optionalDependencies: unwanted,
  }
  publish(
    packageFiles(greeter('`${word} ${phrase}`', 'import word from "word"; import phrase from "phrase"'), manifest),
  )
  publish(packageFiles(greeter(), { name: '@acme/greeter', version: '2.0.0' }))

  expect(await greetingFrom('@acme/greeter@^1')).toBe('one two')
  expect(await greetingFrom('@acme/greeter')).toBe('hello')
  expect(existsSync(marker)).toBe(false)
  expect(requests.filter(({ url }) => /unwanted|deepseek/.test(url))).toEqual([])
  expect(new Set(requests.map(({ authorization }) => authorization))).toEqual(new Set(['Bearer s3cret']))
})

test('a git repository is installed at a branch, a tag or a short hash, without its prepare script', async () => {
  const { base, greetingFrom, marker, scripts } = await setUp()
  const repository = join(base, 'greeter.git')
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
      cwd: repository,
      encoding: 'utf8',
    })
  for (const word of ['first', 'second', 'third']) {
    writeFiles(repository, packageFiles(greeter(`'${word}'`), { scripts }))
    git('init', '-q')
    git('add', '.')
    git('commit', '-qm', word)
    git('tag', word)
  }
  const url = pathToFileURL(repository).href
  expect(await greetingFrom(url)).toBe('third')
  expect(await greetingFrom(`git+${url}#first`)).toBe('first')
  expect(await greetingFrom(`${url}#${git('rev-parse', '--short', 'second').trim()}`)).toBe('second')
  await expect(greetingFrom(`${url}#missing`)).rejects.toThrow(/missing/)
  expect(existsSync(marker)).toBe(false)
})

test('a tarball, on disk or at a URL, and a pasted file are installed, and links are left out', async () => {
  const { k, base, host, served, requests, pack, plugins, greetingFrom } = await setUp()
  writeFiles(base, { 'private.txt': 'private', 'my plugins/greeter.ts': greeter("'file'") })
  const link = (folder) => symlinkSync(join(base, 'private.txt'), join(folder, 'link.txt'))
  const copied = () => readdirSync(plugins.list()[0].versions.at(-1).folder)

  expect(await greetingFrom(pack(packageFiles(greeter("'disk'")), link))).toBe('disk')
  expect(copied()).toEqual(['index.ts', 'package.json'])
  const folder = writePackage(k, greeter("'folder'"))
  link(folder)
  expect(await greetingFrom(folder)).toBe('folder')
  expect(copied()).toEqual(['index.ts', 'package.json'])
  served.set('/download.tgz', readFileSync(pack(packageFiles(greeter("'url'")))))
  expect(await greetingFrom(`http://${host}/download.tgz`)).toBe('url')
  expect(requests).toEqual([{ url: '/download.tgz', authorization: undefined }])
  expect(await greetingFrom(` "${join(base, 'my plugins/greeter.ts')}" `)).toBe('file')
})

test('a source that cannot be installed is refused with its cause, and leaves nothing behind', async () => {
  const { k, base, served, requests, pack, publish, plugins } = await setUp()
  const refusal = (source) =>
    plugins.stage(source).then(
      () => 'staged',
      ({ message }) => message,
    )
  writeFiles(base, { 'broken.tgz': 'not a tarball'.repeat(100), 'notes.txt': '' })
  const grow = (folder) => truncateSync(join(folder, 'big.bin'), 201 * 1024 * 1024)

  expect(await refusal('plugins/mistyped')).toMatch(/There is no file or folder .*mistyped/)
  expect(requests).toEqual([])
  expect(await refusal('unheard-of')).toMatch(/There is nothing at .*\/npm\/unheard-of/)
  expect(await refusal(join(base, 'broken.tgz'))).toMatch(/not a sound tarball/)
  expect(await refusal(join(base, 'notes.txt'))).toMatch(/not a TypeScript or JavaScript file/)
  expect(await refusal(base)).toMatch(/holds Bridle's home/)
  expect(await refusal(writePackage(k, 'export const = 1'))).toMatch(/index\.ts:1/)
  expect(await refusal(writePackage(k, greeter(), { name: 'Bash' }))).toMatch(/"bash" is the name of a row/)
  expect(await refusal(writePackage(k, greeter(), { dependencies: { near: 'file:../near' } }))).toMatch(
    /near.*is a path/,
  )
  expect(await refusal(writePackage(k, greeter(), { dependencies: { '../up': '1' } }))).toMatch(/dependency \.\.\/up/)
  expect(await refusal(pack({ 'big.bin': '' }, grow))).toMatch(/larger than 200 MiB/)
  publish(packageFiles(greeter()))
  expect(await refusal('greeter@a-shop')).toMatch(/Add the marketplace first/)
  expect(await refusal('greeter@9')).toMatch(/no version that matches "9"/)
  served.set('/npm/greeter/-/1.0.0.tgz', readFileSync(pack(packageFiles(greeter("'swapped'")))))
  expect(await refusal('greeter')).toMatch(/does not match the registry's checksum/)

  expect(readdirSync(join(k.home, 'plugins'), { recursive: true })).toEqual(['.staging'])
})
