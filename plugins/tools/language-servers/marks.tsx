import { CircleCheck, CircleX, ScanSearch } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { messageOf } from '#sdk'
import { Button, type EditorAddonProps, translate, useFeed, useMonaco, useWindow } from '#sdk/ui'
import type { FileCheck } from './index.ts'
import css from './language-servers.module.css'
import { t } from './messages.ts'

const TYPING_PAUSE_MS = 400
const OWNER = 'language-server'

type Cause = 'opened' | 'typed' | 'asked'

/** Underlines the problems of the text in the editor, saved or not, and counts them below it. */
export function Marks({ place: { cwd, path }, editor, isReloading }: EditorAddonProps): ReactNode {
  const { kernel } = useWindow()
  const monaco = useMonaco()
  const [state, setState] = useState<{ found?: FileCheck; failure?: string; isStarting?: boolean }>({})
  const check = useRef<(cause: Cause) => void>(undefined)
  const changes = useFeed('languageServers.changes', { cwd }).value

  useEffect(() => {
    const model = editor.getModel()!
    let timer: ReturnType<typeof setTimeout> | undefined
    let [isOver, isBusy] = [false, false]
    let due: Cause | undefined

    // One check at a time, so that a slow server is not sent every version.
    async function run(): Promise<void> {
      if (isBusy || isOver || !due) return
      const [cause, version] = [due, model.getVersionId()]
      ;[isBusy, due] = [true, undefined]
      const next = await kernel.call('languageServers.check', { cwd, path, text: model.getValue(), cause }).then(
        (found) => ({ found }),
        (error: unknown) => ({ found: undefined, failure: messageOf(error) }),
      )
      isBusy = false
      if (isOver || model.getVersionId() !== version) return run()
      const problems = next.found && 'problems' in next.found ? next.found.problems : []
      const markers = problems.map(({ line, column, endLine, endColumn, isError, message }) => ({
        startLineNumber: line,
        startColumn: column,
        endLineNumber: endLine,
        endColumn,
        severity: monaco.MarkerSeverity[isError ? 'Error' : 'Warning'],
        message,
      }))
      monaco.editor.setModelMarkers(model, OWNER, markers)
      setState(next)
      return run()
    }

    check.current = (cause) => {
      if (cause !== 'opened' || !due) due = cause
      clearTimeout(timer)
      timer = setTimeout(() => void run(), cause === 'typed' ? TYPING_PAUSE_MS : 0)
    }
    check.current('opened')
    const parts = [
      model.onDidChangeContent(() => check.current!(isReloading() ? 'opened' : 'typed')),
      editor.onDidFocusEditorText(() => check.current!('opened')),
    ]
    return () => {
      isOver = true
      clearTimeout(timer)
      for (const part of parts) part.dispose()
    }
  }, [kernel, monaco, editor, cwd, path, isReloading])
  useEffect(() => void (changes && check.current!('opened')), [changes])

  const { found, failure, isStarting } = state
  if (failure) return <div className={css.bar}>{translate(failure)}</div>
  if (!found) return null
  const { server } = found
  if (isStarting) return <div className={css.bar}>{t('checking', { server })}</div>
  const count = 'problems' in found ? found.problems.length : 0
  const start = (): void => (setState({ found, isStarting: true }), check.current!('asked'))
  const next = (): void => (editor.focus(), editor.trigger(OWNER, 'editor.action.marker.next', undefined))
  return (
    <div className={css.bar}>
      {'isWaiting' in found ? (
        <Button size="sm" variant="ghost" icon={ScanSearch} onClick={start}>
          {t(found.isConfined ? 'start' : 'startUnconfined', { server })}
        </Button>
      ) : count > 0 ? (
        <Button size="sm" variant="ghost" icon={CircleX} className={css.problems} onClick={next}>
          {t('problems', { server, count })}
        </Button>
      ) : (
        <>
          <CircleCheck /> {t('clean', { server })}
        </>
      )}
    </div>
  )
}
