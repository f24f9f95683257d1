// Loaded on first need, through `loadMonaco`.
import * as monaco from 'monaco-editor/editor.js'
import EditorWorker from 'monaco-editor/editor/editor.worker.js?worker'
import 'monaco-editor/features/register.all.js'
import 'monaco-editor/languages/definitions/register.all.js'

/** Monaco's token kinds, by the design token that colours them. */
const TOKENS = {
  'code-foreground': ['', 'identifier', 'variable', 'variable.predefined'],
  'code-token-comment': ['comment', 'delimiter', 'delimiter.html', 'delimiter.xml'],
  'code-token-keyword': ['keyword', 'keyword.flow', 'tag', 'metatag', 'annotation'],
  'code-token-function': ['type', 'attribute.name', 'key'],
  'code-token-constant': ['number', 'number.hex', 'constant', 'regexp'],
  'code-token-string': ['string', 'string.yaml', 'attribute.value', 'attribute.value.html'],
}

/** Monaco takes only six or eight hex digits, and the minifier shortens those of the tokens. */
function colour(token: string): string {
  const brush = document.createElement('canvas').getContext('2d')!
  brush.fillStyle = getComputedStyle(document.documentElement).getPropertyValue(`--${token}`)
  return brush.fillStyle
}

function applyTheme(): void {
  monaco.editor.defineTheme('bridle', {
    base: document.documentElement.dataset.theme === 'dark' ? 'vs-dark' : 'vs',
    inherit: true,
    rules: Object.entries(TOKENS).flatMap(([name, kinds]) =>
      kinds.map((token) => ({ token, foreground: colour(name) })),
    ),
    colors: {
      'editor.background': colour('bg'),
      'editor.foreground': colour('fg'),
      'editor.lineHighlightBackground': `${colour('fg')}0a`,
      // Monaco ignores the option that turns its rainbow brackets off.
      ...Object.fromEntries(
        [1, 2, 3].map((depth) => [`editorBracketHighlight.foreground${depth}`, colour('fg-muted')]),
      ),
      'scrollbarSlider.background': `${colour('fg')}30`,
      'editorLineNumber.foreground': colour('fg-muted'),
      'editorLineNumber.dimmedForeground': colour('fg-muted'),
      'editorLineNumber.activeForeground': colour('fg'),
      'editorWidget.background': colour('bg-raised'),
      'diffEditor.insertedLineBackground': colour('success-bg'),
      'diffEditor.removedLineBackground': colour('danger-bg'),
      'diffEditor.insertedTextBackground': `${colour('success-fg')}18`,
      'diffEditor.removedTextBackground': `${colour('danger-fg')}18`,
      'input.background': colour('bg'),
      'input.border': colour('border-strong'),
      focusBorder: colour('accent'),
    },
  })
  monaco.editor.setTheme('bridle')
}

globalThis.MonacoEnvironment = { getWorker: () => new EditorWorker() }
new MutationObserver(applyTheme).observe(document.documentElement, { attributeFilter: ['data-theme'] })
applyTheme()

export { monaco }
