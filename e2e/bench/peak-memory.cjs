// Preloaded into a process, to hear its peak resident memory in KiB as it ends.
const { readFileSync, writeSync } = require('node:fs')

/** On Linux, `maxRSS` is never less than what the parent held when it started this process. */
function peak() {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS
  return /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
}

process.on('exit', () => writeSync(2, `\nmaxRSS=${peak()}\n`))
