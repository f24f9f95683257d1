import type * as MonacoApi from 'monaco-editor/editor.js'
import { use } from 'react'
import { splitPath } from './list-row.tsx'
import { currentLanguage } from '../shared/labels.ts'

type Monaco = typeof MonacoApi

let loading: Promise<Monaco> | undefined
let models = 0

/** Monaco, in the app's theme. Its own words stay in the language that the window had when it loaded. */
export function loadMonaco(): Promise<Monaco> {
  return (loading ??= (async () => {
    if (currentLanguage() === 'zh') await import('monaco-editor/nls/lang/zh-cn.js')
    return (await import('./monaco-setup.ts')).monaco
  })())
}

/** Suspends until it has loaded. */
export function useMonaco(): Monaco {
  return use(loadMonaco())
}

/** What every editor of the app shares. */
export function editorOptions(): MonacoApi.editor.IEditorOptions {
  return {
    automaticLayout: true,
    fontFamily: getComputedStyle(document.documentElement).getPropertyValue('--font-mono'),
    fontSize: 13,
    minimap: { enabled: false },
    padding: { top: 8 },
    scrollBeyondLastLine: false,
    overviewRulerBorder: false,
    hideCursorInOverviewRuler: true,
    scrollbar: {
      verticalScrollbarSize: 10,
      horizontalScrollbarSize: 10,
      verticalSliderSize: 6,
      horizontalSliderSize: 6,
      useShadows: false,
    },
    // Chinese punctuation is not suspicious, and a file's odd line separators are its own business.
    unicodeHighlight: { ambiguousCharacters: false, nonBasicASCII: false },
    unusualLineTerminators: 'off',
  }
}

/** A model in the language that the file's name suggests. Whoever makes one disposes of it. */
export function createModel(monaco: Monaco, path: string, text: string): MonacoApi.editor.ITextModel {
  // Monaco's JSON support is a language server. JavaScript's grammar colours it well enough.
  const name = splitPath(path).name.replace(/\.json[c5l]?$/i, '.js')
  const model = monaco.editor.createModel(
    text,
    undefined,
    monaco.Uri.from({ scheme: 'inmemory', path: `/${++models}/${name}` }),
  )
  model.setEOL(monaco.editor.EndOfLineSequence.LF)
  return model
}
