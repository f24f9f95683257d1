import { type Guest, type GuestOptions, messageOf, type PluginHostEvents, type PluginHostLine } from '#sdk'
import { Bridge } from '#sdk/shared/bridge'
import {
  createFloodGate,
  FLOODED,
  type GuestStart,
  hostLine,
  type HostVerb,
  parseHostLine,
} from '#sdk/shared/plugin-host'

interface Hosted extends Pick<Guest, 'stop'> {
  receive(text: string): void
}

/** One plugin host, and the guests in it. A confined one shares its process with its guest, so it is not believed either. */
export class HostProcess {
  readonly ended: Promise<void>
  alive = true
  private readonly guests = new Map<number, Hosted>()
  private readonly line: PluginHostLine
  private lastId = 0

  constructor(connect: (events: PluginHostEvents) => PluginHostLine) {
    const ended = Promise.withResolvers<void>()
    this.ended = ended.promise
    this.line = connect({
      receive: (line) => this.receive(line),
      ended: (reason) => {
        this.stopAll(reason)
        ended.resolve()
      },
    })
  }

  start({ scripts, methods, memoryMb, spinMs, node }: GuestOptions): Guest {
    const id = ++this.lastId
    const say = (verb: HostVerb, json: string): void => void (this.alive && this.line.send(hostLine(verb, id, json)))
    const bridge = new Bridge({ post: (text) => say('post', text), answer: (text) => say('answer', text) })
    const stopped = Promise.withResolvers<string>()
    const admits = createFloodGate()

    const stop = (reason: string): void => {
      if (!this.guests.delete(id)) return
      say('stop', 'null')
      stopped.resolve(reason)
      bridge.close(reason)
    }

    async function receive(text: string): Promise<void> {
      if (admits(text)) await bridge.receive(text)
      else stop(FLOODED)
    }

    bridge.serve(methods)
    this.guests.set(id, {
      stop,
      receive: (text) =>
        void receive(text).catch((error: unknown) => stop(`It sent a bad message: ${messageOf(error)}`)),
    })
    say('start', JSON.stringify({ scripts, memoryMb, spinMs, engine: node ? 'node' : 'quickjs' } satisfies GuestStart))
    return { call: bridge.call.bind(bridge), notify: bridge.notify.bind(bridge), stopped: stopped.promise, stop }
  }

  kill(reason = 'Bridle is stopping.'): Promise<void> {
    this.stopAll(reason)
    this.line.kill()
    return this.ended
  }

  private receive(line: string): void {
    try {
      const [verb, id, json] = parseHostLine(line)
      if (verb === 'stop') this.guests.get(id)?.stop(String(JSON.parse(json)).slice(0, 2000))
      else this.guests.get(id)?.receive(json)
    } catch (error) {
      void this.kill(messageOf(error))
    }
  }

  private stopAll(reason: string): void {
    this.alive = false
    for (const guest of this.guests.values()) guest.stop(reason)
  }
}
