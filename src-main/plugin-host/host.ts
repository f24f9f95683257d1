// The entry of the plugin host: a utility process, a child of the command line, or one plugin's confined process.
import { type GuestStart, hostLine, parseHostLine, splitLines } from '#sdk/shared/plugin-host'
import { type GuestThread, startThread } from './guest-thread.ts'

const threads = new Map<number, GuestThread>()

function serve(send: (line: string) => void): (line: string) => void {
  return (line) => {
    const [verb, id, json] = parseHostLine(line)
    if (verb !== 'start') return threads.get(id)?.[verb](json)
    const thread = startThread(JSON.parse(json) as GuestStart, {
      post: (text) => send(hostLine('post', id, text)),
      stopped(reason) {
        threads.delete(id)
        send(hostLine('stop', id, JSON.stringify(reason)))
      },
    })
    threads.set(id, thread)
  }
}

// The host lives no longer than the kernel's end of the line.
if (process.parentPort) {
  process.parentPort.once('message', ({ ports: [port] }) => {
    const receive = serve((line) => port!.postMessage(line))
    port!.on('message', ({ data }) => receive(data as string))
    port!.on('close', () => process.exit())
    port!.start()
  })
} else {
  const receive = serve((line) => process.stdout.write(`${line}\n`))
  process.stdin
    .setEncoding('utf8')
    .on('data', splitLines(receive))
    .on('end', () => process.exit())
}
