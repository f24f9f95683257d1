#!/usr/bin/env node
// The `bridle` command. It runs on any Node from 20 up, and hands over to the bundled one where that is too old.
const { existsSync } = require('node:fs')
const { join } = require('node:path')
const v8 = require('node:v8')

const cli = join(__dirname, '../../out/main/cli.cjs')
const [major, minor] = process.versions.node.split('.').map(Number)

const YOUNG_MIB = 4
const V8_FLAGS = [
  // A run is mostly code that is called a few times, which V8 would otherwise leave without inline caches.
  '--no-lazy-feedback-allocation',
  // What a start allocates stays in use, and V8 would take that as a reason to give new objects 32 MiB.
  '--semi-space-growth-factor=1',
  // Node 24 can hang as it exits, while a thread of this compiler waits for memory.
  '--no-concurrent-sparkplug',
  // Tuning a pattern's bytecode takes longer than its few runs. One that runs often becomes machine code instead.
  '--no-regexp-peephole-optimization',
  // The parser of commands needs these. Set only then, they would keep compiled code from being cached.
  '--no-wasm-dynamic-tiering',
  '--no-wasm-tier-up',
]
/** Each flag, and what takes it back once a thread starts, as one does for a document or a large workspace. */
const WHILE_WORK_IS_LIGHT = {
  // Few functions and patterns run often enough to repay being compiled further.
  '--no-sparkplug': '--sparkplug',
  '--invocation-count-for-maglev=4000': '--invocation-count-for-maglev=500',
  '--regexp-tier-up-ticks=100': '--regexp-tier-up-ticks=1',
  // The few new objects are collected sooner than helper threads wake.
  '--no-parallel-scavenge': '--parallel-scavenge',
  // A full collection waits until the heap is near its limit, which a short run never reaches.
  '--incremental-marking-hard-trigger=85': '--incremental-marking-hard-trigger=0',
}

const NODE_MODULES =
  'child_process crypto fs/promises http module os perf_hooks stream/consumers timers/promises vm'.split(' ')

function fail(message) {
  console.error(`bridle: ${message}`)
  process.exit(1)
}

/**
 * V8 starts with 1 MiB for new objects, which a start fills twenty times over. The size cannot be set once Node runs,
 * but V8 multiplies it when more than that has survived.
 */
function growYoungGeneration() {
  const size = () => v8.getHeapSpaceStatistics().find(({ space_name: name }) => name === 'new_space')?.space_size
  v8.setFlagsFromString(`--semi-space-growth-factor=${YOUNG_MIB}`)
  const survivors = []
  while (size() < YOUNG_MIB * 2 ** 20 && survivors.length < 40) survivors.push(Array(8192))
}

function runHere() {
  // Node ships its modules compiled, but compiles them anew once a flag of V8 is changed. Every run needs these.
  for (const name of NODE_MODULES) require(`node:${name}`)
  // These two load more of them when they are first used.
  require('node:util').isDeepStrictEqual([], [])
  globalThis.crypto.randomUUID()
  growYoungGeneration()
  v8.setFlagsFromString([...V8_FLAGS, ...Object.keys(WHILE_WORK_IS_LIGHT)].join(' '))
  process.once('worker', () => v8.setFlagsFromString(Object.values(WHILE_WORK_IS_LIGHT).join(' ')))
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
