import { expect, test } from 'vitest'
import { parseAmount } from './limits.tsx'

test.each([
  ['１，０００', 1000],
  ['$0.50', 0.5],
  ['0。5', 0.5],
  ['200 万', 2_000_000],
  ['1.1万', 11_000],
  ['3千万', 30_000_000],
  ['200K', 200_000],
  ['1.5M', 1_500_000],
])('a limit typed as %s is %d', (text, amount) => expect(parseAmount(text)).toBe(amount))

test.each(['0', '-1', '万', '1,5', '2万5', '10m', 'many'])('%s is no limit, and the message quotes it', (text) =>
  expect(() => parseAmount(text)).toThrow(`“${text}” is not a number`),
)
