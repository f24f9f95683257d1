import { isIP } from 'node:net'
import type { GrantRule } from '../approvals.ts'
import { isLoopback } from '../features/proxy.ts'
import { PACKAGE_REGISTRIES, type Sandbox } from '../sandbox.ts'
import type { Effect } from '../tools.ts'

/** Whether a granted `host`, `host:port` or `*.domain` takes in a connection. A `*` never means this machine or an address. */
export function coversHost(granted: string, hostname: string, port: number): boolean {
  const isPublicName = hostname.includes('.') && !isIP(hostname) && !isLoopback(new URL(`http://${hostname}`))
  const [, name = '', onlyPort] = /^(.*?)(?::(\d+))?$/.exec(granted.toLowerCase())!
  const fits = name.startsWith('*') ? isPublicName && hostname.endsWith(name.slice(1)) : name === hostname
  return fits && (onlyPort === undefined || Number(onlyPort) === port)
}

/** Whether the hosts that a user granted to commands and pages take in a connection. */
export async function grantsHost(
  granted: readonly (Effect | GrantRule)[],
  hostname: string,
  port: number,
  sandbox: Sandbox | undefined,
): Promise<boolean> {
  const hosts = granted.flatMap((each) => (each.kind === 'net' ? [each.host] : []))
  if (hosts.includes(hostname) || hosts.includes(`${hostname}:${port}`)) return true
  return hosts.includes(PACKAGE_REGISTRIES) && isAmongRegistries((await sandbox?.registries()) ?? [], hostname, port)
}

/** Unlike a granted host, a registry with no port has only the web's two. */
export function isAmongRegistries(registries: string[], hostname: string, port: number): boolean {
  return registries.includes(`${hostname}:${port}`) || ([80, 443].includes(port) && registries.includes(hostname))
}
