import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { BridleError, type Context, type Disposer, type RpcChannel } from '#sdk'
import { reachResident } from '#sdk/node/resident'
import { channelOf } from '#sdk/node/sockets'
import { createRpcClient, type RpcClient } from '#sdk/shared/rpc-client'
import { boot, type BootOptions, type Kernel } from './boot.ts'
import { prepareHome } from './places.ts'

const ATTEMPTS = 40
const PAUSE_MS = 250

/** A kernel for a front end to talk to: one of its own, or the home's resident one. */
export interface Backend {
  /** Absent if the kernel is in another process. */
  ctx?: Context
  /** Serves one client until the disposer runs. */
  accept(channel: RpcChannel): Disposer
  /** Resolves if the other process goes away, or the kernel asks for a restart. Stop it then, and find another. */
  lost: Promise<unknown>
  stop(): Promise<void>
}

/** The resident kernel if there is one, or else a kernel of this process. With the profile `app`, that becomes resident. */
export async function findOrBoot(options: BootOptions): Promise<Backend> {
  const home = prepareHome(options.env)
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const attached = await attach(home)
    if (attached) return attached
    const { promise: lost, resolve: onRestart } = Promise.withResolvers<void>()
    const { ctx, stop } = await boot({ ...options, onRestart })
    if (ctx.get('resident')?.held !== false) return ownBackend({ ctx, stop }, lost)
    // Another process is just starting or stopping.
    await stop()
    await sleep(PAUSE_MS)
  }
  throw new BridleError('RESIDENT', `Another Bridle is running on ${home} and does not answer. End it, and try again.`)
}

function ownBackend({ ctx, stop }: Kernel, lost: Backend['lost']): Backend {
  // A stray error of one plugin is no reason to end every running turn.
  const survive = (error: Error): void => ctx.logger.error(error)
  process.on('uncaughtException', survive)
  return {
    ctx,
    lost,
    accept: (channel) => ctx.rpc.accept(channel),
    stop: () => stop().finally(() => process.off('uncaughtException', survive)),
  }
}

async function attach(home: string): Promise<Backend | undefined> {
  const lifeline = await reachResident(home)
  return (
    lifeline && {
      lost: once(lifeline, 'close').catch(() => {}),
      stop: async () => lifeline.terminate(),
      accept(channel) {
        // Why it does not answer is said by the search that follows the loss.
        const answered = reachResident(home).catch(() => undefined)
        const reached = answered.then((socket) => {
          if (!socket) return void lifeline.terminate()
          const kernel = channelOf(socket)
          kernel.listen((message) => channel.post(message))
          socket.on('close', () => wanted && lifeline.terminate())
          return { socket, kernel }
        })
        let wanted = true
        channel.listen((message) => void reached.then((line) => line?.kernel.post(message)))
        return () => {
          wanted = false
          void reached.then((line) => line?.socket.close())
        }
      },
    }
  )
}

/** A client in this process. Its messages are copied as JSON, so that it is treated like any other. */
export function connectTo(
  backend: Pick<Backend, 'accept'>,
  client: RpcClient = createRpcClient(),
): RpcClient & { close: Disposer } {
  const ends: Record<'kernel' | 'client', (message: unknown) => void> = { kernel() {}, client() {} }
  const towards = (end: keyof typeof ends) => (message: unknown) => {
    const text = JSON.stringify(message)
    setImmediate(() => ends[end](JSON.parse(text)))
  }
  const close = backend.accept({ post: towards('client'), listen: (receive) => (ends.kernel = receive) })
  client.attach({ post: towards('kernel'), listen: (receive) => (ends.client = receive) })
  return { ...client, close }
}
