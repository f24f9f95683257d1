import { z } from 'zod'
import type { Context, Shell } from '#sdk'
import { bash } from '#sdk/node/bash/index'
import { findPowerShell7, windowsPowerShell } from '#sdk/node/programs'
import { gitBash } from './git-bash.ts'
import { powershell } from './powershell.ts'

export const name = 'local-shell'
export const inject = ['host', 'subprocess']
export const Config = z
  .strictObject({
    onWindows: z.enum(['powershell', 'powershell-5.1', 'git-bash']).default('powershell').meta({
      title: 'The shell on Windows',
      description: '“powershell” is version 7 where that is installed, and otherwise 5.1.',
    }),
  })
  .meta({ title: 'Shell' })

export function apply(ctx: Context, { onWindows }: z.infer<typeof Config>): void {
  const { host, subprocess } = ctx

  function choose(): Shell {
    if (process.platform !== 'win32') return bash(subprocess, async () => host.env)
    if (onWindows === 'git-bash') return gitBash(subprocess, host.env)
    const seven = onWindows === 'powershell' ? findPowerShell7(host.env) : undefined
    return powershell(subprocess, seven ?? windowsPowerShell(host.env), seven ? '7' : '5.1', host.env)
  }

  ctx.provide('shell', choose())
}
