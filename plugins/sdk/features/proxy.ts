/** Whether a URL's host is this machine, which is never reached through a proxy. */
export function isLoopback({ hostname }: URL): boolean {
  return /^(.+\.)?localhost\.?$|^127(\.\d+){3}$|^0\.0\.0\.0$|^\[::1?\]$|^\[::ffff:7f\w\w:\w+\]$/.test(hostname)
}

declare module '../host.ts' {
  interface Http {
    /** The proxy that `fetch` would use, for a library that makes its own connections. */
    proxyFor(url: string): Promise<string | undefined>
  }
}
