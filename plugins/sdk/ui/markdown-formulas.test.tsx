import * as fc from 'fast-check'
import { renderToStaticMarkup } from 'react-dom/server'
import { expect, test } from 'vitest'
import { maskFormulas, splitFormulas, unmaskFormulas, withPercentSigns } from './markdown-formulas.ts'
import { Markdown } from './markdown.tsx'

const r = String.raw
const formulas = (text: string) => splitFormulas(maskFormulas(text)).flatMap((part) => part.tex ?? [])
/** With each formula as ⟦its source⟧. */
const html = (text: string) =>
  renderToStaticMarkup(<Markdown text={text} />)
    .replaceAll(/<span[^>]* data-tex="([^"]*)"[^>]*><\/span>/g, '⟦$1⟧')
    .replaceAll(/ (class|style)="[^"]*"/g, '')

const FORMULAS: [string, string[]][] = [
  [r`So $a_1$, $$b_2$$, \(c_3\) and \[d_4\].`, ['a_1', 'b_2', 'c_3', 'd_4']],
  ['设$x$为正数，则$f(x)=x^2$。', ['x', 'f(x)=x^2']],
  ['其中 $ x $ 是长，$ a + b $ 是宽，$ n = 5 $ 时', ['x', 'a + b', 'n = 5']],
  ['面积$S=长 \\times 宽$。', ['S=长 \\times 宽']],
  [r`It costs $5, and $2x + 1$ is $\$3$.`, ['2x + 1', r`\$3`]],
  [r`The $n$th of H$_2$O at 5$\times$10.`, ['n', '_2', r`\times`]],
  ['其中$\\alpha \\in\nA$，且$ \\beta=1$。', ['\\alpha \\in\nA', '\\beta=1']],
  ['In $[0, 1]$ with $-1$ and $(a, b)$.', ['[0, 1]', '-1', '(a, b)']],
  [
    '\\[\n\\begin{aligned}\na &= b \\\\[2pt]\n\n&= c\n\\end{aligned}\n\\]\n',
    ['\\begin{aligned}\na &= b \\\\[2pt]\n\n&= c\n\\end{aligned}'],
  ],
  ['Then\n\\begin{align*}\na &= b\n\\end{align*}\n', ['\\begin{align*}\na &= b\n\\end{align*}']],
  ['$$\\text{if $x$ is real}$$ ', ['\\text{if $x$ is real}']],
  ['> $$\n> a > b\n> $$\n', ['a > b']],
]
const PLAIN = [
  '$5 and $6',
  'From $5-$10, or $1,000/$2,000, or US$3 and R$ 4 or R$ 5.',
  '月成本 **$148+ → $19**（年省 ~$1,550），或5$到6$。',
  'Set $HOME and $PATH, $HOME/$USER, ${A}${B}, $(pwd)/$(date), "$@" or "$#", $a=$b.',
  '用$HOME和$PATH，或$1、$@。',
  '$$ is the id of the shell, and $$ never changes. Prices: $, $$ or $$$.',
  r`Add $HOME\bin;$PATH, or $env:APPDATA\npm and $env:TEMP.`,
  r`\[[more](https://example.test/a_b)\] and \[code || name\]`,
  '<td><code>^a$</code></td><td a="b"><code>^c$</code></td>',
  '- $5\n- 6$',
  `Call $('a').on($('b')) there.`,
  'Sum $A$1:$B$2 for user$ and items$.',
  '| Price ($) | Cost ($) |\n|-|-|\n| $5 | 6$ |\n| $ | $ |',
  'Run `echo $a$ \\(x\\)` or ``a ` $b$``.',
  '```sh\necho $x$ $$ y $$\n```\n',
  '1. Run\n   ~~~\n   $x$\n   ~~~\n',
  r`Escaped \$x\$, a note \[1\] and \[optional\], \(see the rest\).`,
  'https://example.test/$a$/b',
  '$$\nx = 1',
]

test.each(FORMULAS)('%s has the formulas %j', (text, expected) => expect(formulas(text)).toEqual(expected))
test.each(PLAIN)('%s has no formula', (text) => expect(maskFormulas(text)).toBe(text))

test.each([
  ['*a $x*y$ and $z*w$*', '<em>a ⟦$x*y$⟧ and ⟦$z*w$⟧</em>'],
  ['**$x$**是', '<strong>⟦$x$⟧</strong>是'],
  ['| a | b |\n|-|-|\n| $P(A|B)$ | $\\|x\\|$ |', '<td>⟦$P(A|B)$⟧</td><td>⟦$\\|x\\|$⟧</td>'],
  ['So:\n$$\na\n=\nb\n- c\n$$\nDone.', '<p>So:<br/>⟦$$\na\n=\nb\n- c\n$$⟧Done.</p>'],
  ['1. One\n\\[\na\n+ b\n\\]\n2. Two', '<li>One<br/>⟦\\[\na\n+ b\n\\]⟧</li><li>Two</li>'],
  ['Code:\n\n    echo $x$', '<code>echo $x$</code>'],
  ['See pkg/__init__.py:3 and __bold__.', 'See pkg/__init__.py:3 and <strong>bold</strong>.'],
  ['In C:\\work\\.git\\_a.txt now', 'In C:\\work\\.git\\_a.txt now'],
])('Markdown and formulas leave each other alone in %j', (text, expected) => expect(html(text)).toContain(expected))

test.each([...FORMULAS.map(([text]) => text), ...PLAIN, 'A ![chart](a.png)\n```mermaid\ngraph LR\n```\nEnd'])(
  'what is shown of %j while it streams is never taken back',
  (text) => {
    let shown = ''
    for (let end = 1; end <= text.length; end++) {
      const next = maskFormulas(text.slice(0, end), true)
      expect(next.slice(0, shown.length)).toBe(shown)
      shown = next
    }
    expect(maskFormulas(text).slice(0, shown.length)).toBe(shown)
  },
)

test.each([
  [r`25% \times 4 = 100%`, r`25\% \times 4 = 100\%`],
  ['a % b', r`a \% b`],
  ['5 % \\\\\n6\\%', '5 \\% \\\\\n6\\%'],
  ['a % a comment, 100%\n+ {%\nb}', 'a % a comment, 100%\n+ {%\nb}'],
])('the percent signs of %j are kept', (tex, expected) => expect(withPercentSigns(tex)).toBe(expected))

test('the words after a price are not kept waiting', () => {
  expect(maskFormulas('It costs $5 per month', true)).toBe('It costs $5 per month')
})

test('masking loses no text', () => {
  const piece = fc.constantFrom('$', '$$', '\\(', '\\)', '\\[', '\\]', '\\', 'x', ' ', '\n', '`', '=', '5', '中', '😀')
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      expect(unmaskFormulas(maskFormulas(pieces.join('')))).toBe(pieces.join(''))
    }),
    { seed: 7, numRuns: 2000 },
  )
})
