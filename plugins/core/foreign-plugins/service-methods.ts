// Images, keys, web search and questions to the user.
import { z } from 'zod'
import { type BridgeMethods, BridleError, type Context } from '#sdk'
import { type Access, checked, notGranted } from './access.ts'
import { grantedKeys } from './granted.ts'
import { Claim } from './invocations.ts'
import { Name } from './shapes.ts'

const SEARCH_TIMEOUT_MS = 45_000

export function serviceMethods(access: Access): BridgeMethods {
  const { ctx, invocations } = access

  function service<Key extends 'attachments' | 'credentials' | 'web'>(name: Key): Context[Key] {
    const found = ctx.get(name)
    if (!found) throw new BridleError('NO_SERVICE', `No plugin provides ${name}.`)
    return found
  }

  async function sizeOf(bytes: Uint8Array): Promise<object> {
    const { width, height } = (await import('image-size')).imageSize(bytes)
    return { width, height }
  }

  return {
    'attachments.read': checked([Name], async (id) => {
      access.need('Reading an image', 'attachments')
      const data = service('attachments').read(id)
      // The store has attached documents too, which this grant does not cover.
      const size = data && (await sizeOf(data).catch(() => undefined))
      if (!size) throw new BridleError('NO_IMAGE', `There is no image ${id}.`)
      return { data, ...size }
    }),
    'attachments.save': checked([Claim, z.instanceof(Uint8Array), Name.nullable()], async (claim, bytes, name) => {
      access.need('Adding an image', 'attachments')
      const sessionId = invocations.sessionOf(claim)
      if (!sessionId) throw new BridleError('NO_AGENT', 'An image can be added only to a session.')
      const saved = await service('attachments').saveImage(access.session(sessionId).id, bytes, name ?? undefined)
      if (!saved) throw new BridleError('NO_IMAGE', 'These bytes are not a PNG, JPEG, GIF or WebP image.')
      return { ...saved, ...(await sizeOf(service('attachments').read(saved.id)!)) }
    }),

    // Plugins try several names in turn, so one that was not granted is like one that is not set.
    'credentials.get': checked([Name], (name) => {
      if (grantedKeys(access).includes(name)) return service('credentials').get(name)
      return access.plugin.write('warn', notGranted(`The key ${name}`, 'credentials').message)
    }),

    'web.query': checked([z.string().min(1).max(400)], (query) => {
      access.need('Searching the web', 'web')
      return service('web').search(query, { signal: AbortSignal.timeout(SEARCH_TIMEOUT_MS) })
    }),

    // The answer only tells the plugin. It opens nothing.
    'approval.ask': checked([Claim, z.string()], async (claim, reason) => {
      const invocation = invocations.find(claim)
      if (!invocation?.exec) return 'unavailable'
      const signal = AbortSignal.any([invocation.exec.signal, invocation.over])
      const refusal = await ctx.tools.askForMore(invocation.exec, {
        cause: 'plugin',
        reason: reason.slice(0, 2000),
        signal,
      })
      return refusal === undefined ? 'allowed-once' : 'rejected'
    }),
  }
}
