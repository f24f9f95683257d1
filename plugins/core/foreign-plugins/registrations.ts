// For each thing that a guest registers, a stand-in in the kernel that calls back into it.
import { z } from 'zod'
import {
  type BridgeMethods,
  BridleError,
  codeOf,
  type Context,
  type Disposer,
  maskDeep,
  maskFor,
  messageOf,
  type PromptText,
  type ToolDefinition,
  withScope,
} from '#sdk'
import { isWithin, realLocationOf } from '#sdk/node'
import { type Access, checked, parse } from './access.ts'
import { GuestPreset } from './dsh-presets.ts'
import { grantedEffects } from './granted.ts'
import { listen } from './listeners.ts'
import { registerPanel } from './panel.ts'
import { Blocks, JsonRecord, Model, Name, Text } from './shapes.ts'
import { describeThrow } from './source-places.ts'
import { streamFrom } from './streams.ts'

const MAX_REGISTRATIONS = 1000
const MAX_SCHEMA_CHARS = 64_000
const TOOL_TIMEOUT_MS = 10 * 60_000

/** Calls a member of what the guest registered. */
export type Invoke = (member: string, ...args: unknown[]) => Promise<unknown>
export type Registrar = (access: Access, ctx: Context, spec: unknown, invoke: Invoke, scope?: string) => Disposer

const Description = z.string().max(10_000)
const Tool = z.object({
  name: Name,
  description: Description,
  parameters: JsonRecord.refine(
    ({ type }) => type === 'object',
    'parameters must be a JSON Schema of type "object"',
  ).refine(
    (schema) => JSON.stringify(schema).length <= MAX_SCHEMA_CHARS,
    `parameters may have ${MAX_SCHEMA_CHARS} characters`,
  ),
  onDemand: z.string().max(200).optional(),
  argumentAliases: z.record(Name, Name).optional(),
  timeoutMs: z
    .number()
    .positive()
    .max(2 ** 31 - 1)
    .default(TOOL_TIMEOUT_MS),
  returns: JsonRecord.refine(
    (schema) => JSON.stringify(schema).length <= MAX_SCHEMA_CHARS,
    `output.schema may have ${MAX_SCHEMA_CHARS} characters`,
  ).optional(),
  has: z.object({ render: z.boolean(), overlap: z.boolean(), finalize: z.boolean() }),
})
const Skill = z.object({ name: Name, description: Description, content: Text, folder: z.string().optional() })
export const Registration = z.object({
  key: z.int(),
  kind: z.string(),
  scope: z.string().optional(),
  preset: Name.optional(),
  spec: JsonRecord,
})

/** Its effects are what the plugin's grants allow, whatever the guest's own definition says. */
export function standInTool(access: Access, spec: unknown, invoke: Invoke): ToolDefinition {
  const { has, returns, ...schema } = parse(Tool, spec)
  const ask = async <Value>(answer: z.ZodType<Value>, member: string, ...args: unknown[]): Promise<Value> =>
    parse(answer, await access.timed(`the tool ${schema.name}`, () => invoke(member, ...args)))
  const tool: ToolDefinition = {
    ...schema,
    granted: true,
    replaces: access.grants['tools.replace']?.includes(schema.name),
    effects: (_, agent) => grantedEffects(access, agent),
    check: (args) => ask(z.string().optional(), 'check', args),
    execute: async (_, exec) =>
      parse(
        z.json().optional(),
        await invoke(
          'execute',
          access.invocations.asked(access.hand(exec, { progress: checked([Text], exec.progress) }), exec),
        ),
      ),
  }
  if (has.render) tool.output = { returns, render: (args, value) => ask(Blocks, 'render', args, value) }
  if (has.overlap) tool.isConcurrencySafe = async (args) => (await ask(z.unknown(), 'overlap', args)) === true
  if (has.finalize)
    tool.finalizeContent = (exec, result) => ask(Blocks.optional(), 'finalize', access.hand(exec), result)
  return tool
}

function addTool(
  access: Access,
  ctx: Context,
  tool: ToolDefinition,
  place: { scope?: string; preset?: string },
): Disposer {
  const own = { name: tool.name, ...place }
  const dispose = ctx.tools.register({ ...tool, optIn: place.preset !== undefined })
  access.tools.add(own)
  if (place.preset !== undefined) ctx.emit('presets/changed')
  return () => (access.tools.delete(own), dispose())
}

/** A part of the prompt that fails stops its plugin, and is left out. */
function promptText(access: Access, invoke: Invoke): PromptText {
  return (input) =>
    access
      .timed('a part of the prompt', () => invoke('text', access.hand(input)))
      .then((text) => maskDeep(parse(Text.nullish(), text) ?? undefined, maskFor(input.agent)))
      .catch((error: unknown) => void access.plugin.fail(`A part of its prompt failed: ${describeThrow(error)}`))
}

function promptPart(method: 'section' | 'context'): Registrar {
  return (access, ctx, spec, invoke) => {
    access.need('Adding to the prompt', 'prompt')
    const { name, order, text } = parse(
      z.object({ name: Name, order: z.number().default(100), text: Text.optional() }),
      spec,
    )
    // Under its own name, it cannot withdraw another plugin's context.
    return ctx.systemPrompt[method]({ name: `${access.id}/${name}`, order, text: text ?? promptText(access, invoke) })
  }
}

