// What the proxies of the sandbox and of the browser share.
import dns, { type LookupAddress } from 'node:dns'
import { BlockList, type LookupFunction } from 'node:net'
import type { Duplex } from 'node:stream'
import type { PrepareRequestFunctionResult } from 'proxy-chain'
import { isLoopback } from '../features/proxy.ts'

const THIS_MACHINE = new BlockList()
THIS_MACHINE.addSubnet('0.0.0.0', 8)
THIS_MACHINE.addSubnet('127.0.0.0', 8)
THIS_MACHINE.addSubnet('169.254.0.0', 16)
THIS_MACHINE.addSubnet('::', 127, 'ipv6')
THIS_MACHINE.addSubnet('fe80::', 10, 'ipv6')

/** Leave to reach a name is not leave to reach this machine, wherever the name's owner points it. */
const lookupElsewhere: LookupFunction = (hostname, options, done) =>
  dns.lookup(hostname, { ...options, all: true }, (error, found: LookupAddress[] = []) => {
    const addresses = found.filter(
      ({ address, family }) => !THIS_MACHINE.check(address, family === 6 ? 'ipv6' : 'ipv4'),
    )
    const [first] = addresses
    if (!first) done(error ?? new Error(`${hostname} leads to this machine.`), [])
    else if (options.all) done(null, addresses)
    else done(null, first.address, first.family)
  })

/** How proxy-chain is to reach a host that is allowed: through the user's own proxy, if there is one for it. */
export function routeTo(url: URL, upstream: string | undefined): PrepareRequestFunctionResult {
  // With `socks5h` the proxy looks the name up, as it does for Bridle's own requests.
  if (upstream) return { upstreamProxyUrl: upstream.replace(/^socks5?:/i, 'socks5h:') }
  return isLoopback(url) ? {} : { dnsLookup: lookupElsewhere as typeof dns.lookup }
}

/** Joins a connection that was accepted to the one that was made for it. */
export function splice(accepted: Duplex, made: Duplex): void {
  made.on('error', () => accepted.destroy()).on('close', () => accepted.end())
  if (accepted.destroyed) made.destroy()
  else
    accepted
      .on('close', () => made.destroy())
      .pipe(made)
      .pipe(accepted)
}
