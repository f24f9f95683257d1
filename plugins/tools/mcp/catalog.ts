// What a server offers. Each item is checked by itself, so that a bad one costs no other.
import type { Client } from '@modelcontextprotocol/client'
import { z } from 'zod'
import { isObject, type JsonObject, messageOf } from '#sdk'

const LIMITS = { items: 2000, pages: 100, schemaChars: 50_000, schemaDepth: 40, descriptionChars: 4000 }

const Prose = z
  .string()
  .transform((text) => text.slice(0, LIMITS.descriptionChars).toWellFormed())
  .optional()
  .catch(undefined)
const Named = z.object({ name: z.string().min(1).max(200), title: Prose, description: Prose })
const Ui = z.object({ resourceUri: z.string().optional(), visibility: z.array(z.string()).optional() })

const Tool = Named.extend({
  inputSchema: z.unknown().optional(),
  execution: z.object({ taskSupport: z.string().optional() }).optional().catch(undefined),
  _meta: z.object({ ui: Ui.optional(), 'ui/resourceUri': z.string().optional() }).optional().catch(undefined),
}).transform(({ inputSchema, execution, _meta, ...named }) => {
  if (execution?.taskSupport === 'required') throw new Error('It runs only as a task, which Bridle does not support.')
  return {
    ...named,
    parameters: portable(inputSchema ?? {}),
    /** The address of its App. */
    page: _meta?.ui?.resourceUri ?? _meta?.['ui/resourceUri'],
    callers: _meta?.ui?.visibility ?? ['model', 'app'],
  }
})
const Prompt = Named.extend({
  arguments: z.array(z.object({ name: z.string(), required: z.boolean().optional() })).default([]),
})
const Resource = Named.extend({ uri: z.string() })
const Template = Named.extend({ uriTemplate: z.string() }).transform((each) => ({ ...each, uri: each.uriTemplate }))

export type ServerTool = z.infer<typeof Tool>
export type ServerPrompt = z.infer<typeof Prompt>

export interface Catalog {
  /** What it says of how to use it. */
  instructions?: string
  tools: ServerTool[]
  prompts: ServerPrompt[]
  resources: z.infer<typeof Resource>[]
}

export const NOTHING: Catalog = { tools: [], prompts: [], resources: [] }

function leadsSomewhere(root: unknown, reference: string): boolean {
  const steps = decodeURIComponent(reference).split('/')
  const step = (at: unknown, key: string): unknown => Object(at)[key.replaceAll('~1', '/').replaceAll('~0', '~')]
  return steps.shift() === '#' && steps.reduce(step, root) !== undefined
}

function mend(root: unknown, node: unknown, depth: number): void {
  if (typeof node !== 'object' || node === null) return
  if (depth > LIMITS.schemaDepth) throw new Error(`Its schema is more than ${LIMITS.schemaDepth} levels deep.`)
  if (isObject(node)) {
    if (typeof node.$ref === 'string' && !leadsSomewhere(root, node.$ref))
      throw new Error(`Its schema refers to ${node.$ref}, which is not in it.`)
    if (node.type === 'array') node.items ??= {}
    if (typeof node.type === 'string' && typeof node.required === 'boolean') delete node.required
  }
  for (const child of Object.values(node)) mend(root, child, depth + 1)
}

/** A provider refuses a whole request over one schema that it dislikes, so the usual causes are mended or left out. */
function portable(schema: unknown): JsonObject {
  if (!isObject(schema) || (schema.type ?? 'object') !== 'object') throw new Error('Its input is not an object.')
  if (JSON.stringify(schema).length > LIMITS.schemaChars)
    throw new Error(`Its schema has more than ${LIMITS.schemaChars} characters.`)
  const { $schema: _dialect, anyOf, oneOf, allOf, ...rest } = schema
  const shapes = [anyOf, oneOf, allOf, rest].flat().filter(isObject)
  const properties = Object.assign({}, ...shapes.map((shape) => shape.properties).filter(isObject)) as JsonObject
  // A schema that lists no properties takes any, which the empty list must not hide.
  const open = shapes.every((shape) => !isObject(shape.properties)) && { additionalProperties: true }
  const flat = { ...open, ...rest, type: 'object', properties }
  mend(flat, flat, 0)
  return flat
}

const Page = z.looseObject({ nextCursor: z.string().nullish() })

export async function readCatalog(client: Client, log: (line: string) => void): Promise<Catalog> {
  async function list<Item>(method: string, key: string, schema: z.ZodType<Item>): Promise<Item[]> {
    const listed: unknown[] = []
    let cursor: string | null | undefined
    for (let pages = 0; pages === 0 || (cursor && pages < LIMITS.pages && listed.length < LIMITS.items); pages++) {
      const page = await client.request({ method, params: cursor ? { cursor } : {} }, Page)
      listed.push(...[page[key] ?? []].flat().slice(0, LIMITS.items + 1))
      cursor = page.nextCursor
    }
    if (cursor || listed.length > LIMITS.items) log(`It has more ${key} than Bridle reads. The rest are left out.`)
    return listed.slice(0, LIMITS.items).flatMap((item) => {
      try {
        return [schema.parse(item)]
      } catch (error) {
        const why = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)
        log(`Left out of its ${key}: ${Object(item).name}. ${why}`)
        return []
      }
    })
  }

  const orNone = (error: unknown): never[] => {
    log(`A list could not be read: ${messageOf(error)}`)
    return []
  }
  const has = client.getServerCapabilities() ?? {}
  const [tools, prompts, resources, templates] = await Promise.all([
    has.tools ? list('tools/list', 'tools', Tool) : [],
    has.prompts ? list('prompts/list', 'prompts', Prompt).catch(orNone) : [],
    has.resources ? list('resources/list', 'resources', Resource).catch(orNone) : [],
    has.resources ? list('resources/templates/list', 'resourceTemplates', Template).catch(orNone) : [],
  ])
  const distinct = <Item extends { name: string }>(items: Item[]): Item[] => [
    ...new Map(items.map((item) => [item.name, item])).values(),
  ]
  return {
    instructions: Prose.parse(client.getInstructions()),
    tools: distinct(tools),
    prompts: distinct(prompts),
    resources: [...resources, ...templates].filter(({ uri }) => !uri.startsWith('ui://')),
  }
}
