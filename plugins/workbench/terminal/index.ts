import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { BridleError, type Context } from '#sdk'
import { createNotifier } from '#sdk/shared'
import { type Output, TerminalSession } from './session.ts'

export const name = 'terminal'
export const inject = ['workspaces', 'rpc']

export interface TerminalInfo {
  id: string
  cwd: string
  title: string
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'terminal.create'(input: { cwd: string }): TerminalInfo
    'terminal.write'(input: { id: string; text: string }): void
    'terminal.resize'(input: { id: string; columns: number; rows: number }): void
    /** The viewer has drawn this much more of the output. */
    'terminal.drawn'(input: { id: string; viewer: string; chars: number }): void
    'terminal.clear'(input: { id: string }): void
    'terminal.kill'(input: { id: string }): void
  }
  interface RpcFeeds {
    'terminal.list'(input: { cwd: string }): TerminalInfo[]
    'terminal.output'(input: { id: string; viewer: string }): Output
  }
}

const MAX_TERMINALS = 20

export function apply(ctx: Context): void {
  const { workspaces, rpc } = ctx
  const terminals = new Map<string, { info: TerminalInfo; session: TerminalSession }>()
  const changes = createNotifier()
  const listIn = (cwd: string): TerminalInfo[] =>
    [...terminals.values()].map(({ info }) => info).filter((info) => info.cwd === cwd)
  // A terminal can end at any moment, so what is sent to one that is gone is simply dropped.
  const find = (id: string): TerminalSession | undefined => terminals.get(id)?.session

  async function create({ cwd }: { cwd: string }): Promise<TerminalInfo> {
    if (terminals.size >= MAX_TERMINALS)
      throw new BridleError('TOO_MANY', `${MAX_TERMINALS} terminals are open. Close one first.`)
    const { address, root, subprocess } = await workspaces.open(cwd)
    const pty = await subprocess.openTerminal(root)
    const taken = listIn(address).map(({ title }) => title)
    let title = pty.name
    for (let count = 2; taken.includes(title); count++) title = `${pty.name} ${count}`

    const info = { id: randomUUID(), cwd: address, title }
    terminals.set(info.id, { info, session: new TerminalSession(pty) })
    void pty.exited.then(() => {
      terminals.delete(info.id)
      changes.notify()
    })
    changes.notify()
    return info
  }

  const id = z.string()
  const size = z.int().min(1).max(2000)
  rpc.method('terminal.create', z.object({ cwd: z.string() }), create)
  rpc.method('terminal.write', z.object({ id, text: z.string() }), (input) => find(input.id)?.pty.write(input.text))
  rpc.method('terminal.resize', z.object({ id, columns: size, rows: size }), (input) =>
    find(input.id)?.pty.resize(input.columns, input.rows),
  )
  rpc.method('terminal.drawn', z.object({ id, viewer: id, chars: z.int().min(0) }), (input) =>
    find(input.id)?.drawn(input.viewer, input.chars),
  )
  rpc.method('terminal.clear', z.object({ id }), (input) => find(input.id)?.clear())
  rpc.method('terminal.kill', z.object({ id }), (input) => find(input.id)?.pty.kill())
  rpc.state('terminal.list', z.object({ cwd: z.string() }), ({ cwd }) => listIn(cwd), changes.subscribe)
  rpc.feed(
    'terminal.output',
    z.object({ id, viewer: id }),
    (input, sink) => find(input.id)?.attach(input.viewer, (output) => sink.push(output)) ?? [],
  )
  ctx.effect(() => () => terminals.forEach(({ session }) => session.pty.kill()))
}
