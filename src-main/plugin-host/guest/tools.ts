import type { Context } from '@deepseek-ai/cordis'
import type { Agent, Disposer, JsonObject, Message, ToolDefinition, ToolExecution, ToolGuard, ToolResult } from '#sdk'
import { kernel, PRESET, register } from './kernel.ts'

/** The validator needs `URL`, which takes longer to set up than all the rest of an isolate. */
export async function findFaults(schema: JsonObject, value: unknown): Promise<string | undefined> {
  return (await import('#sdk/shared/json-schema')).findFaults(schema, value)
}

export function registerTool(ctx: Context, tool: ToolDefinition): Disposer {
  const { name, description, parameters, timeoutMs, output, onDemand, argumentAliases } = tool
  const has = {
    render: Boolean(output?.render),
    overlap: Boolean(tool.isConcurrencySafe),
    finalize: Boolean(tool.finalizeContent),
  }

  async function execute(exec: ToolExecution): Promise<unknown> {
    const deferContext = (message: Message): void => exec.agent.inject(message)
    const value = await tool.execute(exec.arguments, Object.assign(exec, { deferContext }))
    const faults = output?.schema && (await findFaults(output.schema, JSON.parse(JSON.stringify(value ?? null))))
    if (faults) throw new Error(`The tool ${name} ran, but its result does not fit its own schema: ${faults}`)
    return value
  }

  return register(
    ctx,
    'tool',
    { name, description, parameters, timeoutMs, onDemand, argumentAliases, returns: output?.schema, has },
    {
      execute,
      check: (args: JsonObject) => findFaults(parameters, args),
      render: (args: JsonObject, value: unknown) => output?.render(args, value),
      overlap: (args: JsonObject) => tool.isConcurrencySafe?.(args),
      finalize: (exec: ToolExecution, result: ToolResult) => tool.finalizeContent?.(exec, result),
    },
  )
}

function guard(ctx: Context, check: ToolGuard): Disposer {
  return register(ctx, 'guard', {}, { guard: check })
}

/** Outside a preset, the model still sees the other tools, and is refused if it calls one. */
function restrict(ctx: Context, { allow, deny }: Partial<Record<'allow' | 'deny', string[]>>): Disposer {
  if (Reflect.get(ctx, PRESET)) return register(ctx, 'restriction', { allow, deny }, {})
  return guard(ctx, ({ name }) =>
    allow?.includes(name) === false || deny?.includes(name) ? `A plugin has switched ${name} off.` : undefined,
  )
}

function schemas(_: Context, agent?: Agent): unknown {
  return kernel.ask('tools.list', agent?.id)
}

export const tools = { register: registerTool, guard, restrict, schemas }
