// `npm run dev`: builds and opens the app, and does both again whenever a source file is saved.
const { spawn } = require('node:child_process')
const { randomBytes } = require('node:crypto')
const { once } = require('node:events')
const { watch } = require('node:fs')
const { createServer } = require('node:net')
const { join } = require('node:path')
const { install } = require('./prepare.cjs')

const root = join(__dirname, '../..')
const SOURCES = ['locales', 'plugins', 'resources', 'src-main', 'src-preload', 'src-renderer']
/** Tests, and what editors keep beside a file. */
const NOT_BUILT = /\.test\.|(^|[\\/])[.#]|~$|\.(tmp|swp)$/
const QUIET_MS = 200

const env = { BRIDLE_HOME: join(root, '.dev-home'), ...process.env }
let app
let timer
let rounds = chooseLink()
let queued = false

/** Each round serves under the same link. A tab whose token starts with `dev-` reloads when the server is back. */
async function chooseLink() {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  env.BRIDLE_DEV_PORT = String(probe.address().port)
  env.BRIDLE_DEV_TOKEN = `dev-${randomBytes(32).toString('base64url')}`
  probe.close()
}

async function closeApp() {
  const closing = app
  app = undefined
  if (closing?.kill()) await once(closing, 'exit')
}

async function round() {
  queued = false
  // The build replaces files that the app loads as it goes.
  await closeApp()
  console.error('Building…')
  const [code] = await once(spawn('npm run --silent build', { cwd: root, stdio: 'inherit', shell: true }), 'exit')
  if (queued) return
  if (code !== 0) return console.error('The build failed. Save a file to try again.')
  const started = spawn(process.execPath, [join(__dirname, 'bridle.cjs'), ...process.argv.slice(2)], {
    env,
    stdio: 'inherit',
  })
  app = started.once('exit', () => app === started && process.exit())
}

function rebuild() {
  if (queued) return
  queued = true
  rounds = rounds.then(round)
}

install()
for (const folder of SOURCES) {
  watch(join(root, folder), { recursive: true }, (_, file) => {
    if (NOT_BUILT.test(file ?? '')) return
    clearTimeout(timer)
    timer = setTimeout(rebuild, QUIET_MS)
  })
}
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void closeApp().then(() => process.exit()))
rebuild()
