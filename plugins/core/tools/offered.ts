import type { ToolCallInput, ToolDefinition } from '#sdk'

/** An agent's tools, by who may call them. */
export interface Offered {
  model: ToolDefinition[]
  programs: ToolDefinition[]
}

export function divide(tools: ToolDefinition[]): Offered {
  if (!tools.some(({ runsPrograms }) => runsPrograms)) return { model: tools, programs: [] }
  const model = tools.filter(({ runsPrograms, direct }) => runsPrograms || direct)
  return { model, programs: tools.filter((tool) => tool.inPrograms || !model.includes(tool)) }
}

export function findTool({ model, programs }: Offered, { name, parentCallId, byUser }: ToolCallInput): ToolDefinition {
  const [own, others] = parentCallId ? [programs, model] : [model, programs]
  const definition = (byUser ? [...model, ...programs] : own).find((each) => each.name === name)
  if (definition) return definition
  if (others.some((each) => each.name === name)) {
    const runner = model.find(({ runsPrograms }) => runsPrograms)?.name
    throw new Error(
      parentCallId
        ? `A program cannot call ${name}.`
        : `Call ${name} from a program: use ${runner} with \`await tools.${name}({…})\`.`,
    )
  }
  const names = own.flatMap((each) => (each.searchOnly ? [] : each.name))
  throw new Error(`There is no tool "${name}". The tools are: ${names.join(', ')}.`)
}
