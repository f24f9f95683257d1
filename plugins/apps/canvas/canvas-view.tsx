import { Excalidraw, MainMenu, restore } from '@excalidraw/excalidraw'
import '@excalidraw/excalidraw/index.css'
import type { ExcalidrawImperativeAPI, ExcalidrawProps } from '@excalidraw/excalidraw/types'
import { FileWarning, Lock } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState, useSyncExternalStore } from 'react'
import { useStore } from 'zustand'
import { type FilePlace, messageOf } from '#sdk'
import { currentLanguage, EmptyState, type FilePreviewProps, Notice, useWindow, WishBar } from '#sdk/ui'
import { Board } from './board.ts'
import { type CanvasFile, readCanvas, type Reading } from './canvas-file.ts'
import css from './canvas.module.css'
import { t } from './messages.ts'

/** Opening and saving belong to the workbench. */
const UI_OPTIONS: ExcalidrawProps['UIOptions'] = {
  canvasActions: { loadScene: false, saveToActiveFile: false, export: false, toggleTheme: false },
}

function read(text: string): Reading {
  const reading = readCanvas(text)
  try {
    // Excalidraw itself would show an empty canvas, and the first stroke would then replace the file.
    if (reading.kind !== 'damaged') restore(reading.file as never, null, null)
    return reading
  } catch (error) {
    return { kind: 'damaged', cause: messageOf(error) }
  }
}

function useTheme(): 'light' | 'dark' {
  return useSyncExternalStore(
    (changed) => {
      const observer = new MutationObserver(changed)
      observer.observe(document.documentElement, { attributeFilter: ['data-theme'] })
      return () => observer.disconnect()
    },
    () => (document.documentElement.dataset.theme === 'dark' ? 'dark' : 'light'),
  )
}

export default function CanvasView({ cwd, path, text, edit }: FilePreviewProps): ReactNode {
  const reading = useMemo(() => read(text), [text])
  if (reading.kind === 'damaged') {
    const description = [t('damagedHint'), reading.cause].filter(Boolean).join(' ')
    return <EmptyState icon={FileWarning} title={t('damaged', { path })} description={description} />
  }
  const { kind, file } = reading
  if (kind === 'canvas') return <Canvas place={{ cwd, path }} text={text} file={file} edit={edit} />
  return (
    <>
      <Notice banner tone="warning">
        {t('newer')}
      </Notice>
      <Canvas key={text} place={{ cwd, path }} text={text} file={file} />
    </>
  )
}

interface CanvasProps extends Pick<FilePreviewProps, 'text' | 'edit'> {
  place: FilePlace
  file: CanvasFile
}

function Canvas({ place, text, file, edit }: CanvasProps): ReactNode {
  const { actions } = useWindow()
  const theme = useTheme()
  const box = useRef<HTMLDivElement>(null)
  const [first] = useState({ text, file })
  const [api, setApi] = useState<ExcalidrawImperativeAPI>()
  const [board, setBoard] = useState<Board>()

  useEffect(() => {
    if (!api || !edit) return
    let made: Board | undefined
    const focus = (): void => box.current?.querySelector<HTMLElement>('.excalidraw')?.focus()
    // The first change is reported once the file has been loaded.
    function changed(): void {
      if (!made) setBoard((made = new Board(api!, first, edit!, focus)))
      made.changed()
      // Excalidraw gives this button no name, and makes it anew when its layout changes.
      box.current?.querySelector('.main-menu-trigger:not([aria-label])')?.setAttribute('aria-label', t('menu'))
    }
    if (!api.getAppState().isLoading) changed()
    return api.onChange(changed)
  }, [api, edit, first])

  useEffect(() => board?.load(text, file), [board, text, file])

  /** Excalidraw would keep the keys that save, and that open files and commands. */
  function passOn(event: KeyboardEvent): void {
    const id = /^[ps]$/i.test(event.key) && actions.boundTo(event.nativeEvent)
    if (!id) return
    event.preventDefault()
    event.stopPropagation()
    actions.run(id, {})
  }

  return (
    <>
      {/* A tab can move without changing its size, which Excalidraw does not notice. */}
      <div ref={box} className={css.canvas} onKeyDownCapture={passOn} onPointerEnter={() => api?.refresh()}>
        <Excalidraw
          excalidrawAPI={setApi}
          initialData={() => ({ ...(structuredClone(first.file) as object), scrollToContent: true })}
          name={place.path.replace(/^.*\/|\.excalidraw$/gi, '')}
          theme={theme}
          langCode={currentLanguage() === 'zh' ? 'zh-CN' : 'en'}
          viewModeEnabled={!edit}
          aiEnabled={false}
          validateEmbeddable={false}
          UIOptions={UI_OPTIONS}
        >
          <MainMenu>
            <MainMenu.DefaultItems.SaveAsImage />
            <MainMenu.DefaultItems.SearchMenu />
            <MainMenu.DefaultItems.Help />
            <MainMenu.DefaultItems.ChangeCanvasBackground />
          </MainMenu>
        </Excalidraw>
        {board && <LockMarks board={board} />}
      </div>
      {board && <Wishes place={place} board={board} />}
    </>
  )
}

function LockMarks({ board }: { board: Board }): ReactNode {
  return useStore(board.state, (state) => state.locked).map(({ x, y, width, height }, index) => (
    <div key={index} className={css.locked} style={{ left: x, top: y, width, height }}>
      <Lock role="img" aria-label={t('locked')} />
    </div>
  ))
}

function Wishes({ place, board }: { place: FilePlace; board: Board }): ReactNode {
  const count = useStore(board.state, (state) => state.selected)
  return (
    <WishBar
      place={place}
      selectionSource={board}
      prompt={count > 0 ? t('change', { count }) : t('draw')}
      resting="bar"
    />
  )
}
