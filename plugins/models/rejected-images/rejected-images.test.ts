import { expect, test } from 'vitest'
import { createUserMessage } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { calling, failing } from '#test/script.ts'

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
)
const imagesIn = ({ raw }) => raw.split(';base64,').length - 1
const look = (file_path: string) => calling('read', { file_path })

test.each([
  failing(400, 'At least one of the image dimensions exceed max allowed size: 8000 pixels'),
  failing(500, 'image input is not supported - hint: you may need to provide the mmproj'),
  failing(404, 'No endpoints found that support image input'),
  { status: 413, body: 'Request Entity Too Large' },
  failing(400, '参数有误'),
])('after %j an attached image is a note, also after a restart', async (rejection) => {
  const k = await startKernel()
  k.model.otherwise((request) => (imagesIn(request) > 0 ? rejection : 'I cannot see it.'))
  const agent = await k.agent()
  const attachment = { ...(await k.ctx.attachments.saveImage(agent.id, PNG)), name: 'tall.png' }
  agent.inject(createUserMessage({ content: [{ type: 'image', attachment }] }))
  expect(await k.turn(agent, 'look')).toEqual({ kind: 'completed' })
  expect(logged(agent, 'model/images-rejected')).toMatchObject([{ names: ['tall.png'] }])
  await k.stop()
  const later = await k.another()
  await later.turn(await later.ctx.agents.resume(agent.id), 'and now?')

  expect(k.model.requests.map(imagesIn)).toEqual([1, 0, 0])
  expect(k.model.requests[2].raw).toContain('tall.png: left out')
})

test('an image that the provider has taken before stays', async () => {
  const k = await startKernel({ files: { 'a.png': PNG, 'b.png': PNG } })
  k.model.script(look('a.png'), look('b.png'), failing(400, 'Could not process image'), 'Only a.')
  const agent = await k.agent()
  await k.turn(agent, 'look')

  expect(k.model.requests.map(imagesIn)).toEqual([0, 1, 2, 1])
  expect(logged(agent, 'model/images-rejected')).toMatchObject([{ names: ['b.png'] }])
})

test('a busy server costs no image', async () => {
  const k = await startKernel({ files: { 'a.png': PNG }, patch: [{ id: 'retry', config: { baseDelayMs: 0 } }] })
  k.model.script(look('a.png'), failing(503, 'The model big-vision is overloaded'), 'A dot.')
  await k.turn(await k.agent(), 'look')
  expect(k.model.requests.map(imagesIn)).toEqual([0, 1, 1])
})

test('images that were not the cause come back', async () => {
  const k = await startKernel({ files: { 'a.png': PNG, 'b.png': PNG } })
  const unrelated = failing(400, 'Unsupported parameter')
  k.model.script(look('a.png'), look('b.png'), unrelated, unrelated, unrelated, 'Both.')
  const agent = await k.agent()
  expect(await k.turn(agent, 'look')).toMatchObject({ error: { code: 'BAD_REQUEST' } })
  await k.turn(agent, 'again')

  expect(k.model.requests.map(imagesIn)).toEqual([0, 1, 2, 1, 0, 2])
  expect(logged(agent, 'model/images-rejected')).toEqual([])
})
