// A service that one guest provides and another uses. Each stays in its own sandbox, and only data passes between them.
import { z } from 'zod'
import { type BridgeMethods, BridleError } from '#sdk'
import { type Access, checked, notGranted, parse } from './access.ts'
import { mayProvideFor } from './granted.ts'
import { Claim } from './invocations.ts'
import { Name } from './shapes.ts'

/** No function, and nothing that the other end would take for an agent or a session. */
const Data: z.ZodType = z.lazy(() =>
  z.union(
    [
      z.string(),
      z.number(),
      z.boolean(),
      z.null(),
      z.instanceof(Uint8Array),
      z.instanceof(AbortSignal),
      z.array(Data),
      z.record(z.string().regex(/^[^\0]*$/), Data),
    ],
    'Only JSON, bytes and abort signals can pass between plugins',
  ),
)

function providersOf(access: Access, service: string): Access[] {
  return mayProvideFor(access).flatMap(({ offer }) => (offer?.services.has(service) ? offer.access : []))
}

/** With two providers it has none, since nothing says which one is meant. */
function providerOf(access: Access, service: string): Access | undefined {
  const providers = providersOf(access, service)
  return providers.length === 1 ? providers[0] : undefined
}

/** Tells the guest which services it has, now and at each change. Resolves once their providers have started. */
export async function connectServices(access: Access): Promise<void> {
  const { ctx, grants, plugin } = access
  const wanted = grants.services ?? []
  if (wanted.length === 0) return
  await Promise.all(mayProvideFor(access).map(({ settled }) => settled))

  const told = new Map<string, Access[]>()
  function tell(): void {
    for (const service of access.open ? wanted : []) {
      const [now, before = []] = [providersOf(access, service), told.get(service)]
      if (now.length === before.length && now.every((each, index) => each === before[index])) continue
      told.set(service, now)
      const methods = providerOf(access, service)?.plugin.offer?.services.get(service)
      access.guest.call('setService', service, methods ?? null).catch(() => {})
      const rivals = now.map(({ id }) => id).join(', ')
      if (now.length > 1) plugin.write('warn', `These plugins all provide ${service}: ${rivals}. Keep one of them on.`)
    }
  }
  if (access.open) ctx.on('foreign-plugin/changed', tell)
  tell()
}

export function sharedServiceMethods(access: Access): BridgeMethods {
  const { ctx, grants, invocations, plugin } = access
  const services = new Map<string, string[]>()
  plugin.offer = { access, services }
  ctx.effect(() => () => {
    services.clear()
    plugin.changed()
  })

  return {
    'services.offer': checked([Name, z.array(Name).max(500).nullable()], (service, methods) => {
      if (!access.open || !plugin.spec.code.provides?.includes(service)) return
      if (methods) services.set(service, methods)
      else services.delete(service)
      plugin.changed()
    }),

    'services.call': checked([Claim, Name, Name, z.array(Data)], async (claim, service, method, args) => {
      if (!grants.services?.includes(service)) throw notGranted(`The service ${service}`, 'services')
      const provider = providerOf(access, service)
      if (!provider?.plugin.offer?.services.get(service)?.includes(method))
        throw new BridleError('NO_SERVICE', `No running plugin has the method ${method} of ${service}.`)
      // The provider works for the session that its user works for, under that session's rules.
      const { sessionId, asked, exec } = invocations.find(claim) ?? {}
      const subject = sessionId ? provider.hand({ agent: await access.agent(sessionId) }) : undefined
      if (subject && asked) provider.invocations.asked(subject, exec)
      const value = await provider.invocations.during(subject, (acting) =>
        provider.guest.call('callService', service, method, acting, subject ?? null, args),
      )
      return parse(Data.optional(), value)
    }),
  }
}
