// dsh's `subagents`, for a task that is given once and answered once.
import type { Agent, ContentBlock, JsonObject } from '#sdk'
import { textOf } from '#sdk/messages'
import { orUndefined } from '#sdk/shared/or-undefined'
import { kernel } from './kernel.ts'
import { findFaults } from './tools.ts'

interface Request {
  label?: string
  prompt: ContentBlock[]
  parent: Agent
  signal?: AbortSignal
  agentOptions?: { provider?: string; model?: string }
  outputSchema?: JsonObject
  toolFilter?: { allow?: string[]; deny?: string[] }
  persona?: string
}

const PROVIDERS = ['spawn', 'fork']

async function run(name: string, request: Request, signal: AbortSignal): Promise<object> {
  const { label, prompt, parent, agentOptions: { provider, model } = {}, outputSchema, toolFilter, persona } = request
  const format =
    outputSchema && `Your last message must be only JSON that fits this schema: ${JSON.stringify(outputSchema)}`
  const { isError, text } = (await kernel.call('subagents.run', parent.id, {
    ...toolFilter,
    description: label?.slice(0, 80) || name,
    prompt: [persona, textOf(prompt), format].filter(Boolean).join('\n\n'),
    model: provider && model ? `${provider}/${model}` : undefined,
    fork: name === 'fork',
    signal,
  })) as { isError: boolean; text: string }
  if (isError) return { output: [], diagnostic: text, stopReason: signal.aborted ? 'aborted' : 'error' }

  const output = [{ type: 'text', text }]
  if (!outputSchema) return { output, stopReason: 'completed' }
  const structured = orUndefined((): unknown => JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)))
  const diagnostic = structured === undefined ? 'Its answer is not JSON.' : await findFaults(outputSchema, structured)
  return diagnostic ? { output, diagnostic, stopReason: 'error' } : { output, structured, stopReason: 'completed' }
}

export const subagents = {
  list: () => PROVIDERS,
  getProvider: (name: string) =>
    PROVIDERS.includes(name)
      ? {
          name,
          inheritsParentContext: name === 'fork',
          capabilities: { outputSchema: true, toolFilter: true, persona: true, depthLimit: true },
        }
      : undefined,
  async start(name: string, request: Request): Promise<object> {
    if (!PROVIDERS.includes(name))
      throw new Error(`There is no provider of subagents "${name}". Bridle has spawn and fork.`)
    request.signal?.throwIfAborted()
    const ending = new AbortController()
    request.signal?.addEventListener('abort', () => ending.abort())
    const result = run(name, request, ending.signal)
    return { id: crypto.randomUUID(), result, dispose: async () => ending.abort() }
  },
}
