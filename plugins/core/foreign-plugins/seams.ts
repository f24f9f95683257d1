import { type Context, rowOf } from '#sdk'
import { providedServices, rivalryIn } from '#sdk/shared'

export const SEAMS =
  'llm attachments systemPrompt sessions sessionPersistence sessionTitle compaction subprocess shell sandbox fs web storage settings credentials'.split(
    ' ',
  )

export function describeRivals(ctx: Context, id: string, service: string): string {
  const provider = providedServices(ctx).find(({ name }) => name === service)
  if (!provider) return `"${id}" provides ${service}, which only a trusted plugin can.`
  const rival = rowOf(provider.fiber.ctx).id
  return `Both "${rival}" and "${id}" provide ${service}. Only a trusted plugin can take its place, with "${rival}" under bridle.replaces in its package.json.`
}

/** Cordis's refusal of a second provider, with both names. Any other failure stays as it is. */
export function nameRivals(ctx: Context, id: string, failure: string): string {
  const service = rivalryIn(failure)?.service
  return service ? describeRivals(ctx, id, service) : failure
}
