import { text } from 'node:stream/consumers'
import { codeOf, type Workspace } from '#sdk'

const NOT_FOUND = 127
const QUIET = { GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', GH_FORCE_TTY: undefined }

/** Runs a program of the user's to its end. One that is not installed fails like any other. */
export async function runProgram(
  { subprocess, root }: Workspace,
  argv: string[],
  signal?: AbortSignal,
): Promise<{ code: number | null; output: string; complaint: string }> {
  try {
    const { stdout, stderr, exited } = await subprocess.spawn(argv, { cwd: root, env: QUIET, signal })
    const [output, complaint, { code }] = await Promise.all([text(stdout), text(stderr), exited])
    return { code, output, complaint }
  } catch (error) {
    if (codeOf(error) !== 'SPAWN_FAILED') throw error
    return { code: NOT_FOUND, output: '', complaint: '' }
  }
}
