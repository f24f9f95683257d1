// Takes a bare clone to a built one, with nothing but Node 20 and npm.
const { spawnSync } = require('node:child_process')
const { createHash } = require('node:crypto')
const { existsSync, readFileSync, realpathSync, writeFileSync } = require('node:fs')
const { join, sep } = require('node:path')
const { bundledNode } = require('./bundled-node.cjs')

const root = join(__dirname, '../..')
const stamp = join(root, 'node_modules/.bridle-lock-hash')

function npm(command) {
  // Scripts read the tarball's name from the stdout of `npm pack`.
  const stdio = ['inherit', process.stderr, 'inherit']
  const { status } = spawnSync(`npm ${command} --loglevel=error`, { cwd: root, stdio, shell: true })
  if (status !== 0) process.exit(status ?? 1)
}

function lockHash() {
  return createHash('sha256')
    .update(readFileSync(join(root, 'package-lock.json')))
    .digest('hex')
}

function markInstalled() {
  writeFileSync(stamp, lockHash())
}

function install() {
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === lockHash()) return
  console.error('Installing dependencies…')
  // After `npm install`, scripts run on the Node in node_modules, and `npm ci` would start by deleting that.
  const modules = join(root, 'node_modules')
  // Only the native call gives a Windows path in one spelling.
  const inUse =
    existsSync(modules) && realpathSync.native(process.execPath).startsWith(realpathSync.native(modules) + sep)
  // Every binary ships prebuilt, Node's too. The last two flags undo what an outer npm may have put in the environment.
  npm(
    `${inUse ? 'install --no-save' : 'ci'} --ignore-scripts --include=dev --include=optional --no-audit --global=false --dry-run=false`,
  )
  markInstalled()
}

function build() {
  console.error('Building…')
  npm('run --silent build')
}

/** Builds, then runs a script on the Node that came with the dependencies, and ends as it does. */
function buildAndRun(script, ...args) {
  install()
  build()
  const { status } = spawnSync(bundledNode() ?? process.execPath, [script, ...args], { cwd: root, stdio: 'inherit' })
  process.exit(status ?? 1)
}

module.exports = { install, markInstalled, build, buildAndRun }
