import { existsSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import iconv from 'iconv-lite'
import { expect, test, vi } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'

async function open(files) {
  const kernel = await startKernel({ profile: 'app', files })
  const client = kernel.client()
  const call = (name, path, more = {}) => client.call(name, { cwd: kernel.cwd, path, ...more })
  return { ...kernel, client, call, bytes: (path) => readFileSync(join(kernel.cwd, path)) }
}

test.each([
  ['CRLF', Buffer.from, 'one\r\ntwo\r\n'],
  ['mixed endings and none at the end', Buffer.from, 'one\r\ntwo\nthree\r\nfour'],
  ['a byte order mark', Buffer.from, '\uFEFFone\ntwo\n'],
  ['UTF-16', (text) => Buffer.from(text, 'utf16le'), '\uFEFFone\r\ntwo\r\n'],
  ['GBK', (text) => iconv.encode(text, 'gbk'), '第一行是中文，长得足够认出它的编码\r\ntwo\r\n'],
])('saving a file with %s changes only what was edited', async (_, encode, original) => {
  const { call, bytes } = await open({ file: encode(original) })
  const { text, version } = await call('files.read', 'file')
  expect(text).not.toMatch(/[\r\uFEFF]/)
  await call('files.save', 'file', { text: text.replace('two', '二'), version })
  expect(bytes('file')).toEqual(encode(original.replace('two', '二')))
})

test.each([
  ['GBK', (text) => iconv.encode(text, 'gbk'), '第一行是中文，长得足够认出它的编码\r\ntwo\r\n'],
  ['UTF-16', (text) => Buffer.from(text, 'utf16le'), '\uFEFFone\ntwo\n'],
  ['UTF-8 with a mark', Buffer.from, '\uFEFFone\r\ntwo'],
])('a deleted file in %s is saved again as it was', async (_, encode, original) => {
  const { call, bytes, cwd } = await open({ file: encode(original) })
  const { text, ...form } = await call('files.read', 'file')
  rmSync(join(cwd, 'file'))
  await call('files.save', 'file', { text: text.replace('two', '二'), version: null, form })
  expect(bytes('file')).toEqual(encode(original.replace('two', '二')))
})

test('nothing that is saved or created makes a moved folder again', async () => {
  const { call, cwd } = await open({ a: 'old' })
  renameSync(cwd, `${cwd}-moved`)
  await expect(call('files.save', 'a', { text: 'mine', version: null })).rejects.toMatchObject({ code: 'FOLDER_GONE' })
  await expect(call('files.create', 'b', { type: 'directory' })).rejects.toMatchObject({ code: 'FOLDER_GONE' })
  expect(existsSync(cwd)).toBe(false)
})

test('a save is refused if the file has changed, has appeared, or cannot hold the text', async () => {
  const gbk = iconv.encode('第一行是中文\n', 'gbk')
  const { call, bytes, cwd } = await open({ a: 'old', gbk })
  const { version } = await call('files.read', 'a')
  writeFiles(cwd, { a: 'theirs' })
  await expect(call('files.save', 'a', { text: 'mine', version })).rejects.toMatchObject({ code: 'FS_STALE' })
  await expect(call('files.save', 'a', { text: 'mine', version: null })).rejects.toThrow('a ')
  await expect(call('files.save', 'gbk', { ...(await call('files.read', 'gbk')), text: '😀' })).rejects.toThrow('GBK')
  expect([bytes('a').toString(), bytes('gbk')]).toEqual(['theirs', gbk])
})

test('creating and moving replace nothing and stay in the folder', async () => {
  const { call, cwd } = await open({ a: 'a', 'dir/b': 'b' })
  symlinkSync('nowhere', join(cwd, 'dangling'))
  await expect(call('files.move', 'a', { to: 'dir/b' })).rejects.toThrow('already exists')
  await expect(call('files.move', 'a', { to: 'dangling' })).rejects.toThrow('already exists')
  await expect(call('files.move', 'dir', { to: 'dir/in' })).rejects.toThrow('into itself')
  await expect(call('files.create', '../out', { type: 'file' })).rejects.toThrow('outside')
  await call('files.move', 'a', { to: '新/a' })
  expect(existsSync(join(cwd, '新/a'))).toBe(true)
})

test('a file is followed through the removal and return of its folder', async () => {
  const { client, cwd } = await open({ 'deep/er/a': 'one' })
  const versions = client.watch('files.version', { cwd, path: 'deep/er/a' })
  await vi.waitFor(() => expect(versions.at(-1)).toEqual(expect.any(String)))
  rmSync(join(cwd, 'deep'), { recursive: true })
  await vi.waitFor(() => expect(versions.at(-1)).toBeNull())
  writeFiles(cwd, { 'deep/er/a': 'two' })
  await vi.waitFor(() => expect(versions.at(-1)).toEqual(expect.any(String)))
})
