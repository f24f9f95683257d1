// Runs in the isolate, before the program. The program can undo any of it, so the kernel relies on none of it.
;(() => {
  const { kernel, setTimeout } = globalThis
  const pause = () => new Promise((resolve) => setTimeout(resolve))
  const pending = new Set()
  /** So many prints are sent one by one, and survive a program that is stopped. Later ones go in batches. */
  const PROMPT_PRINTS = 200
  let prints = 0
  let unsent = ''
  let room = 0

  function show(value) {
    if (typeof value !== 'object' || value === null || value instanceof Error || value instanceof RegExp)
      return String(value)
    const parents = []
    return JSON.stringify(value, function (_, inner) {
      if (typeof inner === 'bigint' || inner instanceof Error) return String(inner)
      if (typeof inner !== 'object' || inner === null) return inner
      if (inner instanceof Promise) return '[a promise that was not awaited]'
      while (parents.length > 0 && parents.at(-1).shown !== this) parents.pop()
      if (parents.some((parent) => parent.inner === inner)) return '[circular]'
      const shown = inner instanceof Map || inner instanceof Set ? [...inner] : inner
      parents.push({ inner, shown })
      return shown
    })
  }

  // Past the limit nothing is sent, so a loop that prints cannot flood the bridge.
  function print(...values) {
    if (room < 0) return
    const text = `${values.map(show).join(' ')}\n`.slice(0, room + 1)
    room -= text.length
    if (unsent === '') void Promise.resolve().then(flush)
    unsent += text
    if (++prints < PROMPT_PRINTS || prints % PROMPT_PRINTS === 0) flush()
  }

  function flush() {
    if (unsent) kernel.notify('print', unsent)
    unsent = ''
  }

  async function call(name, args = {}) {
    // Made now, while the stack still holds the program's line.
    const error = new Error()
    const reply = kernel.call('call', name, JSON.stringify(args))
    pending.add(reply)
    const { value, failure } = await reply.finally(() => pending.delete(reply))
    if (failure) throw Object.assign(error, { name: 'ToolError', tool: name }, failure)
    return value
  }

  async function run(names, maxChars) {
    room = maxChars
    const known = Object.fromEntries(names.map((name) => [name, (args) => call(name, args)]))
    // The kernel says better than "not a function" why a name is no tool.
    const missing = (name) =>
      typeof name !== 'string' || ['then', 'toJSON'].includes(name) ? undefined : (args) => call(name, args)
    globalThis.tools = new Proxy(known, { get: (_, name) => known[name] ?? missing(name) })
    globalThis.console = { log: print, info: print, debug: print, warn: print, error: print, dir: print, table: print }
    try {
      const value = await globalThis.program()
      kernel.notify('returned')
      while (pending.size > 0) await Promise.allSettled(pending).then(pause)
      return { returned: value === undefined ? undefined : String(show(value)).slice(0, maxChars + 1) }
    } catch (error) {
      return {
        thrown: String(show(error)).slice(0, maxChars + 1),
        stack: String(error?.stack ?? '').slice(0, maxChars),
      }
    } finally {
      flush()
    }
  }

  kernel.serve({ run, pause })
})()
