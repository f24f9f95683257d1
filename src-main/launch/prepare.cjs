// Takes a bare clone to a built one, with nothing but Node 20 and npm.
const { spawnSync } = require('node:child_process')
const { createHash } = require('node:crypto')
const { existsSync, readFileSync, writeFileSync } = require('node:fs')
const { join } = require('node:path')

const root = join(__dirname, '../..')

function npm(command) {
  const { status } = spawnSync(`npm ${command} --loglevel=error`, { cwd: root, stdio: 'inherit', shell: true })
  if (status !== 0) process.exit(status ?? 1)
}

function install() {
  const stamp = join(root, 'node_modules/.bridle-lock-hash')
  const hash = createHash('sha256')
    .update(readFileSync(join(root, 'package-lock.json')))
    .digest('hex')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return
  console.error('Installing dependencies…')
  // Every native module ships prebuilt. The one script that has to run fetches Node itself.
  npm('ci --ignore-scripts --include=dev --no-audit')
  npm('rebuild node')
  writeFileSync(stamp, hash)
}

function build() {
  console.error('Building…')
  npm('run --silent build')
}

module.exports = { install, build }
