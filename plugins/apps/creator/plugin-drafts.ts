// What each of Creator's tools does.
import { readFileSync } from 'node:fs'
import { type Context, type JsonObject, type StagedPlugin, textOf, type ToolExecution, UsageError } from '#sdk'
import { join } from '#sdk/node/paths'
import { cut, describePlugin, describeSystem, listed, registrationsOf, stateOf, tailOf } from './descriptions.ts'
import { checkedPath, pathsIn } from './draft-files.ts'
import { type Changes, Draft } from './draft.ts'
import { lookUp } from './reference.ts'
import type { Report, TrialReport } from './report.ts'

const MAX_READ_CHARS = 90_000

export interface Outcome {
  text: string
  report?: Report
}

type Named = { plugin: string }
type Caller = Pick<ToolExecution, 'agent' | 'signal'>

export class PluginDrafts {
  constructor(private readonly ctx: Context) {}

  inspect({ plugin, part }: Partial<Named> & { part?: 'plugins' | 'services' | 'events' }): Outcome {
    return { text: (plugin ? describePlugin(this.ctx, plugin) : describeSystem(this.ctx, part)).join('\n') }
  }

  docs({ topics = [] }: { topics?: string[] }): Outcome {
    return { text: lookUp(this.ctx.host.resources, topics) }
  }

  read({ plugin, path }: Named & { path: string }): Outcome {
    const { source } = new Draft(this.ctx, plugin)
    if (!source) throw new UsageError(`There is no installed plugin or draft "${plugin}".`)
    const [paths, wanted] = [pathsIn(source), checkedPath(path)]
    if (!paths.includes(wanted)) throw new UsageError(`${plugin} has no ${path}. Its files: ${cut(listed(paths))}`)
    return { text: cut(new TextDecoder().decode(readFileSync(join(source, wanted))), MAX_READ_CHARS) }
  }

  write({ plugin, ...changes }: Named & Changes): Outcome {
    const draft = new Draft(this.ctx, plugin)
    const from = !draft.pending && draft.inUse ? ` It started from version ${draft.inUse.number}.` : ''
    return { text: `The draft of ${plugin} has: ${listed(draft.write(changes))}.${from}` }
  }

  async try(
    { plugin, calls = [] }: Named & { calls?: { tool: string; arguments?: JsonObject }[] },
    { agent, signal }: Caller,
  ): Promise<Outcome> {
    const staged = await new Draft(this.ctx, plugin).stage(signal)
    await staged.discard()
    const made = calls.map((call) => ({ arguments: {}, ...call }))
    const { status, registrations, results, log } = await this.ctx.foreignPlugins.tryOut(staged.code, agent, made)
    const report: TrialReport = {
      kind: 'trial',
      ...status,
      registrations,
      calls: results.map(({ content, isError }, index) => ({
        tool: made[index]!.tool,
        input: cut(JSON.stringify(made[index]!.arguments), 500),
        output: cut(textOf(content)),
        isError,
      })),
      log: tailOf(log),
    }
    const lines = [
      `State: ${stateOf(status)}`,
      status.state !== 'active' && staged.code.permissions.node && 'A plugin that needs Node runs only once installed.',
      `It would register: ${listed(registrations)}`,
      ...report.calls.map(
        ({ tool, input, output, isError }) => `${tool} ${input} ${isError ? 'failed' : 'gave'}: ${output}`,
      ),
      report.log && `Log:\n${report.log}`,
    ]
    return { text: lines.filter(Boolean).join('\n'), report }
  }

  async install({ plugin }: Named, caller: Caller): Promise<Outcome> {
    const draft = new Draft(this.ctx, plugin)
    const staged = await draft.stage(caller.signal)
    if (canAsk(this.ctx)) return propose(this.ctx, staged, caller)
    await staged.discard()
    const command = `bridle plugin add ${/^[\w/.-]+$/.test(draft.folder) ? draft.folder : `"${draft.folder}"`}`
    return {
      text: `Nobody can be asked here, so ${plugin} is not installed. Do not install it yourself. Tell the user that the draft is kept, and that they can install it with: ${command}`,
      report: { kind: 'unasked', command },
    }
  }

  async rollback({ plugin, version }: Named & { version?: number }, caller: Caller): Promise<Outcome> {
    const { installed, inUse } = new Draft(this.ctx, plugin)
    if (!installed || !inUse) throw new UsageError(`No plugin "${plugin}" is installed.`)
    const others = installed.versions.filter(({ current }) => !current).map(({ number }) => number)
    const wanted = version ?? others.findLast((number) => number < inUse.number)
    if (wanted === undefined || !others.includes(wanted))
      throw new UsageError(
        `${plugin} is at version ${inUse.number}. Its other versions: ${listed(others.map(String))}.`,
      )
    if (!canAsk(this.ctx))
      return {
        text: `Nobody can be asked here, so nothing changed. Tell the user to open ${plugin} under Plugins in the app, and to press "Use this version" at version ${wanted}.`,
        report: { kind: 'unasked' },
      }
    const staged = await this.ctx.installedPlugins.stageKept(plugin, wanted)
    if (staged.code.replaces.length > 0)
      throw new UsageError(
        `Version ${wanted} of ${plugin} has to be trusted. Only the user can do that, under Plugins.`,
      )
    return propose(this.ctx, staged, caller)
  }
}

/** A refusal and an empty room both come back as no, and the model has to tell them apart. */
function canAsk({ host, inspector }: Context): boolean {
  const heard = inspector.snapshot().events.some(({ name }) => name === 'installed-plugins/consent')
  return heard && host.flags.unattended !== true
}

async function propose(ctx: Context, staged: StagedPlugin, caller: Caller): Promise<Outcome> {
  const loaded = await ctx.installedPlugins.propose(staged, caller).finally(() => staged.discard())
  if (!loaded) {
    caller.signal.throwIfAborted()
    return {
      text: 'The user refused, and nothing changed. Do not ask again unless they want you to.',
      report: { kind: 'refused' },
    }
  }
  const { id, status, versions, revoked } = loaded
  const version = versions.find(({ current }) => current)!.number
  const registrations = registrationsOf(ctx, id)
  const lines = [
    `Version ${version} of ${id} is installed. State: ${stateOf(status)}`,
    status.state === 'active'
      ? `It registered: ${listed(registrations)}`
      : 'It is not running. Mend it and install it again, or roll it back.',
    revoked.length > 0 && `The user has revoked: ${listed(revoked)}`,
  ]
  return { text: lines.filter(Boolean).join('\n'), report: { kind: 'loaded', ...status, version, registrations } }
}
