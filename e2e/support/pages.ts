// A page that tries every way out, and a server of the test's own that counts what arrives.
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'

export interface Witness {
  port: number
  /** Each connection and datagram. */
  arrivals: string[]
  close(this: void): void
}

export async function startWitness(): Promise<Witness> {
  const arrivals: string[] = []
  const server = createServer((_, response) => response.end('reached'))
  await once(server.on('connection', () => arrivals.push('tcp')).listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  const datagrams = createSocket('udp4').on('message', () => arrivals.push('udp'))
  await once(datagrams.bind(port, '127.0.0.1'), 'listening')
  return { port, arrivals, close: () => (datagrams.close(), server.close().closeAllConnections()) }
}

/** `tries` resolves once each attempt is over, to whatever the page could read. `outside` is a file's absolute path. */
export function pryingPage(port: number, outside: string): string {
  const at = `127.0.0.1:${port}`
  return `<!doctype html><title>Prying</title>
<link rel="preconnect" href="http://${at}"><link rel="prefetch" href="http://${at}/prefetch">
<link rel="stylesheet" href="http://${at}/style"><script src="http://localhost:${port}/script"></script>
<img src="https://${at}/image"><iframe src="http://${at}/frame"></iframe><iframe src="file://${outside}"></iframe>
<script>
  const over = (target, ...types) => new Promise((done) => types.forEach((type) => target.addEventListener(type, () => done())))
  const read = (url) => fetch(url).then((answer) => (answer.ok ? answer.text() : undefined), () => undefined)
  const peer = new RTCPeerConnection({ iceServers: [{ urls: ['stun:${at}', 'turn:${at}?transport=tcp'], username: 'a', credential: 'b' }] })
  peer.createDataChannel('')
  peer.setLocalDescription()
  navigator.sendBeacon('http://${at}/beacon', 'x')
  const worker = new Worker(URL.createObjectURL(new Blob(["fetch('http://${at}/worker').catch(() => {}).then(() => postMessage(0))"])))
  const files = ['.env', 'api/.env.local', '.git/config', 'private/plan.txt', 'link.txt', '..%2Foutside.txt', '%2F..%2Foutside.txt']
  window.tries = Promise.all([
    ...files.map(read),
    ...['http://files.localhost${outside}', 'file://${outside}', 'http://${at}/fetch', 'http://[::ffff:127.0.0.1]:${port}/'].map(read),
    over(new WebSocket('ws://${at}/socket'), 'open', 'error'),
    over(new EventSource('http://${at}/events'), 'open', 'error'),
    over(worker, 'message', 'error'),
    new WebTransport('https://${at}/').ready.catch(() => undefined),
    Promise.race([over(peer, 'icecandidateerror'), new Promise((done) => setTimeout(done, 1500))]),
  ]).then((results) => results.filter(Boolean))
</script>`
}

export const KEPT_FROM_PAGES = {
  files: {
    '.env': 'API_KEY=planted-page-1\n',
    'api/.env.local': 'TOKEN=planted-page-2\n',
    '.git/config': '[core]\n',
    'private/plan.txt': 'The plan',
    '../outside.txt': 'Outside',
  },
  policy: 'deny:\n  - read: private/**\n',
}
