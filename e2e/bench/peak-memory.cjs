// Preloaded into a process, to hear its peak resident memory in KiB as it ends.
process.on('exit', () => require('node:fs').writeSync(2, `\nmaxRSS=${process.resourceUsage().maxRSS}\n`))
