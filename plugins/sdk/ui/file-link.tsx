import { type ReactNode, use } from 'react'
import { WindowContext } from './hooks.ts'
import css from './list-row.module.css'
import type { ActionArguments } from '../window/window.ts'

const PLACE = /^((?:[A-Z]:)?[\p{L}\p{N}_@~./\\-]*[\p{L}\p{N}_-]\.([a-z]\w{0,7}))(?:(?::|#L)(\d+)(?::(\d+)|-L?\d+)?)?$/u
/** Without a folder or a line, `a.b` is as likely to be code, so only these endings count. */
const USUAL_ENDINGS =
  /^(c|cjs|cpp|cs|css|csv|go|h|html|java|js|json|jsx|kt|md|mjs|pdf|php|png|py|rb|rs|sh|sql|svg|toml|ts|tsx|txt|vue|xml|ya?ml)$/

/** The place that `src/a.ts`, `src/a.ts:12:5` or `a.ts#L12` names. */
export function parsePlace(text: string): ActionArguments['file.open'] | undefined {
  const [, path, ending = '', line, column] = PLACE.exec(text) ?? []
  if (!path || path.startsWith('//') || path.startsWith('\\\\')) return undefined
  if (!line && !/[/\\]/.test(path) && !USUAL_ENDINGS.test(ending)) return undefined
  return { path, line: line ? Number(line) : undefined, column: column ? Number(column) : undefined }
}

/** Makes its children open a file, if the text names one and there is an editor. */
export function FileLink({ text, children }: { text: string; children: ReactNode }): ReactNode {
  const actions = use(WindowContext)?.actions
  const place = parsePlace(text)
  if (!place || !actions?.has('file.open')) return children
  return (
    <button
      type="button"
      className={css.fileLink}
      onClick={() => actions.run('file.open', { ...place, preview: true })}
    >
      {children}
    </button>
  )
}
