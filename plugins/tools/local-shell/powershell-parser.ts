// Finds the commands in a line of PowerShell. Only plain commands, pipelines and lists are vouched for. In anything
// else it still finds what it can, for rules that deny, and calls the line opaque.
import type { ParsedCommand } from '#sdk'
import { cmdletNamed, isKnownWord, isOptionWord, UNKNOWN_TEXT } from '#sdk/shared'
import { splitAt, type Token, tokensOf, type Variables } from './powershell-tokens.ts'

const KEYWORD =
  /^(begin|break|catch|class|clean|configuration|continue|data|define|do|dynamicparam|else|elseif|end|enum|exit|filter|finally|for|foreach|from|function|hidden|if|in|inlinescript|parallel|param|process|return|sequence|static|switch|throw|trap|try|until|using|var|while|workflow)$/i
/** A whole statement may follow these. */
const LEADS_TO_STATEMENT = /^(in|return|throw|exit)$/i
const STARTS_EXPRESSION = /^([$@[!+\-–—―:'"‘’‚‛“”„]|\.?\d[\d.]*$)/
const PLAIN_NAME = /^([a-z_][\w.+-]*|7z|[?%]|(\.{1,2}|~|[a-z]:|[\w.-]+)[\\/][\p{L}\p{N}\\/_.+-]+)$/iu
/** These take the paths that a pipeline gives them. */
const TAKES_PIPED_PATHS =
  /^((Get|Clear)-Content|Get-(ChildItem|FileHash)|(Copy|Get|Move|New|Remove|Rename)-Item|(Set|Push)-Location|(Test|Resolve)-Path|Import-Csv|Format-Hex|Expand-Archive|Invoke-\w+|St(art|op)-Process)$/
/** Any other program may be a batch file, whose arguments cmd.exe reads again as code. */
const NEVER_BATCH_FILE = /^(git|rg|node|python|py|uv|cargo|rustc|go|dotnet|java|javac|findstr|.*\.exe)$/
/** They change the folder or the drive, though they are no aliases. */
const MOVES = /^(cd\.\.|cd~|cd\\|[a-z]:)$/i

export function parsePowerShell(line: string, env: (name: string) => string | undefined): ParsedCommand {
  const parsed: ParsedCommand = { commands: [], reads: [], writes: [], opaque: false }

  const variables: Variables = (name) => {
    if (/^(true|false)$/i.test(name)) return name.toLowerCase() === 'true' ? 'True' : 'False'
    const known = /^home$/i.test(name)
      ? 'USERPROFILE'
      : /^env:(USERPROFILE|(LOCAL)?APPDATA|BRIDLE_HOME)$/i.exec(name)?.[1]
    return known && env(known.toUpperCase())
  }

  function addStatements(tokens: Token[]): void {
    for (const statement of splitAt(tokens, [';']).filter(({ length }) => length > 0)) {
      for (const pipeline of splitAt(statement, ['&&', '||']))
        splitAt(pipeline, ['|']).forEach((element, index) => addElement(withoutRedirections(element), index > 0))
    }
  }

  function withoutRedirections(tokens: Token[]): Token[] {
    return tokens.filter((token, index) => {
      const isTarget = tokens[index - 1]?.kind === 'to'
      if (token.kind === 'to' || token.kind === 'merge') {
        parsed.opaque ||=
          index === 0 ||
          isTarget ||
          tokens[index - 1]?.kind === '&' ||
          (token.kind === 'to' && tokens[index + 1]?.kind !== 'word')
        return false
      }
      if (!isTarget || token.kind !== 'word') return true
      const path = valueOf(token)
      if (/^\$null$/i.test(token.source)) return false
      parsed.writes.push(path)
      parsed.opaque ||= !isKnownWord(path) || /[*?[]|^\w{2,}:/.test(path)
      return false
    })
  }

  /** What a token gives a command, once the commands inside it are noted. */
  function valueOf(token: Token): string {
    parsed.opaque ||= token.kind !== 'word' || token.unsure
    if (token.kind === 'group') addStatements(token.tokens)
    if (token.kind !== 'word') return UNKNOWN_TEXT
    token.inner.forEach(addStatements)
    return token.text
  }

  function addElement(tokens: Token[], piped: boolean): void {
    const [first, second] = tokens
    const calls = first?.kind === '&' || (first?.kind === 'word' && first.source === '.')
    if (calls && second) {
      parsed.opaque ||= first.kind !== '&'
      // What a block in braces runs is plain to see.
      if (second.kind === 'group' && line[second.start] === '{') return addExpression(tokens.slice(1))
      return addCommand(valueOf(second), tokens.slice(2), piped)
    }
    if (first?.kind !== 'word' || STARTS_EXPRESSION.test(first.source)) return addExpression(tokens, piped)
    if (KEYWORD.test(first.source) && !piped) return addExpression(tokens)
    parsed.opaque ||= !PLAIN_NAME.test(first.source)
    addCommand(valueOf(first), tokens.slice(1), piped)
  }

  function addExpression(tokens: Token[], piped = false): void {
    const sources = tokens.map((token) => (token.kind === 'word' && !token.unsure ? token.source : '('))
    const isValue = sources.length === 1 && /^(['"]|@['"]|\d+$|\$[\w:]+$)/.test(sources[0]!)
    if (!piped && (isValue || /^exit( \d+| \$LASTEXITCODE)?$/i.test(sources.join(' ')))) return
    parsed.opaque = true
    for (const [index, token] of tokens.entries()) {
      // Such as `[IO.File]::ReadAllText('.env')`.
      if (token.kind === 'group') parsed.reads.push(...quotedIn(token.tokens))
      const source = token.kind === 'word' ? token.source : ''
      const assigned = /^[^'"(=]*=(.*)/s.exec(source)?.[1]
      if (assigned !== undefined || LEADS_TO_STATEMENT.test(source))
        return addStatements([...tokensOf(assigned ?? '', variables), ...tokens.slice(index + 1)])
      valueOf(token)
    }
  }

  function addCommand(name: string, tokens: Token[], piped: boolean): void {
    const cmdlet = cmdletNamed(name)
    const program = cmdlet ?? (/[\\/]/.test(name) ? name : name.toLowerCase())
    const background = tokens.findIndex(({ kind }) => kind === '&')
    const own = background < 0 ? tokens : tokens.slice(0, background)
    const args = cmdlet ? argumentsOfCmdlet(own) : argumentsOfProgram(program, own)
    const fromPipe = piped && TAKES_PIPED_PATHS.test(program) ? [UNKNOWN_TEXT] : []
    parsed.commands.push([program, ...args, ...fromPipe])
    parsed.opaque ||= background >= 0 || !isKnownWord(name) || MOVES.test(name)
    if (background >= 0) addStatements(tokens.slice(background + 1))
  }

  function argumentsOfCmdlet(tokens: Token[]): string[] {
    return tokens.flatMap((token, index) => {
      if (token.kind === ',' && index > 0 && index < tokens.length - 1) return []
      const value = valueOf(token)
      if (token.kind !== 'word' || !/^[-–—―][a-z]/i.test(token.source))
        return [isOptionWord(value) ? `./${value}` : value]
      const [, parameter, given] = /^.(\w+)(?::([^]*))?$/.exec(value) ?? []
      parsed.opaque ||= !parameter || !token.source.startsWith(parameter, 1)
      return parameter ? [`-${parameter}`, ...(given ? [given] : [])] : [value]
    })
  }

  function argumentsOfProgram(program: string, tokens: Token[]): string[] {
    const args: string[] = []
    for (const [index, token] of tokens.entries()) {
      const touches = token.start === tokens[index - 1]?.end && index > 0
      const joins = touches && token.kind === ',' && token.end === tokens[index + 1]?.start
      const value = joins ? ',' : valueOf(token)
      if (joins || (touches && tokens[index - 1]?.kind === ',')) args.push(args.pop() + value)
      else args.push(value)
      // PowerShell cuts such an option in two, or keeps its quotes.
      parsed.opaque ||= token.kind === 'word' && /^[-–—―][\p{L}_?][^'"]*[.[:$]|^[–—―]/u.test(token.source)
    }
    // Version 5.1 passes a quote on as it is, which ends the argument.
    const breaksOut = NEVER_BATCH_FILE.test(program) ? /"|\s.*\\$/s : /["&|<>^%\r\n]|\s.*\\$/s
    parsed.opaque ||= args.some((word) => breaksOut.test(word))
    return args
  }

  addStatements(tokensOf(line, variables))
  return parsed
}

function quotedIn(tokens: Token[]): string[] {
  return tokens.flatMap((token) => (token.kind === 'word' && /^['"]/.test(token.source) ? [token.text] : []))
}
