import { type PDFDocumentProxy, type RenderTask, TextLayer } from 'pdfjs-dist/legacy/build/pdf.mjs'
import { memo, type ReactNode, useEffect, useRef, useState } from 'react'
import { Notice } from '#sdk/ui'
import { t } from './messages.ts'
import css from './pages.module.css'

/** While its width is being changed, a page is only stretched. */
const REDRAW_MS = 150
const MAX_PIXELS = 16_000_000

/** In points. */
export interface PageSize {
  width: number
  height: number
}

interface PageProps {
  pdf: PDFDocumentProxy
  number: number
  size: PageSize
  label: string
}

/** It is drawn only while it is near the view, with its text laid over it to be selected. */
export const PdfPage = memo(function PdfPage({ pdf, number, size, label }: PageProps): ReactNode {
  const figure = useRef<HTMLElement>(null)
  const paper = useRef<HTMLDivElement>(null)
  const [isNear, setIsNear] = useState(false)
  const [measured, setMeasured] = useState<{ pdf: PDFDocumentProxy; size: PageSize }>()
  const { width, height } = measured?.pdf === pdf ? measured.size : size
  const [pixels, setPixels] = useState(0)
  const [failure, setFailure] = useState<{ pdf: PDFDocumentProxy; reason: string }>()

  useEffect(() => {
    const element = figure.current!
    const near = new IntersectionObserver((changes) => setIsNear(changes.at(-1)!.isIntersecting), {
      root: element.closest('[role=document]'),
      rootMargin: '100%',
    })
    let timer: ReturnType<typeof setTimeout> | undefined
    const resized = new ResizeObserver(() => {
      element.style.setProperty('--scale', String(element.clientWidth / width))
      clearTimeout(timer)
      timer = setTimeout(
        () => setPixels(element.clientWidth * (devicePixelRatio < 1.5 ? 2 : 1) * devicePixelRatio),
        timer ? REDRAW_MS : 0,
      )
    })
    near.observe(element)
    resized.observe(element)
    return () => (near.disconnect(), resized.disconnect(), clearTimeout(timer))
  }, [width])

  useEffect(() => {
    const target = paper.current!
    if (!isNear || pixels === 0) return target.replaceChildren()
    let [isWanted, task]: [boolean, RenderTask?] = [true]
    async function draw(): Promise<void> {
      const page = await pdf.getPage(number)
      if (!isWanted) return
      const natural = page.getViewport({ scale: 1 })
      const scale = Math.min(pixels / natural.width, Math.sqrt(MAX_PIXELS / (natural.width * natural.height)))
      const viewport = page.getViewport({ scale })
      const canvas = Object.assign(document.createElement('canvas'), { width: viewport.width, height: viewport.height })
      const container = Object.assign(document.createElement('div'), { className: css.text })
      task = page.render({ canvas, viewport })
      await task.promise
      await new TextLayer({ textContentSource: await page.getTextContent(), container, viewport: natural }).render()
      const { pageWidth, pageHeight } = natural.rawDims as { pageWidth: number; pageHeight: number }
      const scaled = (points: number): string => `calc(var(--scale) * ${points}px)`
      Object.assign(container.style, { width: scaled(pageWidth), height: scaled(pageHeight) })
      if (!isWanted) return
      setMeasured({ pdf, size: natural })
      target.replaceChildren(canvas, container)
      page.cleanup()
    }
    draw().catch((error: Error) => isWanted && !pdf.loadingTask.destroyed && setFailure({ pdf, reason: error.message }))
    return () => ((isWanted = false), task?.cancel())
  }, [pdf, number, isNear, pixels])

  return (
    <figure ref={figure} className={css.page} style={{ aspectRatio: `${width} / ${height}` }} aria-label={label}>
      <div ref={paper} className={css.paper} />
      {failure?.pdf === pdf && <Notice tone="error">{t('badPdf', { path: label, reason: failure.reason })}</Notice>}
    </figure>
  )
})
