// Windows PowerShell 5.1 has no `&&` or `||`, and models write them all the same.
import { splitAt, type Token, tokensOf } from './powershell-tokens.ts'

/** The same line with each chain spelled out. `succeeded` is an expression for how the last pipeline ended. */
export function withoutChains(line: string, succeeded: string): string {
  const edits: { start: number; end: number; text: string }[] = []
  const note = `; $bridleChain = ${succeeded}`

  function visit(tokens: Token[]): void {
    for (const token of tokens) {
      if (token.kind === 'group') visit(token.tokens)
      if (token.kind === 'word') token.inner.forEach(visit)
    }
    for (const statement of splitAt(tokens, [';'])) {
      const links = statement.filter(({ kind }) => kind === '&&' || kind === '||')
      for (const [index, { kind, start, end }] of links.entries()) {
        const test = `if (${kind === '||' ? '-not ' : ''}$bridleChain) {`
        edits.push({ start, end, text: `${note}${index > 0 ? ' }' : ''}; ${test}` })
      }
      // Only an error can make `$?` false, and one that is ignored leaves no other trace.
      const text = `${note} }; if (-not $bridleChain) { Write-Error '' -ErrorAction Ignore }`
      if (links.length > 0) edits.push({ start: statement.at(-1)!.end, end: statement.at(-1)!.end, text })
    }
  }

  visit(tokensOf(line, () => undefined))
  return edits
    .toSorted((one, other) => other.start - one.start)
    .reduce((text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end), line)
}
