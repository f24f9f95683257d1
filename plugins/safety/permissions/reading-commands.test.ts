import { expect, test } from 'vitest'
import { isReadingCommand } from './reading-commands.ts'

test.each([
  ['Get-ChildItem -Recurse src', true],
  [String.raw`Get-Content C:\a.txt`, true],
  ['Get-ChildItem -Recurse -followsymlink', false],
  ['Get-Content env:TOKEN', false],
  ['Get-Content D:a.txt', false],
  ['Get-Item Registry::HKEY_USERS', false],
  ['Set-Content a b', false],
])('whether the cmdlet in %j only reads files', (line, reads) => {
  expect(isReadingCommand(line.split(' '))).toBe(reads)
})
