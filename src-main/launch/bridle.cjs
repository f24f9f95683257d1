#!/usr/bin/env node
// The `bridle` command. It runs on any Node from 20 up, and hands over to the bundled one where that is too old.
const { existsSync } = require('node:fs')
const { join } = require('node:path')

const cli = join(__dirname, '../../out/main/cli.cjs')
const [major, minor] = process.versions.node.split('.').map(Number)

const V8_FLAGS = [
  // A run is mostly code that is called a few times, which V8 would otherwise leave without inline caches.
  '--no-lazy-feedback-allocation',
  // What a start allocates stays in use, and V8 would take that as a reason to give new objects 32 MiB.
  '--semi-space-growth-factor=1',
  // The parser of commands needs these. Set only then, they would keep compiled code from being cached.
  '--no-wasm-dynamic-tiering',
  '--no-wasm-tier-up',
]

function fail(message) {
  console.error(`bridle: ${message}`)
  process.exit(1)
}

function runHere() {
  // Node ships its modules compiled, but compiles them anew once a flag of V8 is changed. Every run needs these.
  for (const name of ['child_process', 'crypto', 'fs/promises', 'http', 'os', 'perf_hooks']) require(`node:${name}`)
  require('node:v8').setFlagsFromString(V8_FLAGS.join(' '))
  if (process.env.BRIDLE_RELAUNCHED) {
    delete process.env.BRIDLE_RELAUNCHED
    // Whoever kills the command means this process too.
    process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'))
    process.channel.unref()
  }
  require(cli)
}

function relaunch() {
  const node = require('./bundled-node.cjs').bundledNode()
  if (!node)
    fail(
      `This is Node ${process.versions.node}. Install Node 22.19 or later, or install Bridle again with its optional dependencies.`,
    )
  const child = require('node:child_process').spawn(node, [__filename, ...process.argv.slice(2)], {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    env: { ...process.env, BRIDLE_RELAUNCHED: '1' },
  })
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal))
  child.on('exit', (code) => process.exit(code ?? 1))
}

if (!existsSync(cli))
  fail(
    'Bridle is not built. In a clone, run "npm run build". From a git URL, install it again without --ignore-scripts.',
  )
if (major > 22 || (major === 22 && minor >= 19)) runHere()
else relaunch()
