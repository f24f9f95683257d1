import { z } from 'zod'
import {
  type BridgeMethods,
  BridleError,
  createPluginMessage,
  maskDeep,
  maskFor,
  parseModelName,
  type ProjectionKey,
} from '#sdk'
import { type Access, checked, parse } from './access.ts'
import { Name, Words } from './shapes.ts'

const MAX_EVENT_CHARS = 256_000
const EVENTS_PER_PAGE = 200
/** What a plugin writes to a log stays there, so writing has a quota of its own. */
const QUOTA = { writes: 500, characters: 4_000_000, periodMs: 10_000 }

const Action = z.enum(['followup', 'steer', 'inject', 'cancel', 'pause', 'resume'])

export function sessionMethods(access: Access): BridgeMethods {
  const { agents, sessions, sessionOptions, sessionPersistence, sessionProjections } = access.ctx
  let used = { since: 0, writes: 0, characters: 0 }

  function spend(content: unknown): void {
    const { length } = JSON.stringify(content)
    if (length > MAX_EVENT_CHARS)
      throw new BridleError('TOO_LARGE', `A plugin's event or message may have ${MAX_EVENT_CHARS} characters.`)
    if (Date.now() - used.since > QUOTA.periodMs) used = { since: Date.now(), writes: 0, characters: 0 }
    if (++used.writes <= QUOTA.writes && (used.characters += length) <= QUOTA.characters) return
    const reason = 'It flooded a session with events or messages.'
    access.guest.stop(reason)
    throw new Error(reason)
  }

  function referenceTo(id: string): object | undefined {
    const agent = access.knows(id) ? agents.get(id) : undefined
    return agent ? access.handAgent(agent) : sessionPersistence.get(id) && access.agents.get(id)?.reference
  }

  function reading<Args extends unknown[]>(read: (...args: Args) => unknown): (...args: Args) => unknown {
    return (...args) => (access.need('Reading a session', 'sessions.read'), read(...args))
  }

  return {
    'sessions.list': reading(() => sessions.list()),
    'sessions.open': checked([Name], (id) => access.handSession(access.session(id))),
    'session.messages': checked(
      [Name],
      reading((id: string) => access.session(id).deriveMessages()),
    ),
    'session.state': checked(
      [Name, Name],
      reading((id: string, key: string) => sessionProjections.stateOf(access.session(id), key as ProjectionKey)),
    ),

    'session.events': checked([Name, z.int().min(0)], (id, after) => {
      const session = access.session(id)
      const events: object[] = []
      for (let index = after; index < session.events.length && events.length < EVENTS_PER_PAGE; index++) {
        const seen = access.view(session, session.events[index]!)
        if (seen) events.push(seen)
      }
      return { events, more: events.length === EVENTS_PER_PAGE }
    }),

    // Wrapped, so that whatever it calls its event, no other reader takes it for one of that type.
    'session.append': checked([Name, Name, z.json()], (id, type, data) => {
      const session = access.session(id)
      spend(data)
      const agent = agents.get(id)
      const masked = maskDeep(data, agent && maskFor(agent))
      return access.view(session, session.append('plugin/event', { plugin: access.id, type, data: masked }))
    }),

    'agents.get': checked([Name], referenceTo),
    'agents.list': () =>
      [...new Set([...access.agents.keys(), ...agents.list().map(({ id }) => id)])].flatMap(
        (id) => referenceTo(id) ?? [],
      ),
    'agent.status': checked([Name], (id) => agents.get(access.session(id).id)?.status ?? 'idle'),
    'agent.model': checked([Name], (id) => parseModelName(sessionOptions.of(access.session(id)).model ?? '') ?? {}),
    'session.parent': checked([Name], (id) => access.ctx.bail('session/owner', access.session(id).id)?.parentId),
    'agent.whenIdle': checked([Name], async (id) => (await access.agent(id)).whenIdle()),

    'agent.drive': checked([Name, Action, z.json()], async (id, action, content) => {
      access.need(`Calling ${action}`, 'agent.drive')
      const agent = await access.agent(id)
      spend(content)
      if (action === 'cancel') agent.cancel({ kind: 'blocked', reason: `The plugin ${access.id} stopped the turn.` })
      else if (action === 'pause' || action === 'resume') agent[action]()
      else agent[action](createPluginMessage(access.id, maskDeep(parse(Words, content), maskFor(agent))))
    }),
  }
}
