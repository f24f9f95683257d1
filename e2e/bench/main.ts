// `npm run bench`, or `npm run bench -- NAME…` for some of the groups.
import { spawnSync } from 'node:child_process'
import { cpus, totalmem } from 'node:os'
import { hasDisplay, hasElectron, virtualDisplay } from '../launch/machine.ts'
import { type Figure, TABLE_HEAD, toRow } from './figures.ts'

const GROUPS: Record<string, { measure(): Promise<Figure[]>; needsWindow?: true }> = {
  peers: { measure: async () => (await import('./peers.ts')).measurePeers() },
  anthropic: { measure: async () => (await import('./anthropic.ts')).measureAnthropic() },
  request: { measure: async () => (await import('./request.ts')).measureRequest(), needsWindow: true },
  launch: { measure: async () => (await import('./launch.ts')).measureLaunch(), needsWindow: true },
  chat: { measure: async () => (await import('./chat.ts')).measureChat(), needsWindow: true },
  idle: { measure: async () => (await import('./idle.ts')).measureIdle(), needsWindow: true },
  tenfold: { measure: async () => (await import('./tenfold.ts')).measureTenfold() },
  grep: { measure: async () => (await import('./grep.ts')).measureGrep() },
  memory: { measure: async () => (await import('./memory.ts')).measureMemory() },
  checkpoints: { measure: async () => (await import('./checkpoints.ts')).measureCheckpoints() },
  commands: { measure: async () => (await import('./commands.ts')).measureCommands() },
  documents: { measure: async () => (await import('./documents.ts')).measureDocuments() },
  workbook: { measure: async () => (await import('./workbook.ts')).measureWorkbook() },
  plugins: { measure: async () => (await import('./plugins.ts')).measurePlugins() },
  workspace: { measure: async () => (await import('./workspace.ts')).measureWorkspace(), needsWindow: true },
  agents: { measure: async () => (await import('./agents.ts')).measureAgents(), needsWindow: true },
  cards: { measure: async () => (await import('./cards.ts')).measureCards(), needsWindow: true },
  browser: { measure: async () => (await import('./browser.ts')).measureBrowser(), needsWindow: true },
  terminal: { measure: async () => (await import('./terminal.ts')).measureTerminal(), needsWindow: true },
}

const asked = process.argv.slice(2)
const unknown = asked.find((name) => !Object.hasOwn(GROUPS, name))
if (unknown !== undefined) {
  console.error(`There is no group "${unknown}". The groups are: ${Object.keys(GROUPS).join(', ')}.`)
  process.exit(2)
}
const names = asked.length > 0 ? asked : Object.keys(GROUPS)
const windowed = names.filter((name) => GROUPS[name]!.needsWindow)

const [wrapper, ...args] = virtualDisplay()
if (windowed.length > 0 && wrapper && !process.env.BRIDLE_BENCH_DISPLAY) {
  const env = { ...process.env, BRIDLE_BENCH_DISPLAY: '1', DBUS_SESSION_BUS_ADDRESS: 'disabled:' }
  const { status } = spawnSync(wrapper, [...args, process.execPath, ...process.argv.slice(1)], {
    stdio: 'inherit',
    env,
  })
  process.exit(status ?? 1)
}

function obstacle(): string | undefined {
  if (!hasDisplay()) return 'there is no display. On Debian: apt install xvfb xauth'
  if (!hasElectron())
    return 'Electron could not be fetched or started. Set ELECTRON_MIRROR or ELECTRON_OVERRIDE_DIST_PATH'
  return undefined
}

const noWindow = windowed.length > 0 && obstacle()
const memory = Math.round(totalmem() / 2 ** 30)
console.log(
  `${cpus().length} × ${cpus()[0]?.model}, ${memory} GiB, ${process.platform}, Node ${process.versions.node}\n`,
)
console.log(TABLE_HEAD)
for (const name of names.filter((each) => !noWindow || !windowed.includes(each)))
  for (const figure of await GROUPS[name]!.measure()) console.log(toRow(figure))
if (noWindow) console.log(`\nSkipped ${windowed.join(', ')}: ${noWindow}`)
