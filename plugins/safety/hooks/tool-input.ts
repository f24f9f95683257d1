// A call as a hook expects to be told of it.
import type { Json, JsonObject, ToolExecution } from '#sdk'
import { pathsOf } from '#sdk/node'
import { literalPattern } from '#sdk/shared'
import { type Hook, namesOfTool } from './definitions.ts'

export function describeCall({ name, callId, arguments: args, agent }: ToolExecution): JsonObject {
  const { workspace } = agent
  const { file_path: path } = args
  const absolute: JsonObject =
    typeof path === 'string' ? { file_path: pathsOf(workspace).resolve(workspace.root, path) } : {}
  return { tool_name: namesOfTool(name)[0]!, tool_input: { ...args, ...absolute }, tool_use_id: callId }
}

/** In doubt it holds, and the hook decides. */
export async function meetsCondition(
  { condition }: Hook,
  { name, arguments: args, agent }: ToolExecution,
): Promise<boolean> {
  if (!condition) return true
  if (!namesOfTool(name).includes(condition.tool)) return false
  const parts = condition.pattern
    .replace(/[ :]\*$/, '*')
    .replace(/^\.?\//, '')
    .replaceAll(/\*\*\/?/g, '*')
    .split('*')
  const body = parts.map(literalPattern).join('.*')
  const text = (value: Json | undefined): string | undefined => (typeof value === 'string' ? value : undefined)
  const [command, path] = [text(args.command), text(args.file_path)]
  if (path !== undefined) return new RegExp(`(^|/)${body}$`, 's').test(path.replaceAll('\\', '/'))
  if (command === undefined) return true
  const { commands, opaque } = await agent.workspace.shell.parse(command)
  return opaque || commands.some((words) => new RegExp(`^${body}$`, 's').test(words.join(' ')))
}
