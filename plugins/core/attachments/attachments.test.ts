import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { crc32 } from 'node:zlib'
import { afterAll, expect, test } from 'vitest'
import Vips from 'wasm-vips'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { blankPng } from '#test/images.ts'

const vips = await Vips({ dynamicLibraries: [] })
afterAll(() => vips.shutdown())

const noise = (width, height) =>
  vips.Image.bandjoin([1, 2, 3].map((seed) => vips.Image.gaussnoise(width, height, { seed, sigma: 60 })))
    .cast('uchar')
    .copy({ interpretation: 'srgb' })

async function read(name, bytes) {
  const k = await startKernel({ files: { [name]: bytes } })
  const { content, isError } = await k.call(await k.agent(), 'read', { file_path: name })
  const attachment = content.find(({ type }) => type === 'image')?.attachment
  return { text: textOf(content), isError, attachment, stored: attachment && k.ctx.attachments.read(attachment.id) }
}

test('an image that fits is kept byte for byte, with nothing said', async () => {
  const { text, stored } = await read('a.png', blankPng(2000, 30))
  expect([text, stored]).toEqual(['', blankPng(2000, 30)])
})

test('a tall screenshot is scaled, and the model is told', async () => {
  const { text, stored, attachment } = await read('tall.png', blankPng(900, 9000))
  const { width, height } = vips.Image.newFromBuffer(stored)
  expect([width, height, attachment.mediaType]).toEqual([200, 2000, 'image/png'])
  expect(text).toContain('tall.png was scaled from 900×9000 to 200×2000 pixels')
})

test('a photo of 20 MB is turned as its camera says, and made small enough', async () => {
  const photo = noise(4000, 3000).insert(vips.Image.black(400, 400, { bands: 3 }), 0, 0)
  photo.setInt('orientation', 6)
  const bytes = photo.jpegsaveBuffer({ Q: 98 })
  expect(bytes.length).toBeGreaterThan(20e6)
  const { text, stored } = await read('photo.jpg', bytes)
  const image = vips.Image.newFromBuffer(stored)
  expect([image.width, image.height, image.getTypeof('exif-data')]).toEqual([1500, 2000, 0])
  expect(image.crop(1350, 0, 150, 150).avg()).toBeLessThan(5)
  expect(stored.length).toBeLessThan(3.5 * 2 ** 20)
  expect(text).toContain('turned upright and scaled from 3000×4000 to 1500×2000')
}, 90_000)

test('a PNG with few pixels and too many bytes becomes a JPEG', async () => {
  const { attachment, text } = await read('n.png', noise(1300, 1300).bandjoin(255).pngsaveBuffer({ compression: 0 }))
  expect([attachment.mediaType, text]).toEqual(['image/jpeg', expect.stringContaining('was compressed')])
})

test.each([
  ['cmyk.jpg', () => noise(2100, 9).colourspace('cmyk')],
  ['deep.png', () => noise(2100, 9).colourspace('rgb16')],
  ['grey-and-alpha.png', () => noise(2100, 9).extractBand(0, { n: 2 }).copy({ interpretation: 'b-w' })],
  ['line.png', () => noise(9000, 1)],
])('%s is scaled too', async (name, make) => {
  const { stored } = await read(name, make().writeToBuffer(name.slice(-4)))
  expect(vips.Image.newFromBuffer(stored).width).toBe(2000)
})

test.each(['gif', 'webp'])('an animated %s gives its first frame, and says so', async (format) => {
  const frames = noise(20, 40)
  const { stored, text } = await read(`a.${format}`, frames.writeToBuffer(`.${format}`, { page_height: 20 }))
  expect([vips.Image.newFromBuffer(stored).height, text]).toEqual([20, expect.stringContaining('first frame')])
})

test.each(['png', 'jpg', 'webp'])('half of a %s is refused as damaged', async (format) => {
  const whole = noise(200, 200).writeToBuffer(`.${format}`)
  expect(await read(`a.${format}`, whole.subarray(0, whole.length / 2))).toMatchObject({
    isError: true,
    text: `a.${format} is damaged or incomplete, so it cannot be shown.`,
  })
})

test('an image that claims too many pixels is refused before it is unpacked', async () => {
  const png = blankPng(1, 1)
  png.writeUInt32BE(50_000, 16)
  png.writeUInt32BE(50_000, 20)
  png.writeUInt32BE(crc32(png.subarray(12, 29)), 29)
  expect((await read('a.png', png)).text).toBe('a.png has 50000×50000 pixels, over the limit of 120 million.')
})

test('an attached image is scaled and the model told, apart from the words of the user, and it survives an export', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  k.model.script('Seen')
  const files = [{ name: 'tall.png', base64: blankPng(900, 9000).toString('base64') }]
  await k.client().call('agent.send', { sessionId: agent.id, id: 'a', text: 'Look', files, delivery: 'followup' })
  await agent.whenIdle()
  const { raw } = k.model.requests[0]
  expect(raw).toContain('tall.png was scaled from 900×9000')
  expect(vips.Image.newFromBuffer(Buffer.from(/base64,([^"]+)/.exec(raw)[1], 'base64')).height).toBe(2000)
  const { content } = logged(agent, 'user/message').at(-1).message
  expect(textOf(content)).toBe('Look')

  const file = join(k.cwd, 'session.jsonl')
  writeFileSync(file, [...k.ctx.transcripts.export(agent.id)].join('\n'))
  await k.ctx.transcripts.import(await k.ctx.transcripts.read(file), k.cwd)
  await k.ctx.sessions.delete(agent.id)
  expect(k.ctx.attachments.read(content[1].attachment.id)).toBeDefined()
})

test('a message does not overtake one whose image is still being scaled', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  const client = k.client()
  k.model.otherwise('Seen')
  const send = (id, files) =>
    client.call('agent.send', { sessionId: agent.id, id, text: id, files, delivery: 'followup' })
  await Promise.all([send('first', [{ name: 'a.png', base64: blankPng(9, 9000).toString('base64') }]), send('second')])
  await agent.whenIdle()
  expect(logged(agent, 'inbox/add').map(({ message }) => message.id)).toEqual(['first', 'second'])
})
