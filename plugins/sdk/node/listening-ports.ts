import { readFile } from 'node:fs/promises'

const LISTENING = /^ *\d+: (\w+):(\w{4}) \w+:\w{4} 0A /gm
const IPV6_LOOPBACK = '00000000000000000000000001000000'

/** On Linux: the TCP ports that are open in a process's network, each with the loopback address that reaches it. */
export async function listeningPorts(pid: number): Promise<Map<number, string>> {
  const tables = ['tcp6', 'tcp'].map((table) => readFile(`/proc/${pid}/net/${table}`, 'utf8').catch(() => ''))
  const rows = [...(await Promise.all(tables)).join('').matchAll(LISTENING)]
  return new Map(
    rows.map(([, address, port = '']) => [Number.parseInt(port, 16), address === IPV6_LOOPBACK ? '::1' : '127.0.0.1']),
  )
}
