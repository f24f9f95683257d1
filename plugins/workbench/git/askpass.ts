// Brings the questions of git and ssh to the user. An answer goes back through a named pipe, so it is never on a disk,
// in an argument or in the environment. The pipe lies in Bridle's home, which the sandbox hides.
import { constants } from 'node:fs'
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { join } from '#sdk/node/paths'
import { clip } from '#sdk/shared'

export interface Prompt {
  kind: 'name' | 'secret' | 'confirm'
  /** In the program's own words. */
  text: string
}

export interface Askpass {
  env: Record<string, string>
  close(this: void): Promise<void>
}

const POLL_MS = 100
const MAX_PROMPT_CHARS = 2000

/** With the hint `none`, ssh only tells of something, such as a key that waits to be touched. */
const SCRIPT = `#!/bin/sh
PATH=/usr/bin:/bin:$PATH
if [ "$SSH_ASKPASS_PROMPT" = none ]; then printf '%s\\n' "$1" >&2; exit; fi
at="\${0%/*}/$$"
mkfifo "$at.answer" || exit
exec 3<>"$at.answer"
printf '%s\\n%s' "$SSH_ASKPASS_PROMPT" "$1" >"$at.draft" && mv "$at.draft" "$at.question" || exit
IFS= read -r answer <&3
rm "$at.answer"
printf '%s\\n' "$answer"
`

/** If `ask` rejects, the program gets no answer, and whoever started it must end it. */
export async function openAskpass(home: string, ask: (prompt: Prompt) => Promise<string>): Promise<Askpass> {
  await mkdir(join(home, 'tmp'), { recursive: true })
  const folder = await mkdtemp(join(home, 'tmp', 'askpass-'))
  const program = join(folder, 'askpass')
  await writeFile(program, SCRIPT, { mode: 0o700 })
  let closed = false

  async function serve(question: string): Promise<void> {
    const [hint, ...lines] = (await readFile(question, 'utf8')).split('\n')
    await rm(question)
    const text = lines.join('\n').trim()
    const confirms = hint === 'confirm' || /\(yes\/no[^)]*\)[?:]$/.test(text)
    const kind = confirms ? 'confirm' : text.startsWith('Username') ? 'name' : 'secret'
    const answer = await ask({ kind, text: clip(text, MAX_PROMPT_CHARS) })
    const pipe = question.replace(/question$/, 'answer')
    await writeFile(pipe, `${answer}\n`, { flag: constants.O_WRONLY | constants.O_NONBLOCK })
  }

  async function listen(): Promise<void> {
    while (!closed) {
      const name = (await readdir(folder)).find((each) => each.endsWith('.question'))
      // It fails if the user gave no answer, or the program has gone.
      await Promise.allSettled([name && serve(join(folder, name)), sleep(POLL_MS)])
    }
  }

  // The folder goes while it is being read.
  listen().catch(() => {})
  return {
    env: { GIT_ASKPASS: program, SSH_ASKPASS: program, SSH_ASKPASS_REQUIRE: 'force' },
    close() {
      closed = true
      return rm(folder, { recursive: true, force: true })
    },
  }
}
