import {
  type Json,
  type JsonObject,
  maskDeep,
  messageOf,
  type SecretMask,
  type ResultBlock,
  textOf,
  type ToolCallInput,
  type ToolDefinition,
  type ToolExecution,
  type ToolResult,
} from '#sdk'
import { findFaults } from '#sdk/shared/json-schema'

/** The last resort against a tool that does not bound its own output. */
const MAX_RESULT_CHARS = 100_000

/** For a program's call, by its frozen arguments: the text that its value was rendered as. */
const renderings = new WeakMap<JsonObject, string>()

export function asBlocks(content: string | ResultBlock[]): ResultBlock[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content
}

export function errorResult(error: unknown): ToolResult {
  const message = messageOf(error)
  return { isError: true, content: asBlocks(message), error: { message } }
}

export async function valueResult(
  { name, output }: ToolDefinition,
  exec: ToolExecution,
  value: unknown,
): Promise<ToolResult> {
  const faults = output?.schema && findFaults(output.schema, JSON.parse(JSON.stringify(value ?? null)))
  if (faults) throw new Error(`The tool ${name} ran, but its result does not fit its own schema: ${faults}`)
  const content =
    (await output?.render(exec.arguments, value)) ?? (typeof value === 'string' ? value : JSON.stringify(value ?? null))
  if (exec.parentCallId) renderings.set(exec.arguments, textOf(asBlocks(content)))
  return {
    isError: false,
    content: asBlocks(content),
    value: value as Json,
    meta: output?.meta?.(exec.arguments, value),
    uncut: output?.uncut?.(value),
  }
}

/** A program gets a tool's value where a schema describes it or nothing renders it, and otherwise its text. */
export function returnsOf({ output }: ToolDefinition): JsonObject {
  return output ? (output.schema ?? output.returns ?? { type: 'string' }) : {}
}

/** Content that a plugin replaced, say to hide a secret, must not reach a program through the value behind it. */
export function forProgram(definition: ToolDefinition, exec: ToolExecution, result: ToolResult): ToolResult {
  const { value, ...rest } = result
  const { output } = definition
  if (result.isError || value === undefined || renderings.get(exec.arguments) !== textOf(result.content)) return rest
  const whole = output?.whole?.(value)
  if (whole !== undefined) return { ...rest, value: whole }
  return output && !output.schema && !output.returns ? rest : result
}

export function withoutSecrets({ content, ...rest }: ToolResult, mask: SecretMask | undefined): ToolResult {
  const masked = content.map((block) =>
    block.type === 'text' ? { ...block, text: maskDeep(block.text, mask) } : block,
  )
  return { ...maskDeep(rest, mask), content: masked }
}

/** Makes a result fit to send again with every later request: bounded, well-formed and never empty. */
export function sendable(result: ToolResult): ToolResult {
  let room = MAX_RESULT_CHARS
  const content = result.content.flatMap((block): ResultBlock[] => {
    if (block.type !== 'text') return [block]
    const kept = block.text.slice(0, room)
    room -= kept.length
    const cut = block.text.length - kept.length
    const text = kept.toWellFormed().replaceAll('\0', '\uFFFD') + (cut > 0 ? `\n[${cut} more characters were cut]` : '')
    return text.trim() ? [{ type: 'text', text }] : []
  })
  return { ...result, content: content.length > 0 ? content : asBlocks('(no output)') }
}

/** A program may parse the content, so for its calls the notices stay beside it. */
export function withNotices(result: ToolResult, notices: string[], { parentCallId }: ToolCallInput): ToolResult {
  // A notice may name files, which a call that was denied must not reveal.
  if (notices.length === 0 || result.meta?.denied) return result
  const text = notices.map((notice) => `[${notice}]`).join('\n')
  return { ...result, notices, content: parentCallId ? result.content : [...result.content, ...asBlocks(text)] }
}
