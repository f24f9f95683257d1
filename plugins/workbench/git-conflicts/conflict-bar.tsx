import { ArrowDown, ArrowUp, Check, FileCheck } from 'lucide-react'
import type { editor } from 'monaco-editor/editor.js'
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import {
  Button,
  type GitView,
  type GitViewProps,
  IconButton,
  shortcutOf,
  unsavedFiles,
  useAsyncAction,
  useEventValue,
  useMonaco,
  useWindow,
  type Workbench,
} from '#sdk/ui'
import { ChoiceRows, CHOICES } from './choice-rows.tsx'
import css from './conflicts.module.css'
import { conflictsIn, decorationsOf, indexAt, move, reveal, take } from './editing.ts'
import { t } from './messages.ts'
import { explainSides } from './sides.ts'

interface ConflictBarProps extends GitViewProps {
  /** As git lists it, and as its tab names it. */
  path: string
  tabPath: string
  editor: editor.IStandaloneCodeEditor
  gitView: GitView
  onWhole(this: void): void
}

/** A save that has not ended by then has failed or asks something, and staging asks about the unsaved text. */
const SAVE_MS = 5000

function untilSaved({ state }: Workbench, path: string): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => (clearTimeout(timer), unsubscribe(), resolve())
    const timer = setTimeout(end, SAVE_MS)
    const unsubscribe = state.subscribe(({ tabs }) => unsavedFiles(tabs).includes(path) || end())
  })
}

export function ConflictBar({
  cwd,
  status,
  path,
  tabPath,
  editor: view,
  gitView,
  onWhole,
}: ConflictBarProps): ReactNode {
  const { actions, kernel, workbench } = useWindow()
  const { KeyCode, KeyMod } = useMonaco()
  const [conflicts, setConflicts] = useState(() => conflictsIn(view))
  const finishButton = useRef<HTMLButtonElement>(null)
  const current = useEventValue(view.onDidChangeCursorPosition, () =>
    indexAt(conflicts, view.getPosition()?.lineNumber ?? 1),
  )
  const count = conflicts.length

  const finish = useAsyncAction(() =>
    gitView.perform(cwd, async () => {
      if (unsavedFiles(workbench.state.getState().tabs).includes(tabPath)) {
        const saved = untilSaved(workbench, tabPath)
        // Saving takes the file in front, which the focus makes this one.
        view.focus()
        actions.run('file.save', {})
        await saved
      }
      if (await gitView.confirm(cwd, 'stage', [path])) await kernel.call('git.stage', { cwd, paths: [path] })
    }),
  )

  useEffect(() => {
    const [first] = conflictsIn(view)
    if (first && view.getPosition()?.lineNumber === 1) {
      // This bar has just taken some of the editor's height, and a new group some of its width.
      view.layout()
      reveal(view, first)
    }
    const listener = view.onDidChangeModelContent(() => setConflicts(conflictsIn(view)))
    return () => listener.dispose()
  }, [view])

  useEffect(() => {
    const decorations = view.createDecorationsCollection(decorationsOf(conflicts))
    return () => decorations.clear()
  }, [view, conflicts])

  useEffect(() => {
    const command = (id: Parameters<typeof t>[0], keys: number, run: () => void): { dispose(): void } =>
      view.addAction({ id: `conflict-${id}`, label: t(id), keybindings: [keys], run })
    const commands = [
      ...CHOICES.map((choice, index) =>
        command(choice, KeyMod.CtrlCmd | (KeyCode.Digit1 + index), () => {
          take(view, choice)
          if (conflictsIn(view).length === 0) finishButton.current?.focus()
        }),
      ),
      command('next', KeyCode.F7, () => move(view, 1)),
      command('previous', KeyMod.Shift | KeyCode.F7, () => move(view, -1)),
      command('resolved', KeyMod.CtrlCmd | KeyCode.Digit4, () => finishButton.current?.click()),
    ]
    return () => commands.forEach((each) => each.dispose())
  }, [view, KeyCode, KeyMod])

  /** The last choice brings the focus here, where the editor's keys do not reach. */
  function finishByKey(event: KeyboardEvent): void {
    if (shortcutOf(event.nativeEvent) !== 'Mod+4') return
    event.preventDefault()
    event.stopPropagation()
    finishButton.current?.click()
  }

  return (
    <section className={css.bar} aria-label={t('bar')}>
      <ChoiceRows view={view} conflicts={conflicts} current={current} />
      <output className={css.position}>{count > 0 ? t('position', { number: current + 1, count }) : t('none')}</output>
      <div className={css.buttons} role="presentation" onKeyDown={finishByKey}>
        {count > 0 && (
          <>
            <IconButton size="sm" icon={ArrowUp} label={`${t('previous')} (Shift+F7)`} onClick={() => move(view, -1)} />
            <IconButton size="sm" icon={ArrowDown} label={`${t('next')} (F7)`} onClick={() => move(view, 1)} />
          </>
        )}
        <IconButton size="sm" icon={FileCheck} label={t('whole')} onClick={onWhole} />
        <Button
          ref={finishButton}
          size="sm"
          variant={count > 0 ? 'secondary' : 'primary'}
          icon={Check}
          pending={finish.pending}
          onClick={() => void finish.run()}
        >
          {t('resolved')}
        </Button>
      </div>
      {count > 0 && <div className={css.sides}>{explainSides(status.operation)}</div>}
    </section>
  )
}
