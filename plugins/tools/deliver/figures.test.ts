import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { valueOf } from './figures.ts'
import { linesOf, wordsAround } from './lines.ts'

const figuresOf = (text) => linesOf({ format: 'docx', passages: [{ place: 'paragraph 1', text }] })[0].figures
const valuesOf = (text) => figuresOf(text).map((figure) => Number(valueOf(figure).toPrecision(12)))

test.each([
  ['收入１，２００元，增长12.5％，共3.4万人', [1, 200, 0.125, 34_000]],
  ['Revenue $1,234,567.50, down -3% to 2.5M; 10-20 tickets', [1_234_567.5, -0.03, 2_500_000, 10, 20]],
  ['2026-12-21 至 12月25日 14:30，第52周发布 v2.1.0，见 Q4 和 BUG-17', []],
  ['1. From Dec 21–25, 2026 (week 52, notes/day-3.md) we closed 7', [7]],
  ['RMB500，5千克，300ms，$5m，€1.2bn，5m long', [500, 5, 0.3, 5e6, 1.2e9, 5]],
  ['预计 10-20万，超过 3 万余元，1亿2000万，3万5千', [1e5, 2e5, 3e4, 1.2e8, 35_000]],
  ['三百六十二万元，十二个，两千零五人，三万五，一亿二千万，壹佰贰拾元', [3_620_000, 12, 2005, 35_000, 1.2e8, 120]],
  ['百分之十二点五，三成，一点五亿，负三百元', [0.125, 0.3, 1.5e8, -300]],
  ['周一十分顺利，第三季度，二〇二六年十二月三十一日，万一，千万不要，几十个，三五个，统一，进一步', []],
  ['Umsatz 1.234,5 EUR, 12,5 % und 1.234 Stück, 1 234 567,8 € am 21.12.2026', [1234.5, 0.125, 1234, 1_234_567.8]],
  ['1.234.567 und 1,234', [1_234_567, 1.234]],
  ["1'234.5, 12,34,567 and 1,234", [1234.5, 1_234_567, 1234]],
  ['items 1,2,3', [1, 2, 3]],
  ['1.5×10^{-6}, 10⁻⁶, 2e3, 20 m^{2}, H_{2}O', [1.5e-6, 1e-6, 2000, 20]],
  ['~~12~~ 15[^1] ![plot 3](picture 1) $x^2 = 4$', [15]],
  ['In 2025 and 2024-25, Section 4.1, page 7 of 9, Phase 2, the 21st at 3pm, ISO 9001, tel. 555 123 4567 © 2026', []],
  ['下午 3 点在 3 号楼 502 室，见图 1、表 2，国发〔2024〕12号，电话 010-12345678，第 1 页 共 3 页', []],
  ['in 2000 stores, this week 12% more, 10–20 and 30 – 40', [2000, 0.12, 10, 20, 30, 40]],
  ['#DIV/0!', []],
  ['1,234-', [-1234]],
  ['(1,234)', [-1234]],
])('the figures of %s are %j', (text, values) => {
  expect(valuesOf(text)).toEqual(values)
})

test('a footer has its amounts for figures, and not its page number', () => {
  const passages = [{ place: 'paragraph 9', note: 'footer', text: 'Capital €5,000\t- 7 -' }]
  expect(linesOf({ format: 'docx', passages })[0].figures.map(({ text }) => text)).toEqual(['€5,000'])
})

test('a number that can be read in two ways is in doubt', () => {
  expect(figuresOf('12,5 and 12.5 and 1,234').map(({ doubt }) => Boolean(doubt))).toEqual([false, false, true])
})

test('numbers as Intl writes them are read back', () => {
  const cents = fc.integer({ min: 1, max: 1e12 })
  fc.assert(
    fc.property(cents, fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN'), (number, locale) => {
      const written = (number / 100).toLocaleString(locale, { minimumFractionDigits: 2 })
      expect(figuresOf(`Sum: ${written}`).map(({ amount }) => amount)).toEqual([number / 100])
    }),
    { seed: 17 },
  )
})

test('an excerpt is the text’s own, and cuts no number', () => {
  const pieces = fc.constantFrom(
    '，',
    '（华东）',
    ' 1,234,567.89 ',
    '３６２.０万元',
    '。',
    ' about ',
    '𠮷',
    ' 三百六十二万元',
  )
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 30 }), fc.nat(40), (parts, margin) => {
      const text = parts.join('')
      const all = figuresOf(text)
      for (const figure of all) {
        const shown = wordsAround(figure, margin).replaceAll('…', '')
        expect(text).toContain(shown)
        for (const each of figuresOf(shown)) expect(all.map((other) => other.text)).toContain(each.text)
      }
    }),
    { seed: 17 },
  )
})
