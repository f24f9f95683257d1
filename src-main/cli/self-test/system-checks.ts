import { randomBytes } from 'node:crypto'
import stripAnsi from 'strip-ansi'
import { Absent, type Check } from './check.ts'

/** Neither holds its own output. PowerShell keeps a line with the word "secret" out of the user's history. */
const TYPED = process.platform === 'win32' ? `$secret = 'works'; "it-$secret"` : String.raw`printf 'it-%s\n' works`

export const terminal: Check = {
  topic: 'Terminal',
  seconds: 20,
  async run({ ctx, cwd, signal }) {
    const pty = await ctx.subprocess.openTerminal(cwd)
    signal.addEventListener('abort', () => pty.kill())
    let output = ''
    await new Promise<void>((resolve, reject) => {
      pty.onData((text) => stripAnsi((output += text)).includes('it-works') && resolve())
      void pty.exited.then(() => reject(new Error(`The shell ended before it answered: ${stripAnsi(output)}`)))
      pty.write(`${TYPED}\r`)
    })
    return `${pty.name} answered a typed command.`
  },
}

export const keychain: Check = {
  topic: 'Keychain',
  // The system may ask the user to unlock it.
  seconds: 90,
  async run({ ctx: { credentials } }) {
    const status = await credentials.keychain()
    if (!status.available) {
      const isOptional = process.platform === 'linux' && !status.reason.includes('no answer')
      throw isOptional ? new Absent(status.reason) : new Error(status.reason)
    }
    const name = `BRIDLE_SELF_TEST_${randomBytes(4).toString('hex')}`
    const secret = randomBytes(3000).toString('hex')
    try {
      await credentials.set(name, secret)
      if ((await credentials.get(name)) !== secret) throw new Error('The entry did not come back as it was stored.')
    } finally {
      await credentials.remove(name)
    }
    if (await credentials.sourceOf(name)) throw new Error(`The entry ${name} could not be removed.`)
    return `An entry of ${secret.length} bytes was stored, read and removed.`
  },
}
