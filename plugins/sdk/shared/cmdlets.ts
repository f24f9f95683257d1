// The cmdlets of PowerShell that Bridle knows, each with its other names.

const ALIASES: Record<string, string> = {
  'Add-Content': 'ac',
  'Clear-Content': 'clc',
  'Compare-Object': 'compare diff',
  'ConvertFrom-Json': '',
  'ConvertTo-Json': '',
  'Copy-Item': 'copy cp cpi',
  'Expand-Archive': '',
  'Export-Csv': 'epcsv',
  'ForEach-Object': '%',
  'Format-Hex': 'fhx',
  'Format-List': 'fl',
  'Format-Table': 'ft',
  'Get-ChildItem': 'dir gci ls',
  'Get-Command': 'gcm',
  'Get-Content': 'cat gc type',
  'Get-Date': '',
  'Get-FileHash': '',
  'Get-Item': 'gi',
  'Get-Location': 'gl pwd',
  'Group-Object': 'group',
  'Import-Csv': 'ipcsv',
  'Invoke-Expression': 'iex',
  'Invoke-RestMethod': 'irm',
  'Invoke-WebRequest': 'iwr',
  'Measure-Object': 'measure',
  'Move-Item': 'mi move mv',
  'New-Item': 'md mkdir ni',
  'Out-File': '',
  'Out-Null': '',
  'Out-String': '',
  'Push-Location': 'pushd',
  'Remove-Item': 'del erase rd ri rm rmdir',
  'Rename-Item': 'ren rni',
  'Resolve-Path': 'rvpa',
  'Select-Object': 'select',
  'Select-String': 'sls',
  'Set-Content': '',
  'Set-Location': 'cd chdir sl',
  'Sort-Object': 'sort',
  'Start-Process': 'saps start',
  'Start-Sleep': 'sleep',
  'Stop-Process': 'kill spps',
  'Tee-Object': 'tee',
  'Test-Path': '',
  'Where-Object': '? where',
  'Write-Host': '',
  'Write-Output': 'echo write',
}

const BY_NAME = new Map(
  Object.entries(ALIASES).flatMap(([cmdlet, aliases]) =>
    [cmdlet.toLowerCase(), ...(aliases.match(/\S+/g) ?? [])].map((name) => [name, cmdlet] as const),
  ),
)

/** The cmdlet that a name or an alias stands for, in either case. */
export function cmdletNamed(name: string): string | undefined {
  return BY_NAME.get(name.toLowerCase())
}

export function isCmdlet(word: string): boolean {
  return Object.hasOwn(ALIASES, word)
}

/** A parameter may be typed in either case, and cut short. */
export function namesParameter(word: string, parameter: string): boolean {
  return /^-\w/.test(word) && parameter.toLowerCase().startsWith(word.toLowerCase())
}
