import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { isKnownWord, UNKNOWN_TEXT as UNKNOWN } from '#sdk/shared'
import { loadBashParser } from './bash-parser.ts'

const parse = await loadBashParser(new Map([['HOME', '/home/me']]))

test.each([
  [`g"i"t 'st'atus a\\ b "x\\"y"`, [['git', 'status', 'a b', 'x"y']]],
  ['a && b 1 | c; (d) || ! e # f', [['a'], ['b', '1'], ['c'], ['d'], ['e']]],
  ['a "x $(b 1)" `c`', [['a', `x ${UNKNOWN}`, UNKNOWN], ['b', '1'], ['c']]],
  ['a $X "${HOME}/b" {c,d} \\\n  *.ts', [['a', UNKNOWN, '/home/me/b', UNKNOWN, '*.ts']]],
  [
    'cd a && python3 - <<E\nx\nE',
    [
      ['cd', 'a'],
      ['python3', '-'],
    ],
  ],
  ['x && git >log push', [['x'], ['git', 'push']]],
  [`git commit -m "$(cat <<'EOF'\nUse \`x\`\nEOF\n)"`, [['git', 'commit', '-m', UNKNOWN], ['cat']]],
])('%j is taken apart', (line, commands) => {
  expect(parse(line)).toMatchObject({ commands, opaque: false })
})

test('a chain of thousands of commands is taken apart', () => {
  expect(parse(`${'a b && '.repeat(2000)}c >out d`).commands.slice(1999)).toEqual([
    ['a', 'b'],
    ['c', 'd'],
  ])
})

test('redirections are files, except for descriptors and /dev/null', () => {
  expect(parse('a <in >out 2>&1 2>/dev/null; b &>>"all log" >&both')).toMatchObject({
    reads: ['in'],
    writes: ['out', 'all log', 'both'],
    opaque: false,
  })
})

test.each([
  'PATH=. ls',
  'export A=1; ls',
  '$CMD x',
  'l? x',
  'eval ls',
  'ls > $F',
  'ls > *.txt',
  'echo ${X:=1}',
  'echo $((X))',
  '((X))',
  'ls() { x; }; ls',
  'for f in a; do ls; done',
  'printf -v PATH .',
  'ls "unclosed',
  'l\\\ns',
  'ls\n\\x y',
  'ls\rx',
  'ls\n\\\nx',
  'ls \\ x',
  '!"ls"',
  'cat <<EOF\n`x`\nEOF',
  'echo `echo \\`x\\``',
])('%j is opaque', (line) => {
  expect(parse(line).opaque).toBe(true)
})

test.each([
  'npm test 2>&1 | tail -n 20\n',
  '  # check\ngit diff HEAD~1 -- "*.ts" \\\n  --stat',
  "find . -name '*.js' -not -path './node_modules/*' -exec wc -l {} \\;",
  'for f in src/*.ts; do\n  echo "$f: $(wc -l < "$f") ${f%.ts}"\ndone',
  'if [ -f a ] && [[ $X == y* ]]; then echo ok; else exit 1; fi',
  "cat > 说明.md <<'EOF'\n# 标题 $(x) `y`\n\nEOF\nls",
  'python3 - <<EOF\nprint("$HOME")\nEOF\n',
  'node -e "\nconsole.log(`date`)\n" || echo "cost: $((1 + 2))$"',
  'ls my\\ folder; echo "${X:-a b}"; case $X in a) ls;; esac',
  'git log -1 --format=%H stash@{0}; export A=1 B="2 3"',
])('every command of the everyday line %j is seen', (line) => {
  expect(parse(line).commands).not.toContainEqual([UNKNOWN])
})

test('whatever bash runs for a line that is not opaque is among the parsed commands', async () => {
  const cwd = mkdtempSync(join(tmpdir(), 'bridle-parse-'))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  const pieces = [
    'p',
    'q',
    ' p',
    ' q',
    ' ',
    ' ',
    ';',
    '\n',
    '&&',
    '|',
    '"',
    "'",
    '\\',
    '\\\n',
    '#',
    '$',
    '`',
    '$(q)',
    '"q"',
    '(',
    ')',
    '{',
    '}',
    ',',
    '=',
    ' >o ',
    '2>&1',
    '<<E\n',
    '\nE\n',
    '\t',
    ' - ',
    '\u3000',
    '!',
  ]
  const line = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((parts) => `p ${parts.join('')}`)
  const recorder = String.raw`r() { local IFS=$'\1'; printf '%s\2' "$*" >&3; }; p() { r p "$@"; }; q() { r q "$@"; }; command_not_found_handle() { r "$@"; }`
  const clear = (await fc.sample(line, { seed: 1, numRuns: 700 })).filter((each) => !parse(each).opaque)
  expect(clear.length).toBeGreaterThan(200)

  const missed = clear.filter((each) => {
    const { output } = spawnSync('bash', ['-c', `${recorder}\neval "$1"`, 'bash', each], {
      cwd,
      encoding: 'utf8',
      stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    })
    const starts = parse(each).commands.map((words) => {
      const unknown = words.findIndex((word) => !isKnownWord(word))
      return unknown < 0 ? `${words.join('\x01')}\x02` : words.slice(0, unknown).join('\x01')
    })
    return output[3]!
      .split('\x02')
      .slice(0, -1)
      .some((ran) => !starts.some((start) => `${ran}\x02`.startsWith(start)))
  })
  expect(missed).toEqual([])
})
