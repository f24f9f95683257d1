import { BlockList, isIP } from 'node:net'
import { BridleError, type Environment } from '#sdk'

function variable(env: Environment, name: string): string | undefined {
  return env[name.toLowerCase()]?.trim() || env[name]?.trim() || undefined
}

/** The proxy that the environment names for a URL's scheme. */
export function proxyFromEnvironment(env: Environment, url: URL): string | undefined {
  const name = [url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY', 'ALL_PROXY'].find((each) =>
    variable(env, each),
  )
  const value = name && variable(env, name)
  if (!value) return undefined
  const proxy = value.includes('://') ? value.replace(/^socks5h:/i, 'socks5:') : `http://${value}`
  if (/^(https?|socks5?):/i.test(proxy) && URL.canParse(proxy)) return proxy
  // The value may hold a password, so it is not repeated.
  throw new BridleError('BAD_PROXY', `${name} is not a proxy's address. Write http://host:port or socks5://host:port.`)
}

/** Whether NO_PROXY lists the URL: by `*`, a domain, an address or a range of addresses, with an optional port. */
export function isExempt(env: Environment, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, '')
  const port = url.port || (url.protocol === 'https:' ? '443' : '80')
  const rules =
    variable(env, 'NO_PROXY')
      ?.toLowerCase()
      .split(/[\s,;]+/) ?? []
  return rules.some((rule) => {
    if (rule === '*' || rule === host) return true
    if (rule.includes('/')) return isInRange(host, rule)
    const [, domain, rulePort = port] = /^\*?\.?\[?(.+?)\]?(?::(\d+))?$/.exec(rule) ?? []
    return rulePort === port && (host === domain || host.endsWith(`.${domain}`))
  })
}

function isInRange(host: string, range: string): boolean {
  const [network = '', prefix = ''] = range.split('/')
  const version = isIP(network)
  if (!version || version !== isIP(host) || !/^\d+$/.test(prefix) || +prefix > (version === 4 ? 32 : 128)) return false
  const family = version === 4 ? 'ipv4' : 'ipv6'
  const addresses = new BlockList()
  addresses.addSubnet(network, +prefix, family)
  return addresses.check(host, family)
}
