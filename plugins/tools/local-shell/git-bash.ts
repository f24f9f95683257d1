import { dirname } from 'node:path'
import { BridleError, type Environment, type Shell, type Subprocess } from '#sdk'
import { bash, checked } from '#sdk/node/bash/index'
import { join } from '#sdk/node/paths'
import { findProgram, variableIn } from '#sdk/node/programs'

/** It is found beside Git, since the `bash` on the PATH of Windows starts WSL. */
function findGitBash(env: Environment): string | undefined {
  const git = findProgram('git.exe', env)
  const programs = variableIn(env, 'ProgramFiles')
  const roots = [
    ...(git ? ['..', '../..'].map((up) => join(dirname(git), up)) : []),
    ...(programs ? [join(programs, 'Git')] : []),
  ]
  return roots.map((root) => findProgram(join(root, 'bin', 'bash.exe'), env)).find(Boolean)
}

/** Git Bash spells `C:\a` as `/c/a`. */
function onDrive(word: string): string {
  return word.replace(/^\/([a-z])\//i, '$1:/')
}

export function gitBash(subprocess: Subprocess, env: Environment): Shell {
  const plain = bash(subprocess, async () => ({ HOME: variableIn(env, 'USERPROFILE'), ...env }))
  return {
    dialect: 'bash',
    name: 'Git Bash',
    async start(command, options) {
      const program = findGitBash(env)
      if (!program)
        throw new BridleError(
          'NO_SHELL',
          'Git Bash was not found. Install Git for Windows, or choose another shell in Settings.',
        )
      // Its arguments are quoted by other rules than Windows', so the command comes in a variable.
      const script = `${options.keepsErrorsApart ? '' : 'exec 2>&1; '}eval "unset BRIDLE_COMMAND; $BRIDLE_COMMAND"`
      return subprocess.spawn([program, '--norc', '-c', script], {
        ...options,
        env: { LANG: 'C.UTF-8', PYTHONIOENCODING: 'utf-8', ...options.env, BRIDLE_COMMAND: checked(command) },
      })
    },
    async parse(command) {
      const { commands, reads, writes, opaque } = await plain.parse(command)
      return {
        commands: commands.map((words) => words.map(onDrive)),
        reads: reads.map(onDrive),
        writes: writes.map(onDrive),
        opaque,
      }
    },
  }
}
