import { readdir, readFile, readlink } from 'node:fs/promises'
import type { Socket } from 'node:net'

const link = (path: string): Promise<string> => readlink(path).catch(() => '')
const text = (path: string): Promise<string> => readFile(path, 'latin1').catch(() => '')
const names = (path: string): Promise<string[]> => readdir(path).catch(() => [])

/** The variables that the process at the other end started with. `keeper` holds the network namespace that both are in. */
export async function environmentBehind({ remotePort, localPort }: Socket, keeper: number): Promise<string> {
  const [from, to] = [remotePort, localPort].map((port = 0) => port.toString(16).toUpperCase().padStart(4, '0'))
  const tables = await Promise.all(['tcp', 'tcp6'].map((table) => text(`/proc/${keeper}/net/${table}`)))
  const row = new RegExp(String.raw`^ *\d+: \w+:${from} \w+:${to} 01(?: +\S+){5} +(\d+)`, 'gm')
  const [match, another] = tables.join('').matchAll(row)
  if (!match || another) return ''

  const network = await link(`/proc/${keeper}/ns/net`)
  const environments = (await names('/proc'))
    .filter((name) => /^\d+$/.test(name))
    .map(async (pid) => {
      if ((await link(`/proc/${pid}/ns/net`)) !== network) return ''
      const open = await Promise.all((await names(`/proc/${pid}/fd`)).map((each) => link(`/proc/${pid}/fd/${each}`)))
      return open.includes(`socket:[${match[1]}]`) ? text(`/proc/${pid}/environ`) : ''
    })
  return (await Promise.all(environments)).join('')
}
