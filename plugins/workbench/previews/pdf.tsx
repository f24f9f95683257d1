import './with-resolvers.ts'
import { getDocument, GlobalWorkerOptions, type PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { Virtuoso } from 'react-virtuoso'
import { bytesOfBase64, Notice, Spinner } from '#sdk/ui'
import workerUrl from './pdf-worker.ts?worker&url'
import { t } from './messages.ts'
import css from './previews.module.css'

GlobalWorkerOptions.workerSrc = workerUrl

const PAGE_PIXELS = 1600

/**
 * The character maps that Chinese PDFs name without embedding them, the symbol fonts, and the decoders of scans. The
 * window may fetch nothing, so they are modules.
 */
const DATA = import.meta.glob<string>(
  '../../../node_modules/pdfjs-dist/{cmaps/*.bcmap,standard_fonts/Foxit{Symbol,Dingbats}.pfb,wasm/{jbig2,openjpeg}.wasm}',
  { query: '?url&inline', import: 'default', exhaustive: true },
)

class BundledData {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const [, load] = Object.entries(DATA).find(([path]) => path.endsWith(`/${filename}`)) ?? []
    if (!load) throw new Error(`${filename} is not bundled.`)
    return bytesOfBase64((await load()).split(',')[1]!)
  }
}

export default function Pdf({ path, base64 }: { path: string; base64: string }): ReactNode {
  const [state, setState] = useState<{ pdf?: PDFDocumentProxy; error?: Error }>({})
  useEffect(() => {
    const task = getDocument({
      data: bytesOfBase64(base64),
      BinaryDataFactory: BundledData,
      useWorkerFetch: false,
    })
    task.promise.then(
      (pdf) => setState({ pdf }),
      (error: Error) => setState({ error }),
    )
    return () => void task.destroy()
  }, [base64])

  const { pdf, error } = state
  if (error)
    return (
      <Notice tone="error">
        {t(error.name === 'PasswordException' ? 'locked' : 'badPdf', { path, reason: error.message })}
      </Notice>
    )
  if (!pdf) return <Spinner />
  return (
    <Virtuoso
      className={css.pages}
      aria-label={path}
      role="document"
      totalCount={pdf.numPages}
      itemContent={(index) => <Page pdf={pdf} number={index + 1} />}
    />
  )
}

function Page({ pdf, number }: { pdf: PDFDocumentProxy; number: number }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null)
  const [text, setText] = useState('')
  const [failure, setFailure] = useState<string>()
  useEffect(() => {
    const sheet = canvas.current!
    async function draw(): Promise<void> {
      const page = await pdf.getPage(number)
      const { width, height } = page.getViewport({ scale: 1 })
      const viewport = page.getViewport({ scale: Math.min(PAGE_PIXELS / width, (4 * PAGE_PIXELS) / height) })
      Object.assign(sheet, { width: viewport.width, height: viewport.height })
      await page.render({ canvas: sheet, viewport }).promise
      setText((await page.getTextContent()).items.map((item) => ('str' in item ? item.str : '')).join(' '))
    }
    draw().catch((error: Error) => setFailure(error.message))
  }, [pdf, number])

  const label = t('page', { number, total: pdf.numPages })
  return (
    <figure className={css.page}>
      {failure && <Notice tone="error">{t('badPdf', { path: label, reason: failure })}</Notice>}
      {/* What a canvas holds is for screen readers. */}
      <canvas ref={canvas} width={210} height={297}>
        {text}
      </canvas>
      <figcaption>{label}</figcaption>
    </figure>
  )
}
