import './with-resolvers.ts'
import { getDocument, GlobalWorkerOptions, type PDFDocumentLoadingTask } from 'pdfjs-dist/legacy/build/pdf.mjs'
import { bytesOfBase64 } from '#sdk/ui'
import workerUrl from './pdf-worker.ts?worker&url'

GlobalWorkerOptions.workerSrc = workerUrl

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

export function openPdf(base64: string): PDFDocumentLoadingTask {
  return getDocument({ data: bytesOfBase64(base64), BinaryDataFactory: BundledData, useWorkerFetch: false })
}