const REGISTRARS: Record<string, Registrar> = {
  listener: listen,
  panel: registerPanel,
  section: promptPart('section'),
  context: promptPart('context'),

  tool: (access, ctx, spec, invoke, scope) => addTool(access, ctx, standInTool(access, spec, invoke), { scope }),

  guard: (access, ctx, _, invoke) =>
    ctx.tools.guard(async (exec) => {
      if (!access.seesCall(exec)) return undefined
      const reason = await access.timed('a guard', () => invoke('guard', access.hand(exec)))
      return typeof reason === 'string' ? reason.slice(0, 2000) : undefined
    }),

  command: (access, ctx, spec, invoke) =>
    ctx.commands.register({
      ...parse(z.object({ name: Name, description: Description }), spec),
      handler: async (input) =>
        parse(
          z.object({ kind: z.enum(['success', 'error']), text: Text.default('') }),
          maskDeep(await invoke('handler', access.invocations.asked(access.hand(input))), maskFor(input.agent)),
        ),
    }),

  skill(access, ctx, spec) {
    const skills = ctx.get('skills')
    if (!skills) throw new BridleError('NO_SKILLS', 'No plugin provides skills.')
    const { folder, ...skill } = parse(Skill, spec)
    // Only its code, where it cannot put a link afterwards.
    const real = folder && realLocationOf(folder)
    if (!real || !isWithin(realLocationOf(access.plugin.setup.root), real)) return skills.register(skill)
    const dispose = skills.register({
      ...skill,
      content: `${skill.content}\n\nThe files that it names are in ${real}.`,
    })
    const stopLending = ctx.effect(() => ctx.permissions.lend(({ workspace }) => (workspace.origin ? [] : [real])))
    return () => (void stopLending(), dispose())
  },

  variable(access, ctx, spec, invoke) {
    access.need('Adding to the prompt', 'prompt')
    return ctx.systemPrompt.variable(parse(z.object({ name: Name }), spec).name, promptText(access, invoke))
  },

  adapter(access, ctx, spec, invoke) {
    access.need('Adding a provider', 'llm')
    const { ids } = parse(z.object({ ids: z.array(Name) }), spec)
    // As a test, it is asked after the built-in providers, so it cannot take the requests meant for one of them.
    return ctx.llm.registerAdapter((id) => ids.includes(id), {
      stream: (options) => streamFrom(options.signal, (emit, signal) => invoke('stream', { ...options, signal }, emit)),
      describe: async (provider, model) =>
        parse(Model.optional(), await access.timed('describing a model', () => invoke('describe', provider, model))),
    })
  },
}

export function invokerOf(access: Access, key: number): Invoke {
  return (member, ...args) =>
    access.invocations
      .during(args[0], (acting) => access.guest.call('invoke', key, member, acting, ...args))
      .catch((error: unknown) => {
        if (codeOf(error) !== 'GUEST_STOPPED') throw error
        throw new BridleError('GUEST_STOPPED', `The plugin ${access.id} was stopped. ${messageOf(error)}`)
      })
}

export function registrationMethods(access: Access): BridgeMethods {
  const { ctx } = access
  const registered = new Map<number, { scope?: string; dispose: Disposer }>()

  const presets = new Map<string, GuestPreset>()

  function add({ key, kind, scope, preset, spec }: z.infer<typeof Registration>): Disposer {
    const invoke = invokerOf(access, key)
    const owner = scope === undefined ? ctx : withScope(ctx, access.session(scope).id)
    if (kind === 'preset') {
      const added = new GuestPreset(access, spec)
      presets.set(added.id, added)
      return () => (presets.delete(added.id), added.dispose())
    }
    if (preset === undefined && Object.hasOwn(REGISTRARS, kind))
      return REGISTRARS[kind]!(access, owner, spec, invoke, scope)
    const within = presets.get(preset ?? '')
    if (!within) throw new Error(`It cannot register ${kind} ${key}.`)
    if (kind === 'restriction') return within.restrict(spec)
    if (kind === 'tool') return addTool(access, owner, standInTool(access, spec, invoke), { scope, preset })
    throw new Error(`A preset can have tools of its own, but no ${kind}.`)
  }

  function unregister(key: number): void {
    registered.get(key)?.dispose()
    registered.delete(key)
  }

  ctx.on('session/deleting', (id) => {
    for (const [key, { scope }] of registered) if (scope === id) unregister(key)
  })

  return {
    register: checked([Registration], (registration) => {
      const { key, kind, scope } = registration
      if (!access.open) throw new Error('The plugin is unloading.')
      if (registered.has(key)) throw new Error(`It cannot register ${kind} ${key}.`)
      if (registered.size >= MAX_REGISTRATIONS) throw new Error(`A plugin may make ${MAX_REGISTRATIONS} registrations.`)
      registered.set(key, { scope, dispose: add(registration) })
    }),
    unregister: checked([z.int()], unregister),
    'tools.list': checked([Name.nullable()], (id) => {
      const agent = id === null ? undefined : ctx.agents.get(access.session(id).id)
      return ctx.tools
        .catalog()
        .filter(({ name }) => access.grants['tools.intercept'] || access.hasTool(name))
        .filter(({ name, optIn }) => (agent ? ctx.tools.has(agent, name) : !optIn))
        .map(({ name, description }) => ({ name, description }))
    }),
    'panels.refresh': checked([Name], (name) => ctx.get('panels')?.refresh(name)),
  }
}
