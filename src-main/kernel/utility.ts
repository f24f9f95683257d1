// The entry of the kernel's utility process.
import { createBirpc } from 'birpc'
import { messageOf } from '#sdk'
import { boot, type Kernel } from './boot.ts'
import { shipped } from './places.ts'
import { type MainFunctions, NEW_CLIENT, type SupervisedFunctions } from './supervision.ts'

const { parentPort } = process

const main = createBirpc<MainFunctions, SupervisedFunctions>(
  {
    stop: async () => (await kernel).stop(),
  },
  {
    post: (message) => parentPort.postMessage(message),
    on: (receive) => parentPort.on('message', ({ data }) => data !== NEW_CLIENT && receive(data)),
    timeout: -1,
  },
)

const kernel: Promise<Kernel> = boot({
  profile: 'app',
  resources: shipped('resources'),
  env: process.env,
  desktop: {
    kind: 'desktop',
    pickFolder: main.pickFolder,
    resolveProxy: main.resolveProxy,
    locale: main.locale,
    setWork: main.setWork.asEvent,
    notify: main.notify.asEvent,
    trash: main.trash,
    reveal: main.reveal,
  },
}).catch(async (error: unknown) => {
  await main.failed(messageOf(error))
  process.exit(1)
})

parentPort.on('message', async ({ data, ports: [port] }) => {
  if (data !== NEW_CLIENT || !port) return
  const disconnect = (await kernel).ctx.rpc.accept({
    post: (message) => port.postMessage(message),
    listen: (receive) => port.on('message', (event) => receive(event.data)),
  })
  port.on('close', () => disconnect())
  port.start()
})

// A stray error of one plugin is no reason to end every running turn.
void kernel.then(({ ctx }) => process.on('uncaughtException', (error) => ctx.logger.error(error)))
