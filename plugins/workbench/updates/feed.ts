import valid from 'semver/functions/valid.js'
import { z } from 'zod'
import { type Http, isLoopback } from '#sdk'
import { parseJson } from '#sdk/shared'
import { readAtMost } from '#sdk/node'

const MAX_FEED_BYTES = 64 * 1024
const TIMEOUT_SECONDS = 15

function isProtected(address: string): boolean {
  if (!URL.canParse(address)) return false
  const url = new URL(address)
  return !url.username && !url.password && (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url)))
}

const ADDRESS_RULE = 'Give an https address, or an http one on this machine, with no password in it.'
export const Address = z.string(ADDRESS_RULE).refine(isProtected, ADDRESS_RULE)

const VERSION_RULE = 'Give a version such as 1.2.0.'
const Release = z.object({
  version: z.string(VERSION_RULE).refine(valid, VERSION_RULE),
  url: Address,
  notes: z.string().optional(),
})
export type Release = z.infer<typeof Release>

async function textOf({ body }: Response): Promise<string> {
  const tooLarge = (): Error => new Error(`The feed is larger than ${MAX_FEED_BYTES / 1024} KiB.`)
  return new TextDecoder().decode(await readAtMost(body, MAX_FEED_BYTES, tooLarge))
}

function parse(text: string): Release {
  const json = parseJson(text)
  if (json === undefined) throw new Error('The feed is not JSON. Check its address.')
  const { data, error } = Release.safeParse(json)
  if (data) return data
  const { path, message } = error.issues[0]!
  throw new Error(`The feed has a mistake. ${[...path, message].join(': ')}`)
}

/** The release that a feed names. */
export async function readFeed(http: Http, address: string, cancel: AbortSignal): Promise<Release> {
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000)
  try {
    const response = await http.fetch(address, { signal: AbortSignal.any([cancel, timeout]) })
    if (!isProtected(response.url)) throw new Error('The feed redirects to an address without https.')
    if (!response.ok) throw new Error(`The feed's server answered ${response.status}. Check its address.`)
    return parse(await textOf(response))
  } catch (error) {
    if (timeout.aborted) throw new Error(`The feed gave no answer within ${TIMEOUT_SECONDS} seconds.`)
    if (error instanceof TypeError && error.cause instanceof Error)
      throw new Error(`The feed cannot be reached: ${error.cause.message}`)
    throw error
  }
}
