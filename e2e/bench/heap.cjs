// Preloaded with --expose-gc. Answers each message from its parent with the bytes of heap that are still in use.
process.on('message', async () => {
  // What is let go in one collection frees more in the next.
  for (let round = 0; round < 3; round++) {
    globalThis.gc()
    await require('node:timers/promises').setTimeout(100)
  }
  process.send(process.memoryUsage().heapUsed)
})
process.channel.unref()
