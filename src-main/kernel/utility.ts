// The kernel in its utility process.
import { createBirpc } from 'birpc'
import { messageOf, type PluginHostEvents, type PluginHostLine } from '#sdk'
import { shipped } from './places.ts'
import { type Backend, connectTo, findOrBoot } from './residence.ts'
import { HOST_PORT, type MainFunctions, NEW_CLIENT, type SupervisedFunctions } from './supervision.ts'

const { parentPort } = process
const started = Promise.withResolvers<void>()

function start(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name]
  Object.assign(process.env, env)
  started.resolve()
}

const main = createBirpc<MainFunctions, SupervisedFunctions>(
  {
    start,
    stop: async () => (await kernel).stop(),
  },
  {
    post: (message) => parentPort.postMessage(message),
    on: (receive) => parentPort.on('message', ({ data }) => typeof data !== 'string' && receive(data)),
    timeout: -1,
  },
)

function startPluginHost({ receive, ended }: PluginHostEvents): PluginHostLine {
  const arrived = new Promise<Electron.MessagePortMain>((resolve) => {
    parentPort.on('message', function take({ data, ports: [port] }) {
      if (data !== HOST_PORT || !port) return
      parentPort.off('message', take)
      port.on('message', (event) => receive(event.data as string))
      port.on('close', () => ended('The plugin host ended.'))
      port.start()
      resolve(port)
    })
  })
  void main.startPluginHost.asEvent()
  return {
    send: (line) => void arrived.then((port) => port.postMessage(line)),
    kill: () => void arrived.then((port) => (port.close(), ended('The plugin host was ended.'))),
  }
}

const boot = (): Promise<Backend> =>
  findOrBoot({
    profile: 'app',
    resources: shipped('resources'),
    env: process.env,
    desktop: {
      kind: 'desktop',
      pickFolder: main.pickFolder,
      resolveProxy: main.resolveProxy,
      locale: main.locale,
      setWork: main.setWork.asEvent,
      setStandby: main.setStandby.asEvent,
      startsAtLogin: main.startsAtLogin,
      setStartAtLogin: main.setStartAtLogin,
      notify: main.notify.asEvent,
      trash: main.trash,
      reveal: main.reveal,
      browserCommand: main.browserCommand,
      startPluginHost,
    },
  })

const kernel = started.promise.then(boot).catch(async (error: unknown) => {
  await main.failed(messageOf(error))
  process.exit(1)
})

parentPort.on('message', async ({ data, ports: [port] }) => {
  if (data !== NEW_CLIENT || !port) return
  const disconnect = (await kernel).accept({
    post: (message) => port.postMessage(message),
    listen: (receive) => port.on('message', (event) => receive(event.data)),
  })
  port.on('close', () => disconnect())
  port.start()
})

void kernel.then(async (backend) => {
  // `bridle serve` is resident, and this process only relays.
  if (!backend.ctx) connectTo(backend).watch('attention.notices', {}, (notice) => void main.notify.asEvent(notice))
  await backend.lost
  await backend.stop()
  // Main starts another.
  process.exit(0)
})
