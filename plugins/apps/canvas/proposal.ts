import { z } from 'zod'
import { BridleError, type Json, messageOf } from '#sdk'
import { BOXES, LINES, MAX_SHAPES, type Shape, type ShapeSelection } from './shapes.ts'

const MAX_DESCRIBED_CHARS = 200_000
const MAX_LISTED_FAULTS = 12
const DRAWABLE = [...BOXES, 'text', ...LINES]

const place = z.number().min(-1e6).max(1e6)
const size = z.number().positive().max(1e5)
const colour = z
  .string()
  .regex(/^(#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})|transparent)$/i, 'use "#rrggbb" or "transparent"')
const Proposed = z
  .strictObject({
    type: z.string(),
    x: place,
    y: place,
    width: size,
    height: size,
    label: z.string().max(10_000),
    /** What an arrow is attached to. */
    from: z.string().nullable(),
    to: z.string().nullable(),
    /** On the canvas, not relative to the shape. An arrow that is attached at both ends needs none. */
    points: z
      .array(z.tuple([place, place]))
      .min(2)
      .max(500),
    stroke: colour,
    fill: colour,
    dashed: z.boolean(),
    fontSize: z.number().min(4).max(400),
    group: z.string().nullable(),
  })
  .partial()
  .extend({ id: z.string().min(1).max(200) })
export type ProposedShape = z.infer<typeof Proposed>

const Listed = z.array(z.looseObject({ id: z.string(), type: z.string() })).max(MAX_SHAPES)
const Selection = z.object({ shapes: Listed, around: Listed })

const FIELDS: Record<string, string[]> = {
  ...Object.fromEntries(
    BOXES.map((type) => [type, ['x', 'y', 'width', 'height', 'label', 'stroke', 'fill', 'dashed', 'fontSize']]),
  ),
  // The size of a text follows from its words. One that is given is passed over.
  text: ['x', 'y', 'width', 'height', 'label', 'stroke', 'fontSize'],
  arrow: ['from', 'to', 'points', 'label', 'stroke', 'dashed', 'fontSize'],
  line: ['points', 'stroke', 'fill', 'dashed'],
  frame: ['x', 'y', 'width', 'height', 'label'],
  freedraw: ['x', 'y', 'stroke'],
}
const OTHER_FIELDS = ['x', 'y', 'width', 'height']

const FORMAT = `The replacement is the list of all shapes that take the selection's place. A selected id keeps every field that you leave out, so {"id":"…"} keeps a shape as it is. A selected id that you do not list is removed. Any other id adds a shape.
[{"id":"a","type":"rectangle","x":0,"y":0,"width":160,"height":80,"label":"Start","fill":"#a5d8ff"},
{"id":"b","type":"text","x":280,"y":28,"label":"End"},
{"id":"c","type":"arrow","from":"a","to":"b","label":"then"}]
Types: ${DRAWABLE.join(', ')}. x and y are the top left corner; y grows downwards. Optional: stroke, fill, dashed, fontSize (20), group (any name; shapes that share it move together). An arrow is routed for you between from and to, which may be shapes outside the selection. A line, or an arrow with a free end, needs points: [[x,y],…]. Leave 80 or more between shapes. To change a shape's type, keep its id: arrows from outside then stay attached.`

export function describeSelection(selection: Json): string {
  const { data } = Selection.safeParse(selection)
  if (!data) throw new BridleError('BAD_SELECTION', `A selection is a list of at most ${MAX_SHAPES} shapes.`)
  const lines = (shapes: object[]): string => shapes.map((shape) => JSON.stringify(shape)).join('\n')
  const selected = lines(data.shapes)
  if (selected.length > MAX_DESCRIBED_CHARS)
    throw new BridleError('BAD_SELECTION', 'The selected shapes hold too much text or too many points. Select fewer.')
  return [
    FORMAT,
    selected ? `Selected:\n${selected}` : 'Nothing is selected: draw something new. It is moved to free space for you.',
    ...(data.around.length > 0 ? [`Nearby, and not yours to change:\n${lines(data.around)}`] : []),
  ].join('\n\n')
}

/** The proposed shapes, each complete. Throws all that is wrong with them. */
export function stageShapes(selection: ShapeSelection, proposal: Json): Shape[] {
  const faults: string[] = []
  const shapes: Shape[] = []
  const items = listOf(proposal)
  if (items.length + selection.shapes.length === 0)
    refuse(['The list is empty, and nothing is selected. Draw something.'])

  for (const [index, item] of items.entries()) {
    const old = selection.shapes.find(({ id }) => id === item.id)
    const report = (fault: string): void => void faults.push(`${nameOf(item, index)}: ${fault}`)
    // What the user drew may lie outside the format, so only what differs is judged.
    const changes = Object.entries(item).filter(
      ([key, value]) => key === 'id' || JSON.stringify(value) !== JSON.stringify(old?.[key as keyof Shape]),
    )
    const { data, error } = Proposed.safeParse(Object.fromEntries(changes))
    if (error) {
      for (const issue of error.issues) report(wordIssue(issue))
      continue
    }
    const shape = { ...old, ...data } as Shape
    if (selection.around.some(({ id }) => id === shape.id))
      report('it is outside the selection, so it cannot be changed. Leave it out, or give a new shape another id.')
    else if (shapes.some(({ id }) => id === shape.id)) report('this id is used twice.')
    else faultsOf(shape, old, Object.keys(data)).forEach(report)
    shapes.push(shape)
  }
  if (faults.length === 0) faults.push(...shapes.flatMap((shape) => looseEnds(shape, shapes, selection)))
  if (faults.length > 0) refuse(faults)
  return shapes
}

function listOf(proposal: Json): Record<string, unknown>[] {
  let list: unknown = proposal
  try {
    if (typeof proposal === 'string') list = JSON.parse(proposal)
  } catch (error) {
    refuse([`The replacement must be a list of shapes, and this text is not JSON: ${messageOf(error)}`])
  }
  const { data } = z.array(z.record(z.string(), z.unknown())).max(MAX_SHAPES).safeParse(list)
  return data ?? refuse([`The replacement must be a list of at most ${MAX_SHAPES} shapes, each an object.`])
}

function nameOf({ id }: Record<string, unknown>, index: number): string {
  return typeof id === 'string' ? JSON.stringify(id.slice(0, 200)) : `Shape ${index + 1}`
}

function wordIssue(issue: z.core.$ZodIssue): string {
  if (issue.code !== 'unrecognized_keys') return `${issue.path.join('.')}: ${issue.message}.`
  return `there is no field ${issue.keys.join(', ')}. The fields are ${Object.keys(Proposed.shape).join(', ')}.`
}

function faultsOf(shape: Shape, old: Shape | undefined, given: string[]): string[] {
  const { type } = shape
  if (!old && !DRAWABLE.includes(type)) return [`a new shape needs a type out of ${DRAWABLE.join(', ')}.`]
  if (old && old.type !== type && ![old.type, type].every((each) => BOXES.includes(each)))
    return [`${old.type} cannot become ${type}. Leave this id out and add a shape with a new one.`]

  const fields = FIELDS[type] ?? OTHER_FIELDS
  const unfit = given.filter((key) => !['id', 'type', 'group', ...fields].includes(key))
  if (unfit.length > 0) return [`${unfit.join(', ')} cannot be set on this ${type}, only ${fields.join(', ')}.`]
  if (LINES.includes(type)) {
    const loosened = old && given.some((key) => (key === 'from' || key === 'to') && !shape[key])
    return shape.points || (shape.from && shape.to) || (old && !loosened)
      ? []
      : [type === 'line' ? 'it needs points.' : 'it needs both from and to, or else points.']
  }
  const needed = type === 'text' ? (['x', 'y', 'label'] as const) : (['x', 'y', 'width', 'height'] as const)
  const missing = needed.filter((key) => shape[key] === undefined || shape[key] === '')
  return missing.length > 0 ? [`it needs ${missing.join(', ')}.`] : []
}

function looseEnds(arrow: Shape, shapes: Shape[], selection: ShapeSelection): string[] {
  const name = JSON.stringify(arrow.id)
  const old = selection.shapes.find(({ id }) => id === arrow.id)
  if (arrow.from && arrow.from === arrow.to && !arrow.points && !old)
    return [`${name}: an arrow from a shape to itself needs points.`]
  return (['from', 'to'] as const).flatMap((end) => {
    const id = arrow[end]
    if (!id) return []
    const target = [...shapes, ...selection.around].find((shape) => shape.id === id)
    if (target)
      return [...LINES, 'freedraw'].includes(target.type)
        ? `${name}: no arrow can attach to the ${target.type} "${id}".`
        : []
    if (selection.shapes.some((shape) => shape.id === id))
      return `${name}: ${end} is "${id}", which you removed. List {"id":"${id}"} to keep it, or change or remove the arrow.`
    return old?.[end] === id ? [] : `${name}: ${end} is "${id}", and no shape has that id.`
  })
}

function refuse(faults: string[]): never {
  const more = faults.length > MAX_LISTED_FAULTS ? [`And ${faults.length - MAX_LISTED_FAULTS} more.`] : []
  const lines = ['Nothing was staged. Mend this and send the whole list again:', ...faults.slice(0, MAX_LISTED_FAULTS)]
  throw new BridleError('BAD_PROPOSAL', [...lines, ...more].join('\n'))
}
