import type { Context, Shell, Subprocess } from '#sdk'
import { bash, checked } from '#sdk/node/bash/index'

export const name = 'local-shell'
export const inject = ['host', 'subprocess']

export function apply(ctx: Context): void {
  const { host, subprocess } = ctx
  ctx.provide('shell', process.platform === 'win32' ? powershell(subprocess) : bash(subprocess, async () => host.env))
}

function powershell(subprocess: Subprocess): Shell {
  return {
    dialect: 'powershell',
    async start(command, options) {
      const script = `[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); $ProgressPreference = 'SilentlyContinue'\n${checked(command)}`
      return subprocess.spawn(
        ['powershell.exe', '-NoLogo', '-NoProfile', '-NonInteractive', '-Command', script],
        options,
      )
    },
    // The words are a rough cut: enough for a rule to deny, never enough to allow.
    async parse(command) {
      const commands = checked(command)
        .split(/[;|&\n(){}]/)
        .map((part) => part.match(/[^\s'"]+/g) ?? [])
      return { commands: commands.filter((words) => words.length > 0), reads: [], writes: [], opaque: true }
    },
  }
}
