import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { onWindows, windowsNode } from '#test/windows.ts'
import { hasWindows } from '../../../e2e/launch/machine.ts'
import { withoutChains } from './powershell-chains.ts'
import { parsePowerShell } from './powershell-parser.ts'

const parse = (line: string) => parsePowerShell(line, (name) => ({ USERPROFILE: 'C:\\Users\\李' })[name])
const shown = (line: string) => parse(line).commands.map((words) => words.join(' ').replaceAll('\0', '?'))

test.each([
  ['Git status; npm test && echo "好 了"', ['git status', 'npm test', 'Write-Output 好 了']],
  [
    'dir -r src,docs |\n sls TODO | select -First:3',
    ['Get-ChildItem -r src docs', 'Select-String TODO', 'Select-Object -First 3'],
  ],
  [String.raw`& 'C:\Program Files\a.exe' 'it''s' “b” a,b # c`, [String.raw`C:\Program Files\a.exe it's b a,b`]],
  [
    String.raw`gc "$HOME\.ssh\id" $env:userprofile\a $env:OTHER`,
    [String.raw`Get-Content C:\Users\李\.ssh\id C:\Users\李\a ?`],
  ],
  ["@'\n$(rm a)\n'@ | Set-Content a.txt", ['Set-Content a.txt']],
  ['gci *.log | rm', ['Get-ChildItem *.log', 'Remove-Item ?']],
  ['npm test 2>&1 >$null; exit $LASTEXITCODE', ['npm test']],
  ['git commit -m "a & b"; git log --format=%h', ['git commit -m a & b', 'git log --format=%h']],
])('%j is plain', (line, commands) => {
  expect({ opaque: parse(line).opaque, commands: shown(line) }).toEqual({ opaque: false, commands })
})

test.each([
  'echo "$(rm a)"',
  'echo (rm a)',
  '$x=rm a',
  '$x = rm a',
  'if ($true) { rm a }',
  'foreach ($x in rm a) {}',
  'ls | % { rm a }',
  '& { rm a }',
  'ls & rm a',
  'return rm a',
  'r`m a',
])('%j is opaque, and its inner command is still found', (line) => {
  expect(parse(line).opaque).toBe(true)
  expect(shown(line)).toContain('Remove-Item a')
})

test.each([
  'npm test a`&calc',
  "npm test 'a&calc'",
  `git log 'a" "--output=b'`,
  'git --% a',
  'echo $x.Kill()',
  '& $x',
  'ls > $x',
  'ls @x',
  'cd..',
  'ls |',
  "echo 'a",
  '('.repeat(9000),
  '$a=$('.repeat(60),
])('case %# is opaque', (line) => expect(parse(line).opaque).toBe(true))

test('a redirection is a write', () => {
  expect(parse('ls *> "a b.txt" 2>>c').writes).toEqual(['a b.txt', 'c'])
})

/** Runs a script in the real PowerShell 7, which has `input` as `$cases` and prints JSON. */
function inPowerShell(script: string, input: unknown) {
  const folder = mkdtempSync(join(tmpdir(), 'bridle-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  writeFileSync(join(folder, 'cases.json'), JSON.stringify(input))
  writeFileSync(
    join(folder, 'run.ps1'),
    `$ErrorActionPreference = 'Stop'; $cases = gc -Raw cases.json | ConvertFrom-Json\nConvertTo-Json -Depth 5 -EscapeHandling EscapeNonAscii @(${script})`,
  )
  const start = `process.stdout.write(require('child_process').execFileSync('pwsh', ['-NoProfile', '-File', process.argv[1]], { maxBuffer: 1e8, windowsHide: true }))`
  return JSON.parse(
    execFileSync(windowsNode(), ['-e', start, onWindows(join(folder, 'run.ps1'))], {
      cwd: folder,
      encoding: 'utf8',
      maxBuffer: 1e8,
    }),
  )
}

describe.skipIf(!hasWindows())('beside PowerShell itself', { timeout: 120_000 }, () => {
  test('a line that is called plain has the commands and the arguments that PowerShell finds, and nothing else that runs', async () => {
    const pieces = [
      ...'      ;|&,\'\'""`#$@(){}[]<>.:=-\n\r’”–\u00a0\u3000',
      'git ',
      'a',
      'b1',
      '好',
      '&&',
      '$x',
      '2>&1',
      '-n',
      '<#',
      '#>',
      "@'\n",
      "\n'@",
      '\\',
    ]
    const lines = (
      await fc.sample(fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 9 }), {
        seed: 19,
        numRuns: 40_000,
      })
    ).map((parts) => `git ${parts.join('')}`)
    const plain = [...new Set(lines)].filter((line) => !parse(line).opaque).slice(0, 3000)
    const found = inPowerShell(
      `foreach ($line in $cases) {
        $errors = $null
        $tree = [Management.Automation.Language.Parser]::ParseInput($line, [ref]$null, [ref]$errors)
        $nodes = @($tree.FindAll({ $true }, $true))
        $commands = @(foreach ($node in $nodes) {
          if ($node -is [Management.Automation.Language.CommandAst]) {
            , @(foreach ($each in $node.CommandElements) {
              switch ($each.GetType().Name) { StringConstantExpressionAst { $each.Value } CommandParameterAst { $each.Extent.Text } default { 0 } }
            })
          }
        })
        @{ refused = $errors.Count -gt 0; kinds = @(foreach ($node in $nodes) { $node.GetType().Name }); commands = $commands }
      }`,
      plain,
    )
    const INERT =
      /^(ScriptBlock|NamedBlock|Pipeline(Chain)?|Command(Parameter|Expression)?|(String)?ConstantExpression|ExpandableStringExpression|VariableExpression|ArrayLiteral|\w+Redirection)Ast$/
    const differing = plain.filter((line, index) => {
      const { refused, kinds, commands } = found[index]
      const ours = parse(line).commands
      const same = (word, mine = '') => word === 0 || mine.includes('\0') || word.toLowerCase() === mine.toLowerCase()
      const agrees = (words, at) =>
        words.length === ours[at].length && words.every((word, place) => same(word, ours[at][place]))
      return (
        !refused &&
        !(kinds.every((kind) => INERT.test(kind)) && commands.length === ours.length && commands.every(agrees))
      )
    })
    expect(plain.length).toBeGreaterThan(1000)
    expect(differing).toEqual([])
  })

  test('chains that are spelled out for version 5.1 do what version 7 does with them', async () => {
    const step = fc.constantFrom(
      'echo a',
      'echo "b && c"',
      'gi none -ea 0',
      'echo d | sls d | % Line',
      'echo "$(gi none -ea 0 || echo e)"',
    )
    const link = fc.constantFrom(' && ', ' || ', '; ', ' &&\n', '\n')
    const lines = (
      await fc.sample(fc.tuple(step, fc.array(fc.tuple(link, step), { minLength: 1, maxLength: 4 })), {
        seed: 19,
        numRuns: 150,
      })
    ).map((parts) => `${parts.flat(2).join('')} # end`)
    const spelled = lines.map((line) => withoutChains(line, '$?'))
    const results = inPowerShell('foreach ($line in $cases) { (iex ($line + "`n" + \'"$?"\')) -join \',\' }', [
      ...lines,
      ...spelled,
    ])
    expect(spelled.join('').replaceAll('b && c', '')).not.toMatch(/&&|\|\|/)
    expect(results.slice(lines.length)).toEqual(results.slice(0, lines.length))
  })
})
