import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { onPath } from '../../../e2e/launch/machine.ts'
import { gitBash } from './git-bash.ts'

test.skipIf(process.platform === 'win32')(
  'with this system’s bash in the place of Git’s, a command arrives as typed',
  async () => {
    const { ctx, cwd, home } = await startKernel()
    const shell = gitBash(ctx.subprocess, { ProgramFiles: home, USERPROFILE: '/c/Users/李' })
    await expect(shell.start('ls', { cwd })).rejects.toThrow('Install Git for Windows')

    mkdirSync(join(home, 'Git/bin'), { recursive: true })
    symlinkSync(onPath('bash')!, join(home, 'Git/bin/bash.exe'))
    const { stdout, exited } = await shell.start(String.raw`echo 'a\\b "好"' $BRIDLE_COMMAND >&2; exit 5`, { cwd })
    expect([await text(stdout), (await exited).code]).toEqual(['a\\\\b "好"\n', 5])
    expect(await shell.parse('cat "$HOME/.ssh/id" > /d/out')).toMatchObject({
      commands: [['cat', 'c:/Users/李/.ssh/id']],
      writes: ['d:/out'],
    })
  },
)
