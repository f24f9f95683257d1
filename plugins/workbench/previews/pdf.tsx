import type { PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs'
import { type CSSProperties, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react'
import type { FilePlace } from '#sdk'
import { Badge, Notice, Spinner } from '#sdk/ui'
import { t } from './messages.ts'
import { openPdf } from './open-pdf.ts'
import css from './pages.module.css'
import { type PageSize, PdfPage } from './pdf-page.tsx'
import { type PlaceMemory, usePlaceMemory } from './places.ts'
import { Zoom } from './zoom.tsx'

/** Later pages are taken to be like the last of these until they are drawn. */
const MEASURED_PAGES = 500

interface Opened {
  pdf: PDFDocumentProxy
  sizes: PageSize[]
  isStart?: boolean
}

interface PdfProps extends FilePlace {
  base64: string
  unit?: 'page' | 'slide'
  /** Shown under the page of that number. */
  notes?: Record<string, string>
  /** These are only the first pages, and the rest is on its way. */
  isStart?: boolean
}

type PagesProps = Opened & Pick<PdfProps, 'path' | 'notes'> & { unit: 'page' | 'slide'; memory: PlaceMemory }

async function measured(pdf: PDFDocumentProxy): Promise<Opened> {
  const sizeOf = async (index: number): Promise<PageSize> => (await pdf.getPage(index + 1)).getViewport({ scale: 1 })
  const first = await sizeOf(0)
  const known = await Promise.all(
    Array.from({ length: Math.min(pdf.numPages, MEASURED_PAGES) }, (_, index) => sizeOf(index).catch(() => first)),
  )
  return { pdf, sizes: Array.from({ length: pdf.numPages }, (_, index) => known[index] ?? known.at(-1)!) }
}

/** When `base64` changes, the pages from before stay until the new ones are drawn. */
export default function Pdf({ cwd, path, base64, unit = 'page', notes, isStart }: PdfProps): ReactNode {
  const memory = usePlaceMemory({ cwd, path })
  const [{ opened, error }, setState] = useState<{ opened?: Opened; error?: Error }>({})
  useEffect(() => {
    const task = openPdf(base64)
    task.promise.then(measured).then(
      (next) => task.destroyed || setState({ opened: { ...next, isStart } }),
      (failure: Error) => task.destroyed || setState({ error: failure }),
    )
    return () => void task.destroy()
  }, [base64, isStart])

  if (error)
    return (
      <Notice tone="error">
        {t(error.name === 'PasswordException' ? 'locked' : 'badPdf', { path, reason: error.message })}
      </Notice>
    )
  return opened && memory ? <Pages {...opened} path={path} unit={unit} notes={notes} memory={memory} /> : <Spinner />
}

function Pages({ pdf, sizes, isStart, path, unit, notes, memory }: PagesProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null)
  const [zoom, setZoom] = useState(memory.get().zoom ?? 1)
  const [current, setCurrent] = useState(0)
  const labelOf = (index: number): string => t(unit, { number: index + 1, total: sizes.length })
  const pagesIn = (box: HTMLElement): HTMLElement[] => [...box.children] as HTMLElement[]

  useLayoutEffect(() => {
    const box = scroller.current!
    function returnToPlace(): void {
      const { page = 0 } = memory.get()
      const element = pagesIn(box)[Math.floor(page)] ?? pagesIn(box).at(-1)!
      box.scrollTop = page && element.offsetTop + (page % 1) * element.offsetHeight
    }
    // Also when the tab comes back into view, which it does scrolled to the top.
    const observer = new ResizeObserver(returnToPlace)
    observer.observe(box)
    returnToPlace()
    return () => observer.disconnect()
  }, [memory, sizes, zoom])

  function notePlace(): void {
    const box = scroller.current!
    if (box.clientHeight === 0 || (isStart && (memory.get().page ?? 0) >= sizes.length)) return
    const pages = pagesIn(box)
    const indexAt = (offset: number): number =>
      Math.max(
        0,
        pages.findLastIndex(({ offsetTop }) => offsetTop <= offset),
      )
    const index = indexAt(box.scrollTop)
    const { offsetTop, offsetHeight } = pages[index]!
    memory.set({ page: index + Math.max(0, Math.min(0.999, (box.scrollTop - offsetTop) / offsetHeight)) })
    // The line that counts moves down as the end nears, so that the last page is reached.
    setCurrent(indexAt(box.scrollTop + (box.clientHeight * box.scrollTop) / (box.scrollHeight - box.clientHeight || 1)))
  }

  return (
    <>
      <div className={css.bar}>
        <span className={css.label}>{isStart ? t('layingOut') : labelOf(Math.min(current, sizes.length - 1))}</span>
        <Zoom zoom={zoom} onChange={(next) => (memory.set({ zoom: next }), setZoom(next))} />
      </div>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so the keyboard must reach it. */}
      <div ref={scroller} className={css.pages} role="document" aria-label={path} tabIndex={0} onScroll={notePlace}>
        {sizes.map((size, index) => (
          <div key={index} className={css.item} style={{ '--zoom': zoom } as CSSProperties}>
            <PdfPage pdf={pdf} number={index + 1} size={size} label={labelOf(index)} />
            {notes?.[index + 1] && (
              <p className={css.notes}>
                <Badge>{t('notes')}</Badge> {notes[index + 1]}
              </p>
            )}
          </div>
        ))}
      </div>
    </>
  )
}
