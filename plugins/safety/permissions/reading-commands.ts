import { isKnownWord, isOptionWord, printsFiles } from '#sdk/shared'

const READING_CMDLETS =
  'Get-ChildItem Get-Content Get-Item Get-Location Get-Date Get-Command Get-FileHash Set-Location Test-Path Resolve-Path Import-Csv Select-String Select-Object Sort-Object Measure-Object Group-Object Where-Object Compare-Object Format-List Format-Table Format-Hex Out-String Out-Null ConvertFrom-Json ConvertTo-Json'
/** A drive such as `env:` or `HKLM:`, the current folder of another drive, or `-FollowSymlink`. */
const LEAVES_THE_FILES = /^\w{2,}:(?! )|^\w:(?![\\/])|::|^-Fol/i

/** Programs that only read, each with the arguments that would make it write, run something, or follow links. */
const READERS: Partial<Record<string, RegExp | null>> = {
  ...Object.fromEntries(
    'cd pwd echo true false cat head tail nl cut tr stat basename dirname realpath readlink which type whoami id nproc uname cmp'
      .split(' ')
      .map((program) => [program, null]),
  ),
  ls: /^-\w*L|^--der/,
  wc: /^--f/,
  du: /^-\w*L|^--(der|f)/,
  grep: /^-\w*[RS]|^--der/,
  rg: /^-\w*[Lz]|^--(pre|hostname-bin|follow|search-zip)/,
  find: /^-(exec|ok|delete|fprint|fls|files0|follow|L)/,
  sort: /^-\w*[oT]|^--(o|co|te|fil)|^\/[ot]/,
  ...Object.fromEntries(READING_CMDLETS.split(' ').map((cmdlet) => [cmdlet, LEAVES_THE_FILES])),
  'Write-Output': null,
  'Write-Host': null,
}

const TOOLCHAIN =
  /^(node|npm|npx|pnpm|yarn|bun|deno|corepack|tsc|python[\d.]*|pip[\d.]*|uv|poetry|cargo|rustc|rustup|go|javac?|mvn|gradle|gcc|g\+\+|clang|make|cmake|git|ruby|php|dotnet|bash)$/
/** A small `-v` means "verbose" to Python and others. */
const SHORT_VERSION =
  /^(node|npm|npx|pnpm|yarn|bun|corepack|tsc|mvn|gradle|php) -v$|^(python[\d.]*|pip[\d.]*|uv|cargo|rustc) -V$|^javac? -version$|^go version$/

const GIT_READS = /^(status|log|diff|show|blame|ls-files|ls-tree|rev-parse|rev-list|describe|shortlog|merge-base)$/
const GIT_LISTS = /^(-[avr]+|--(list|all|show-current|verbose))$/
const SED_PRINTS = /^(\d+|\$)(,(\d+|\$))?p$/

/** Whether a simple command is known to only read. Git may still run what its repository configures. */
export function isReadingCommand(words: string[]): boolean {
  const [program = '', ...args] = words
  if (!words.every(isKnownWord)) return false
  if (asksForVersion(words) || (program === 'command' && args[0] === '-v')) return true
  if (program === 'git') return gitReads(args[0] === '--no-pager' ? args.slice(1) : args)
  if (program === 'sed') return args[0] === '-n' && SED_PRINTS.test(args[1] ?? '') && !args.slice(2).some(isOptionWord)
  return Object.hasOwn(READERS, program) && !args.some((word) => READERS[program]?.test(word))
}

function asksForVersion(words: string[]): boolean {
  const [program = '', option] = words
  return words.length === 2 && (option === '--version' ? TOOLCHAIN.test(program) : SHORT_VERSION.test(words.join(' ')))
}

function gitReads([verb = '', ...args]: string[]): boolean {
  if (/^(branch|tag|remote)$/.test(verb)) return args.every((word) => GIT_LISTS.test(word))
  return GIT_READS.test(verb) && !args.some((word) => /^--(ou|ext)/.test(word))
}

/** The arguments that may be paths, also those joined to an option as in `--file=a` and `-f/a`. */
export function pathsReadBy([program, ...args]: string[]): string[] {
  if (/^(echo|tr|Write-(Output|Host))$/.test(program ?? '')) return []
  return args.flatMap((word) => {
    if (!isOptionWord(word)) return [word]
    return word.startsWith('--') ? (/=(.+)/s.exec(word)?.slice(1) ?? []) : (/^-\w*?f(.+)/s.exec(word)?.slice(1) ?? [])
  })
}

export function pathsPrintedBy(words: string[]): string[] {
  return printsFiles(words) ? pathsReadBy(words) : []
}

/** Others, such as npm, Cargo and Maven, start whichever version the project names. */
const TELLS_ITS_OWN_VERSION = /^(node|git|python[\d.]*|javac?|gcc|clang|cmake)$/

/** Whether a reading command may run a program that the project chooses, as Git does for its config. */
export function obeysTheProject(words: string[]): boolean {
  return asksForVersion(words) ? !TELLS_ITS_OWN_VERSION.test(words[0]!) : words[0] === 'git'
}
