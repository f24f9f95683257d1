import type { Shell, Subprocess } from '#sdk'
import { checked } from '#sdk/node/bash/index'
import { variableIn } from '#sdk/node/programs'

/** Version 5.1 calls it a failure when a program that succeeds has written to a redirected stderr. */
const SUCCEEDED = "($? -or ($LASTEXITCODE -eq 0 -and $Error[0].FullyQualifiedErrorId -like 'NativeCommandError*'))"

/** Version 5.1 would read and write files in the system's code page or in UTF-16. */
const UTF8_FILES =
  "'Get-Content', 'Set-Content', 'Add-Content', 'Out-File', 'Import-Csv', 'Export-Csv' | ForEach-Object { $PSDefaultParameterValues[$_ + ':Encoding'] = 'utf8' }"

/**
 * The command comes in a variable, so nothing in it needs quoting and a syntax error is printed in UTF-8 too.
 * PowerShell's own exit code would be 1 for every failure. A table is held back until output comes 300 ms after its
 * first row, so an `exit` in the command would drop it.
 */
function runner(old: boolean): string {
  return [
    "$ProgressPreference = 'SilentlyContinue'",
    'try { $OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}',
    'try { [Console]::InputEncoding = [Text.UTF8Encoding]::new($false) } catch {}',
    ...(old ? [UTF8_FILES] : []),
    '$bridleCommand = $env:BRIDLE_COMMAND; $env:BRIDLE_COMMAND = $null; $bridleSucceeded = $null',
    ". { try { Invoke-Expression $bridleCommand } finally { if ($null -eq $bridleSucceeded) { Start-Sleep -Milliseconds 320; '' } } } | Out-Default",
    'if ($bridleSucceeded -or ($null -eq $bridleSucceeded -and -not $Error)) { exit 0 }',
    'if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1',
  ].join('; ')
}

export function powershell(
  subprocess: Subprocess,
  program: string,
  version: '5.1' | '7',
  env: Record<string, string | undefined>,
): Shell {
  const old = version === '5.1'
  // The default policy of Windows refuses every script, npm's own included.
  const argv = [
    program,
    '-NoLogo',
    '-NoProfile',
    '-NonInteractive',
    '-ExecutionPolicy',
    'Bypass',
    '-Command',
    runner(old),
  ]
  return {
    dialect: 'powershell',
    name: old ? 'Windows PowerShell 5.1' : 'PowerShell 7',
    async start(command, options) {
      const line = old
        ? (await import('./powershell-chains.ts')).withoutChains(checked(command), SUCCEEDED)
        : checked(command)
      const BRIDLE_COMMAND = `${line}\n\n;$bridleSucceeded = ${SUCCEEDED}`
      return subprocess.spawn(argv, { ...options, env: { PYTHONIOENCODING: 'utf-8', ...options.env, BRIDLE_COMMAND } })
    },
    parse: async (command) =>
      (await import('./powershell-parser.ts')).parsePowerShell(checked(command), (name) => variableIn(env, name)),
  }
}
