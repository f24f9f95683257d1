// Runs in a worker: compiling a grammar takes long enough to freeze a page.
import { createBirpc } from 'birpc'
import { createCssVariablesTheme, createHighlighterCoreSync, type LanguageInput, type ThemedToken } from 'shiki/core'
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript'

/** Each grammar, after the names and file extensions that mean it. The first name is the grammar's own. */
const GRAMMARS: [names: string, load: LanguageInput][] = [
  ['tsx ts typescript mts cts js javascript mjs cjs jsx', () => import('shiki/langs/tsx.mjs')],
  ['jsonc json jsonl', () => import('shiki/langs/jsonc.mjs')],
  ['python py', () => import('shiki/langs/python.mjs')],
  ['shellscript bash sh shell zsh console', () => import('shiki/langs/shellscript.mjs')],
  ['powershell ps1 pwsh', () => import('shiki/langs/powershell.mjs')],
  ['go', () => import('shiki/langs/go.mjs')],
  ['rust rs', () => import('shiki/langs/rust.mjs')],
  ['c h cpp c++ cc hpp', () => import('shiki/langs/c.mjs')],
  ['csharp cs', () => import('shiki/langs/csharp.mjs')],
  ['java', () => import('shiki/langs/java.mjs')],
  ['kotlin kt', () => import('shiki/langs/kotlin.mjs')],
  ['swift', () => import('shiki/langs/swift.mjs')],
  ['html vue svelte', () => import('shiki/langs/html.mjs')],
  ['css', () => import('shiki/langs/css.mjs')],
  ['sql', () => import('shiki/langs/sql.mjs')],
  ['yaml yml', () => import('shiki/langs/yaml.mjs')],
  ['toml', () => import('shiki/langs/toml.mjs')],
  ['markdown md', () => import('shiki/langs/markdown.mjs')],
  ['docker dockerfile', () => import('shiki/langs/docker.mjs')],
  ['diff patch', () => import('shiki/langs/diff.mjs')],
]

const MAX_LINE_CHARS = 1000

// The colours are design tokens, so a change of theme needs no second pass. The page's policy forbids WebAssembly.
const theme = createCssVariablesTheme({ name: 'tokens', variablePrefix: '--code-' })
const shiki = createHighlighterCoreSync({
  themes: [theme],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
})

/** The coloured pieces of each line, or nothing for a language that is not in the set. */
async function highlight(code: string, language: string): Promise<ThemedToken[][] | undefined> {
  const [names, load] = GRAMMARS.find(([each]) => each.split(' ').includes(language.toLowerCase())) ?? []
  const lang = names?.split(' ')[0]
  if (!lang || !load) return undefined
  if (!shiki.getLoadedLanguages().includes(lang)) await shiki.loadLanguage(load)
  // No time limit: a grammar compiles during its first line, which on a slow machine would then be left uncoloured.
  return shiki.codeToTokensBase(code, {
    lang,
    theme: 'tokens',
    tokenizeMaxLineLength: MAX_LINE_CHARS,
    tokenizeTimeLimit: 0,
  })
}

export interface Highlighter {
  highlight: typeof highlight
}

createBirpc<object, Highlighter>(
  { highlight },
  {
    post: (message) => postMessage(message),
    on: (receive) => addEventListener('message', ({ data }) => receive(data)),
  },
)
