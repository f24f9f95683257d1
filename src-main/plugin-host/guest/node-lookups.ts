// The sandbox has no name server, and a careful plugin looks a host up before it fetches from it.
import dns, { type LookupAddress, type LookupOptions } from 'node:dns'
import { kernel } from './kernel.ts'

export function relayLookups(): void {
  const own = dns.promises.lookup
  async function lookup(hostname: string, options: LookupOptions | number = {}): Promise<unknown> {
    const { all, family } = typeof options === 'number' ? { all: false, family: options } : options
    const found = (await kernel.call('net.lookup', hostname, family)) as LookupAddress[] | undefined
    if (!found) return own(hostname, { all, family })
    return all ? found : found[0]
  }
  Object.assign(dns.promises, { lookup })
}
