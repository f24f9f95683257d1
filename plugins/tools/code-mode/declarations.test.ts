import { transform } from 'sucrase'
import { expect, test } from 'vitest'
import { describeTools } from './declarations.ts'

const tool = (name, parameters, description = '') => ({ name, description, parameters, returns: {} })
const declared = (...tools) => /```ts\n([^]*)```/.exec(describeTools(tools))[1]

test('references, unions, maps and odd names become TypeScript that parses', () => {
  const node = { properties: { children: { type: 'array', items: { $ref: '#/$defs/node' } } } }
  const properties = {
    tree: { $ref: '#/$defs/node' },
    'sort-by': { enum: ['名', 1], default: 1 },
    glob: { type: ['string', 'null'], description: 'Such as\n**/*.ts' },
    tags: { type: 'object', additionalProperties: { anyOf: [{ type: 'integer' }, { const: true }] } },
    broken: { $ref: '#/nowhere/at/all' },
  }
  const text = declared(tool('mcp__a-b', { properties, required: ['tree'], $defs: { node } }, 'Finds src/**/*'))
  expect(text).toBe(`declare const tools: {
  // Finds src/**/*
  "mcp__a-b"(args: { tree: { children?: Array<unknown> }; /** @default 1 */ "sort-by"?: "名" | 1; // Such as **/*.ts
 glob?: string | null; tags?: { [key: string]: number | true }; broken?: unknown }): Promise<unknown>
}
`)
  expect(transform(text, { transforms: ['typescript'] }).code.trim()).toBe('')
})

test('the text does not depend on the order of loading, and references cannot blow it up', () => {
  const link = (index) => ({ $ref: `#/$defs/${index + 1}` })
  const $defs = Array.from({ length: 40 }, (_, index) => ({
    properties: { a: link(index), b: link(index), c: link(index) },
  }))
  const [huge, small] = [tool('huge', { $ref: '#/$defs/0', $defs }), tool('small', {})]
  expect(declared(huge, small)).toBe(declared(small, huge))
  expect(declared(huge).length).toBeLessThan(30_000)

  const anyOf = Array.from({ length: 1000 }, (_, index) => ({ properties: { [index]: { $ref: '#/$defs/long' } } }))
  expect(declared(tool('wide', { anyOf, $defs: { long: { const: 'x'.repeat(20_000) } } })).length).toBeLessThan(300_000)
})
