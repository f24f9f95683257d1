import { execFileSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

async function reader(files: Record<string, string | Buffer>) {
  const k = await startKernel({ files })
  const agent = await k.agent({ mode: 'full' })
  const read = async (file_path: string, range = {}) =>
    textOf((await k.call(agent, 'read', { file_path, ...range })).content)
  return { k, agent, read }
}

test('a part of a file says how to go on, and the last part does not', async () => {
  const { read } = await reader({ 'a.txt': 'a\nb\nc\n', 'empty.txt': '' })
  expect(await read('a.txt', { limit: 2 })).toBe('1\ta\n2\tb\n[More follows. Continue with offset 3.]')
  expect(await read('a.txt', { offset: 3, limit: 1 })).toBe('3\tc')
  expect(await read('a.txt', { offset: 9 })).toMatch(/the file ends at line 3/)
  expect(await read('empty.txt')).toBe('[The file is empty.]')
})

test('50 MB of lines can be read a bounded part at a time, and are too much to edit', async () => {
  const { k, agent, read } = await reader({ 'big.log': `${`${'汉'.repeat(33)}\n`.repeat(500_000)}last` })
  const start = await read('big.log')
  expect(start.length).toBeLessThan(50_100)
  expect(start).toMatch(/Continue with offset \d+/)
  expect(await read('big.log', { offset: 500_000 })).toBe(`500000\t${'汉'.repeat(33)}\n500001\tlast`)
  const { error } = await k.call(agent, 'edit', { file_path: 'big.log', old_string: 'last', new_string: 'x' })
  expect(error?.message).toMatch(/over the limit of 16 MiB/)
})

test('one line of 50 MB is cut, and the lines after it still come', async () => {
  const { read } = await reader({ 'min.js': `${'x'.repeat(50_000_000)}\nnext` })
  expect(await read('min.js')).toMatch(/^1\tx{10000}… \[49990000 more characters in this line.*\n2\tnext$/)
})

test('an image is returned as an image, and text with the name of one as text', async () => {
  const { k, agent, read } = await reader({ 'dot.PNG': Buffer.from(PIXEL, 'base64'), 'pointer.png': 'oid sha256' })
  const { content } = await k.call(agent, 'read', { file_path: 'dot.PNG' })
  expect(content).toMatchObject([{ type: 'image', attachment: { mediaType: 'image/png', name: 'dot.PNG' } }])
  expect(await read('pointer.png')).toBe('1\toid sha256')
})

test('what is not a text file is refused by name', async () => {
  const { k, read } = await reader({ 'a.bin': Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 0, 1, 0xfe]) })
  execFileSync('mkfifo', [join(k.cwd, 'pipe')])
  symlinkSync('loop', join(k.cwd, 'loop'))
  expect(await read('a.bin')).toMatch(/a.bin is not text/)
  expect(await read('pipe')).toMatch(/pipe is a device, pipe or socket/)
  expect(await read('loop')).toMatch(/loop of symbolic links/)
  expect(await read('gone.txt')).toMatch(/gone.txt does not exist/)
})
