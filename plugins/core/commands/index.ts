import { z } from 'zod'
import {
  type Agent,
  type CommandDefinition,
  type CommandOptions,
  type CommandResult,
  type Commands,
  type Context,
  type Disposer,
  messageOf,
  Registry,
} from '#sdk'
import { createNotifier, PlainService } from '#sdk/shared'

export const name = 'commands'
export const inject = ['rpc']

class CommandList extends PlainService implements Commands {
  readonly changes = createNotifier()
  readonly commands = new Registry<CommandDefinition>(this.changes.notify).listedAs(
    'command',
    (each) => `/${each.name}`,
  )
  readonly unloaded = new AbortController()

  register(command: CommandDefinition): Disposer {
    if (this.commands.rivalsOf(this.ctx).some(({ item }) => item.name === command.name)) {
      throw new Error(`There is already a command /${command.name}.`)
    }
    return this.commands.add(this.ctx, command)
  }

  run(
    agent: Agent,
    line: string,
    { signal = this.unloaded.signal, id }: CommandOptions = {},
  ): Promise<CommandResult> | undefined {
    const [, typed, rawInput = ''] = /^\/(\S+)\s*(.*)$/s.exec(line.trim()) ?? []
    const command = this.commands.items(agent.id).find((each) => each.name === typed)
    if (!command) return undefined

    const { session } = agent
    const release = session.hold()
    session.append('command/start', { name: command.name, input: rawInput, id })
    return Promise.resolve()
      .then(() => command.handler({ agent, rawInput, signal }))
      .catch((error: unknown): CommandResult => ({ kind: 'error', text: messageOf(error) }))
      .then((result) => session.append('command/end', { name: command.name, ...result }).data)
      .finally(release)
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
}
