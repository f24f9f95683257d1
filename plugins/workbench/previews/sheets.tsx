import { type XlsxSelectionContext, XlsxSheetViewer, XlsxWorkbook } from '@silurus/ooxml/xlsx'
import wasmUrl from 'virtual:xlsx-parser'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { FilePlace } from '#sdk'
import { OFFICE_OPTIONS } from '#sdk/shared/office-options'
import { bytesOfBase64, Notice, SegmentedControl, Spinner } from '#sdk/ui'
import { t } from './messages.ts'
import css from './pages.module.css'
import { type PlaceMemory, usePlaceMemory } from './places.ts'
import { Zoom } from './zoom.tsx'

type Viewer = ReturnType<typeof XlsxSheetViewer.fromWorkbook>

/** A workbook as a grid. It is only ever painted on a canvas, and its links do nothing. */
export default function Sheets({ cwd, path, base64 }: FilePlace & { base64: string }): ReactNode {
  const memory = usePlaceMemory({ cwd, path })
  const [{ workbook, error }, setState] = useState<{ workbook?: XlsxWorkbook; error?: Error }>({})
  useEffect(() => {
    let isWanted = true
    import('@silurus/ooxml/math')
      .then(({ math }) => XlsxWorkbook.load(bytesOfBase64(base64).buffer, { ...OFFICE_OPTIONS, math, wasmUrl }))
      .then(
        (loaded) => (isWanted ? setState({ workbook: loaded }) : loaded.destroy()),
        (failure: Error) => isWanted && setState({ error: failure }),
      )
    return () => void (isWanted = false)
  }, [base64])
  useEffect(() => () => workbook?.destroy(), [workbook])

  if (error) return <Notice tone="error">{t('badPdf', { path, reason: error.message })}</Notice>
  return workbook && memory ? <Grid workbook={workbook} path={path} memory={memory} /> : <Spinner />
}

function Grid({ workbook, path, memory }: { workbook: XlsxWorkbook; path: string; memory: PlaceMemory }): ReactNode {
  const holder = useRef<HTMLDivElement>(null)
  const viewer = useRef<Viewer>(undefined)
  const [chosen, setChosen] = useState(memory.get().sheet)
  const [zoom, setZoom] = useState(memory.get().zoom ?? 1)
  const [cell, setCell] = useState<Selected>()
  const [failure, setFailure] = useState<string>()
  const names = workbook.sheetNames
  const index = names.includes(chosen!)
    ? names.indexOf(chosen!)
    : Math.max(
        0,
        names.findIndex((_, at) => !workbook.isHidden(at)),
      )
  const label = t('grid', { path })

  useEffect(() => {
    const box = holder.current!
    const canvas = box.appendChild(document.createElement('canvas'))
    canvas.style.cssText = 'width: 100%; height: 100%'
    let [isWanted, isPlaced] = [true, false]
    const made = XlsxSheetViewer.fromWorkbook(canvas, workbook, {
      enableHyperlinks: false,
      cellScale: memory.get().zoom,
      onScaleChange: (scale) => (memory.set({ zoom: scale }), setZoom(scale)),
      onViewportChange: (offset) => isPlaced && box.clientHeight > 0 && memory.set(offset),
      onSelectionContextChange: (context) => setCell(selectedIn(context)),
      onPartFailure: ({ message }) => setFailure(message),
      onError: ({ message }) => setFailure(message),
    })
    viewer.current = made
    box.querySelector('[role=region]')?.setAttribute('aria-label', label)
    const shown = made.goToSheet(index)
    async function returnToPlace(): Promise<void> {
      const { x = 0, y = 0 } = memory.get()
      await shown
      if (!isWanted || box.clientHeight === 0) return
      await made.setViewportOffset({ x, y })
      isPlaced = true
    }
    // Also when the tab comes back into view, which it does scrolled to the top.
    const observer = new ResizeObserver(
      () => void returnToPlace().catch(({ message }: Error) => isWanted && setFailure(message)),
    )
    observer.observe(box)
    return () => {
      isWanted = false
      observer.disconnect()
      made.destroy()
      box.replaceChildren()
      setCell(undefined)
      setFailure(undefined)
    }
  }, [workbook, index, memory, label])

  function choose(sheet: string): void {
    memory.set({ sheet, x: 0, y: 0 })
    setChosen(sheet)
  }

  return (
    <>
      <div className={css.bar}>
        <output className={css.label} aria-label={t('selectedCell')}>
          {cell && <b>{cell.address}</b>} {cell?.text} {cell?.formula && <code>={cell.formula}</code>}
        </output>
        <Zoom zoom={zoom} onChange={(next) => viewer.current?.setScale(next)} />
      </div>
      {failure && (
        <Notice banner tone="error">
          {t('badPdf', { path, reason: failure })}
        </Notice>
      )}
      <div ref={holder} className={css.grid} />
      <div className={css.sheets}>
        <SegmentedControl
          size="sm"
          label={t('sheet')}
          value={names[index]}
          options={names.map((name, at) => ({
            value: name,
            label: workbook.isHidden(at) ? t('hiddenSheet', { name }) : name,
          }))}
          onChange={choose}
        />
      </div>
    </>
  )
}

interface Selected {
  address: string
  text?: string
  formula?: string
}

function selectedIn(context: XlsxSelectionContext | null): Selected | undefined {
  if (context?.kind !== 'range') return undefined
  const { row, col } = context.selection.activeCell
  const cell = context.cells.find(({ address }) => address.row === row && address.col === col)
  return { address: `${lettersOf(col)}${row}`, text: cell?.displayText, formula: cell?.formula }
}

function lettersOf(column: number): string {
  return column < 1 ? '' : lettersOf(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26))
}
