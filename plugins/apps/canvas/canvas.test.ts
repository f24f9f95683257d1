import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'
import { readCanvas } from './canvas-file.ts'
import type { Element } from './elements.ts'
import { attach, attachElbows, shiftToFreeSpace } from './geometry.ts'
import { stageShapes } from './proposal.ts'

const box = { type: 'rectangle', x: 0, y: 0, width: 100, height: 50 }
const selection = {
  shapes: [
    { id: 'a', ...box, label: 'A', stroke: 'red' },
    { id: 'link', type: 'arrow', from: 'a', to: 'out' },
    { id: 'photo', ...box, type: 'image' },
  ],
  around: [{ id: 'out', ...box, x: 300 }],
}

test('a refused proposal goes back to the model, and the mended one is staged with what it left out', async () => {
  const kernel = await startKernel({ profile: 'app' })
  const mended = [{ id: 'a', type: 'ellipse', stroke: 'red' }, { id: 'link' }]
  kernel.model.script(
    calling('replace_selection', { replacement: [{ id: 'out', x: 1 }] }),
    calling('replace_selection', { replacement: JSON.stringify(mended) }),
    'Done.',
  )
  const wish = { cwd: kernel.cwd, path: 'a.excalidraw', id: 'wish', kind: 'canvas', selection, wish: 'Rounder' }
  const client = kernel.client()
  await expect(client.call('selection.begin', { ...wish, selection: 'text' })).rejects.toThrow('list of at most 300')
  const agent = kernel.ctx.agents.get((await client.call('selection.begin', wish)).sessionId)!
  await agent.whenIdle()
  expect(textOf(logged(agent, 'tool/result')[0].message.content)).toContain('"out": it is outside the selection')
  expect(logged(agent, 'selection/staged')).toEqual([
    { replacement: [{ ...selection.shapes[0], type: 'ellipse' }, selection.shapes[1]] },
  ])
})

test.for<[unknown, string]>([
  ['[{', 'not JSON'],
  [Array.from({ length: 301 }, () => ({})), 'at most 300'],
  [[box], 'Shape 1: id'],
  [[{ id: 'a' }, { id: 'a' }], '"a": this id is used twice'],
  [[{ id: 'n', ...box, type: 'star' }], 'needs a type out of rectangle'],
  [[{ id: 'n', type: 'diamond', x: 0, y: 0 }], '"n": it needs width, height'],
  [[{ id: 'n', type: 'text', x: 0, y: 0, label: '' }], 'it needs label'],
  [[{ id: 'a', width: -5 }], '"a": width'],
  [[{ id: 'a', fill: 'url(x)' }], 'fill: use "#rrggbb"'],
  [[{ id: 'a', backgroundColor: '#fff' }], 'there is no field backgroundColor. The fields are'],
  [[{ id: 'a', type: 'text' }], 'rectangle cannot become text'],
  [[{ id: 'photo', label: 'Me' }], 'label cannot be set on this image'],
  [[{ id: 'link' }], 'from is "a", which you removed'],
  [[{ id: 'link', from: null }], 'both from and to, or else points'],
  [[{ id: 'n', type: 'arrow', from: 'out', to: 'ghost' }], 'no shape has that id'],
  [[{ id: 'a' }, { id: 'link' }, { id: 'n', type: 'arrow', from: 'a', to: 'link' }], 'no arrow can attach'],
])('a faulty proposal is refused with what to mend: %#', ([proposal, fault]) => {
  expect(() => stageShapes(selection, proposal as never)).toThrow(fault)
})

test('an empty list removes a selection, and is no drawing', () => {
  expect(stageShapes(selection, [])).toEqual([])
  expect(() => stageShapes({ shapes: [], around: [] }, [])).toThrow('Draw something')
})

test('an arrow ends just off the outline of each shape, and an elbow arrow keeps its right angles', () => {
  const turned = { ...box, type: 'ellipse', x: 300, angle: Math.PI / 2 }
  // prettier-ignore
  const path = attach([[0, 0], [1, 1]], box, turned)
  expect(path.flat().map(Math.round)).toEqual([106, 25, 319, 25])

  // prettier-ignore
  const points = [[0, 0], [50, 0], [50, 40], [100, 40]]
  const elbows = { x: 0, y: 0, width: 100, height: 40, angle: 0, points, endBinding: { fixedPoint: [0, 0.5] } }
  const moved = attachElbows(elbows as unknown as Element, undefined, { ...box, x: 300, y: 100 })
  expect(moved.flat()).toEqual([0, 0, 150, 0, 150, 125, 300, 125])
})

test('a new drawing moves past all that is in its way, and no further', () => {
  expect(shiftToFreeSpace(box, [{ ...box, y: 60 }])).toBe(0)
  expect(shiftToFreeSpace(box, [{ ...box, x: 200 }, box, { ...box, x: 900 }])).toBe(380)
})

test.for([
  [' \n', 'canvas'],
  ['{"type":"excalidraw","elem', 'damaged'],
  ['null', 'damaged'],
  ['{"type":"excalidrawlib"}', 'damaged'],
  ['{"type":"excalidraw","elements":[null]}', 'damaged'],
  ['{"type":"excalidraw","version":3,"elements":[]}', 'newer'],
  ['{"type":"excalidraw","version":2,"elements":[{"type":"hologram"}]}', 'newer'],
])('the text %j is read as %s', ([text, kind]) => {
  expect(readCanvas(text).kind).toBe(kind)
})
