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
  Registry,
} from '#sdk'
import { createNotifier, PlainService } from '#sdk/shared'

export const name = 'commands'
export const inject = ['rpc']

const LINE = /^\/(\S+)\s*(.*)$/s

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
    z.strictObject({}),
    () => service.commands.items().map((command) => ({ name: command.name, description: command.description })),
    service.changes.subscribe,
  )
  ctx.rpc.state(
    'commands.running',
    z.object({ sessionId: z.string() }),
    ({ sessionId }) => [...service.running].some((run) => run.sessionId === sessionId),
    service.runs.subscribe,
  )
}
