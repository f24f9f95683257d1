import type { GrantRule } from '#sdk'
import { isWithin } from '#sdk/node'
import { isKnownWord, isOptionWord, programOf } from '#sdk/shared'
import type { Need, Place } from './needs.ts'

/** Everyday commands that do the same kind of thing whatever follows. Any other is saved word for word. */
const PREFIXES = [
  /^git (status|diff|log|show|blame|add|commit|rev-parse|ls-files)$/,
  /^(npm|pnpm|yarn|bun) (test|run \S+)$/,
  /^(cargo|go|dotnet|swift) (build|test|check|clippy|vet|fmt)$/,
  /^(make|mvn|gradle|\.[\\/]gradlew(\.bat)?) \w[\w:-]*$/,
  /^(python3? -m (pytest|unittest)|node --test|npx (tsc|vitest|jest|eslint))$/,
  /^(ls|pwd|echo|which|Get-(Location|Command)|Write-(Output|Host)|(Select|Sort|Measure)-Object|Out-(Null|String)|Format-(List|Table)|pytest|tsc|vitest|jest|eslint|mypy)$/,
]

const INTERPRETER =
  /^((ba|da|z|k|fi)?sh|python[\d.]*|node|deno|bun|ruby|perl|php|lua|pwsh|powershell|cmd|py|osascript)$/
const OBEYS_ITS_INPUT = /^(xargs|ssh|sqlite3|psql|mysql|patch|ForEach-Object|Invoke-Expression)$/

const isConfined = (place: Place): boolean => place === 'sandbox' || place === 'writes-only'

/** The narrowest rule that is worth saving for a need, if any rule can cover it. */
export function suggestRule(need: Need, root: string): GrantRule | undefined {
  switch (need.kind) {
    case 'read':
    case 'write':
      return { kind: need.kind, path: need.inside && !need.protected ? root : need.path }
    case 'run': {
      const rule = suggestCommandRule(need.words)
      return rule && isConfined(need.place) ? { ...rule, sandboxed: true } : rule
    }
    case 'net':
    case 'tool':
    case 'variable':
      return need
    case 'opaque':
      return undefined
  }
}

function suggestCommandRule(words: string[]): Extract<GrantRule, { kind: 'run' }> | undefined {
  const prefix = [1, 2, 3]
    .map((length) => words.slice(0, length))
    .filter((start) => start.every((word) => isKnownWord(word) && !/\s/.test(word)) && !isOptionWord(start[2] ?? ''))
    .find((start) => PREFIXES.some((pattern) => pattern.test(start.join(' '))))
  if (prefix) return { kind: 'run', words: prefix, exact: false }
  return words.every(isKnownWord) && !obeysItsInput(words) ? { kind: 'run', words, exact: true } : undefined
}

/** The same words would do something else each time, given another pipe or here-document. */
function obeysItsInput(words: string[]): boolean {
  return words.some((word, index) => {
    const program = programOf([word])
    if (!INTERPRETER.test(program)) return OBEYS_ITS_INPUT.test(program)
    const args = words.slice(index + 1)
    return args.every(isOptionWord)
      ? !args.includes('--version')
      : args.some((arg) => /^(-|-s|\/dev\/stdin)$/.test(arg))
  })
}

export function covers(rule: GrantRule, need: Need): boolean {
  switch (rule.kind) {
    case 'read':
    case 'write':
      if (need.kind !== 'read' && need.kind !== rule.kind) return false
      // Leave to read or edit a folder does not extend to the protected files in it.
      return need.path === rule.path || (!need.protected && isWithin(rule.path, need.path))
    case 'run':
      if (need.kind !== 'run' || rule.words.length === 0 || (rule.exact && need.words.length !== rule.words.length))
        return false
      if (rule.sandboxed && !isConfined(need.place)) return false
      return rule.words.every((word, index) => word === need.words[index])
    case 'net':
      return need.kind === 'net' && need.host === rule.host
    case 'tool':
    case 'variable':
      return need.kind === rule.kind && need.name === rule.name
  }
}

export function keyOf(rule: GrantRule): string {
  return JSON.stringify(rule, Object.keys(rule).toSorted())
}

export function distinct(rules: GrantRule[]): GrantRule[] {
  return [...new Map(rules.map((rule) => [keyOf(rule), rule])).values()]
}
