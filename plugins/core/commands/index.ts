import { closest, distance } from 'fastest-levenshtein'
import { z } from 'zod'
import {
  type Agent,
  type CommandDefinition,
  type CommandOptions,
  type CommandResult,
  type Commands,
  type ContentBlock,
  type Context,
  type Disposer,
  messageOf,
  type PromptCommand,
  Registry,
  UsageError,
  type Workspace,
} from '#sdk'
import { createNotifier, isName, PlainService } from '#sdk/shared'

export const name = 'commands'
export const inject = ['rpc', 'workspaces']

const LINE = /^\/(\S+)\s*(.*)$/s
/** A path has a second slash, and a comment or a pattern has signs that no name has. */
const isCommandName = (typed: string): boolean => isName(typed, '_.:-', 128)

async function promptsIn(
  ctx: Context,
  query: { workspace: Workspace; agent?: Agent; isThorough: boolean },
): Promise<PromptCommand[]> {
  const prompts: PromptCommand[] = []
  await ctx.parallel('commands/prompts', query, (command) => void prompts.push(command))
  return prompts
}

/** Chinese follows a path without a space. */
async function startsWithPath({ fs, root }: Workspace, typed: string): Promise<boolean> {
  const names = new Set([typed, /^[\w.-]*\w/.exec(typed)?.[0] ?? typed])
  const found = [...names].map(async (each) => fs.stat(await fs.resolve(`/${each}`, { cwd: root })))
  return (await Promise.all(found.map((stat) => stat.catch(() => undefined)))).some(Boolean)
}

function nameOf(block: ContentBlock): string | [] {
  return (block.type === 'image' ? block.attachment.name : block.type === 'text' && block.fileName) || []
}

class CommandList extends PlainService implements Commands {
  readonly changes = createNotifier()
  readonly commands = new Registry<CommandDefinition>(this.changes.notify).listedAs(
    'command',
    (each) => `/${each.name}`,
  )
  readonly running = new Set<{ sessionId: string }>()
  readonly runs = createNotifier()
  readonly unloaded = new AbortController()

  register(command: CommandDefinition): Disposer {
    if (this.commands.rivalsOf(this.ctx).some(({ item }) => item.name === command.name)) {
      throw new Error(`There is already a command /${command.name}.`)
    }
    return this.commands.add(this.ctx, command)
  }

  names(): string[] {
    return this.commands.items().map((command) => command.name)
  }

  async refuseUnknown(agent: Agent, line: string): Promise<void> {
    const typed = LINE.exec(line.trim())?.[1]
    if (!typed || !isCommandName(typed) || this.find(agent, line)) return
    const { workspace } = agent
    let known: string[] = []
    for (const isThorough of [false, true]) {
      known = (await promptsIn(this.ctx, { workspace, agent, isThorough })).map((command) => command.name)
      if (known.some((each) => each === typed || each.endsWith(`:${typed}`))) return
    }
    if (await startsWithPath(workspace, typed)) return
    const near = closest(typed, ['', ...known, ...this.names()])
    if (near && distance(typed, near) <= Math.min(2, typed.length / 3))
      throw new UsageError(`There is no command or skill /${typed}. Did you mean /${near}?`)
    throw new UsageError(`There is no command or skill /${typed}. To send it as text, put it in quotes.`)
  }

  find(agent: Agent, line: string): CommandDefinition | undefined {
    const typed = LINE.exec(line.trim())?.[1]
    return this.commands.items(agent.id).find((each) => each.name === typed)
  }

  run(
    agent: Agent,
    line: string,
    { signal = this.unloaded.signal, id, attached = [] }: CommandOptions = {},
  ): Promise<CommandResult> | undefined {
    const command = this.find(agent, line)
    if (!command) return undefined

    const rawInput = LINE.exec(line.trim())?.[2] ?? ''
    const { session } = agent
    const release = session.hold()
    const names = attached.flatMap(nameOf)
    session.append('command/start', {
      name: command.name,
      input: rawInput,
      id,
      ...(names.length > 0 && { attached: names }),
    })
    const run = { sessionId: agent.id }
    this.running.add(run)
    this.runs.notify()
    return Promise.resolve()
      .then(() => command.handler({ agent, rawInput, attached, signal }))
      .catch((error: unknown): CommandResult => ({ kind: 'error', text: messageOf(error) }))
      .then((result) => session.append('command/end', { name: command.name, ...result }).data)
      .finally(() => {
        release()
        this.running.delete(run)
        this.runs.notify()
      })
  }
}

export function apply(ctx: Context): void {
  const service = new CommandList(ctx, 'commands')
  ctx.effect(() => () => service.unloaded.abort())
  ctx.rpc.state(
    'commands.list',
    z.strictObject({ cwd: z.string().optional() }),
    ({ cwd }) => {
      const own = service.commands.items().map((command) => ({ name: command.name, description: command.description }))
      if (cwd === undefined) return own
      return promptsIn(ctx, { workspace: ctx.workspaces.of(cwd), isThorough: false }).then((prompts) => [
        ...own,
        ...prompts.filter((prompt) => !own.some((command) => command.name === prompt.name)),
      ])
    },
    service.changes.subscribe,
    'setup/changed',
  )
  ctx.rpc.state(
    'commands.running',
    z.object({ sessionId: z.string() }),
    ({ sessionId }) => [...service.running].some((run) => run.sessionId === sessionId),
    service.runs.subscribe,
  )
}
