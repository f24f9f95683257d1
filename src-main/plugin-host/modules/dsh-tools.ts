import type { JsonObject } from '#sdk'

type Nodes = Record<string, SchemaNode>

/** JSON Schema, except that each property says itself whether it is required, and that `json` stands for any type. */
interface SchemaNode {
  type?: string
  required?: boolean
  items?: SchemaNode
  properties?: Nodes
  oneOf?: SchemaNode[]
}

function toJsonSchema({ type, required: _, items, properties, oneOf, ...rest }: SchemaNode): JsonObject {
  const required = Object.keys(properties ?? {}).filter((name) => properties![name]!.required)
  return {
    type: type === 'json' ? undefined : type,
    ...rest,
    items: items && toJsonSchema(items),
    oneOf: oneOf?.map(toJsonSchema),
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([name, node]) => [name, toJsonSchema(node)])),
    required: required.length > 0 ? required : undefined,
  }
}

/** The pipeline checks arguments and results against the schemas that this compiles. */
export function defineTool({
  parameters = {},
  output,
  ...tool
}: {
  parameters?: Nodes
  output?: { schema?: SchemaNode }
}): object {
  return {
    ...tool,
    parameters: toJsonSchema({ type: 'object', properties: parameters }),
    output: output && { ...output, schema: output.schema && toJsonSchema(output.schema) },
  }
}

export const RUN_CODE_NAME = 'run_code'

export function assertObjectJsonSchema(schema: SchemaNode | undefined): void {
  if (schema?.type !== 'object') throw new Error('The schema must be of type "object".')
}
