import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import {
  type Agent,
  type Context,
  type ForeignPlugins,
  type Json,
  type JsonObject,
  type PluginCode,
  type PluginTrial,
  type Store,
  type ToolDefinition,
  type ToolResult,
} from '#sdk'
import { type Access, checked } from './access.ts'
import { connect } from './in-sandbox.ts'
import type { Limits } from './index.ts'
import { LoadedPlugin, whenAborted } from './loaded-plugin.ts'
import { invokerOf, Registration, standInTool } from './registrations.ts'
import { describeThrow } from './source-places.ts'
import { storageMethods } from './storage-methods.ts'

const NEEDS_CONSENT = [
  'fetch',
  'llm.open',
  'fs.resolve',
  'attachments.read',
  'attachments.save',
  'web.query',
  'subagents.run',
  'subagents.begin',
  'subagents.send',
  'subagents.interrupt',
  'agent.drive',
  'session.messages',
  'session.state',
  'sessions.list',
]

function memoryStore(): Store<Json> {
  const values = new Map<string, Json>()
  return {
    get: (key) => values.get(key),
    set: (key, value) => void values.set(key, value),
    delete: (key) => void values.delete(key),
    keys: () => [...values.keys()],
    entries: () => [...values],
  }
}

function refuse(): never {
  throw new Error('A trial has no permissions. This part can be tested once the plugin is installed.')
}

/** Its registrations are only noted, and its storage and events last as long as the trial. */
export async function tryOut(
  ctx: Context,
  limits: Limits,
  code: PluginCode,
  agent: Agent,
  calls: Parameters<ForeignPlugins['tryOut']>[2],
): Promise<PluginTrial> {
  const registrations: string[] = []
  const tools = new Map<string, ToolDefinition>()
  const events: object[] = []
  let timed: Access['timed']

  function methodsOf(access: Access): Record<string, (...args: never[]) => unknown> {
    timed = access.timed.bind(access)
    return {
      ...storageMethods(access, memoryStore()),
      ...Object.fromEntries(NEEDS_CONSENT.map((method) => [method, refuse])),
      register: checked([Registration], ({ key, kind, spec }) => {
        registrations.push([kind, spec.name ?? spec.event].filter((word) => typeof word === 'string').join(' '))
        if (kind === 'tool') tools.set(spec.name as string, standInTool(access, spec, invokerOf(access, key)))
      }),
      unregister() {},
      'services.offer'() {},
      'panels.refresh'() {},
      'agent.status': () => 'running',
      'session.events': checked([z.string(), z.int()], (_, after) => ({ events: events.slice(after), more: false })),
      'session.append': checked(
        [z.string(), z.string(), z.json()],
        (_, type, data) => events[events.push({ type, data, seq: events.length + 1, time: Date.now() }) - 1],
      ),
    }
  }

  const plugin = new LoadedPlugin(
    ctx,
    { id: `${code.name} (trial)`, code, grants: {} },
    limits,
    () => {},
    async (loaded, signal) => {
      const guest = await connect(ctx, loaded, {}, methodsOf)
      await whenAborted(signal)
      await guest.close()
    },
  )

  async function run(name: string, args: JsonObject): Promise<ToolResult> {
    try {
      const tool = tools.get(name)
      const faults = tool ? await tool.check?.(args) : 'The plugin registers no such tool.'
      if (!tool || faults) throw new Error(faults)
      const exec = {
        agent,
        name,
        callId: randomUUID(),
        arguments: args,
        effects: [],
        signal: new AbortController().signal,
        progress() {},
      }
      const value = (await timed(`the tool ${name}`, async () => tool.execute(args, exec))) as Json
      const content = (await tool.output?.render(args, value)) ?? [
        { type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value ?? null) },
      ]
      return { isError: false, content, value }
    } catch (error) {
      const message = plugin.locate(describeThrow(error))
      return { isError: true, content: [{ type: 'text', text: message }], error: { message } }
    }
  }

  try {
    await plugin.settled
    const results: ToolResult[] = []
    if (plugin.status.state === 'active') for (const call of calls) results.push(await run(call.tool, call.arguments))
    return { status: plugin.status, registrations, results, log: plugin.log }
  } finally {
    await plugin.unload()
  }
}
