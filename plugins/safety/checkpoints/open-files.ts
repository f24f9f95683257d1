import { text } from 'node:stream/consumers'
import type { Workspace } from '#sdk'
import { findPowerShell7, windowsPowerShell } from '#sdk/node/programs'

const PROBE_TIMEOUT_MS = 20_000
/** Another user's descriptors are hidden, but their locks are not. */
const LINUX_HOLDERS = `for file; do
  for held in /proc/[0-9]*/fd/*; do [ "$held" -ef "$file" ] && held=\${held#/proc/} && echo "\${held%%/*}"; done
  grep -q ":$(stat -c %i "$file") " /proc/locks && echo lock
done`
const LSOF_HOLDERS = 'PATH=$PATH:/usr/sbin lsof -t -- "$@"'
const WINDOWS_PROBE = `$env:FILES.Split('|') | % { try { [IO.File]::Open($_, 'Open', 'Read', 'None').Close(); 'works' } catch { 'open' } }`

/** The shell opens the first file itself. A search that does not find it would find nobody. */
function probeWith(holders: string): string {
  return `exec 3< "$1"; for id in $(exec 3<&-; ${holders}); do [ "$id" = $$ ] && echo works || echo open; done`
}

/** Whether any program has one of the files open. */
export async function probeFiles(
  { platform, subprocess, root }: Workspace,
  paths: string[],
): Promise<'open' | 'closed' | 'unknown'> {
  const argv =
    platform === 'win32'
      ? [findPowerShell7(process.env) ?? windowsPowerShell(process.env), '-NoProfile', '-Command', WINDOWS_PROBE]
      : ['sh', '-c', probeWith(platform === 'linux' ? LINUX_HOLDERS : LSOF_HOLDERS), 'sh', ...paths]
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS)
  const probe = await subprocess.spawn(argv, { cwd: root, env: { FILES: paths.join('|') }, signal })
  const [said, , { code }] = await Promise.all([text(probe.stdout), text(probe.stderr), probe.exited])
  if (said.includes('open')) return 'open'
  return code === 0 && said.includes('works') ? 'closed' : 'unknown'
}
