// The guest's script in a Node process. That process never sees a workspace, so Node's modules ask the kernel for it.
import { AsyncLocalStorage } from 'node:async_hooks'
import { createRequire, syncBuiltinESMExports } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import workerThreads from 'node:worker_threads'
import type { Acting } from '#sdk/shared/plugin-guest'
import { acting } from './acting.ts'
import { preparations, root } from './guest.ts'
import { kernel } from './kernel.ts'
import { relayChildProcesses } from './node-child-processes.ts'
import { withDatabasesAtHome } from './node-databases.ts'
import { relayFiles } from './node-file-relay.ts'
import { relayLookups } from './node-lookups.ts'
import { arrangePlaces } from './node-places.ts'
import { createAgentPresets } from './node-presets.ts'
import { subprocess } from './node-subprocess.ts'

const storage = new AsyncLocalStorage<Acting | null>()
acting.run = (given, work) => storage.run(given, work)
acting.current = () => storage.getStore() ?? null

// Libraries count on a Buffer where dsh gives bytes.
kernel.revivers.set('bytes', (text: string) => Buffer.from(text, 'latin1'))

preparations.push((setup) => {
  const { grants } = setup
  const load = createRequire(join(setup.root, 'plugin.js'))
  // An `import()` that the bundler could not follow arrives here too.
  const byPathOrUrl = (name: string | URL): unknown =>
    load(String(name).startsWith('file:') ? fileURLToPath(name) : String(name))
  Object.assign(globalThis, { require: withDatabasesAtHome(byPathOrUrl, setup.home) })
  // A plugin that starts its own file as a worker tells by these which of the two it is.
  Object.assign(workerThreads, { isMainThread: true, parentPort: null, workerData: null })
  if ([grants['fs.read'], grants['fs.write']].flat().some((folder) => folder?.startsWith('$workspace'))) {
    arrangePlaces(setup)
    relayFiles()
  }
  if (grants.subprocess) {
    relayChildProcesses()
    root.provide('subprocess', subprocess as never)
  }
  if (grants.presets) root.provide('agentPresets', createAgentPresets(root, setup.home))
  if (grants.net) relayLookups()
  syncBuiltinESMExports()
})
