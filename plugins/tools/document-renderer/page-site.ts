// All that the built-in renderer's page can reach: its own files, and the one document.
import { BridleError, type PageFile } from '#sdk'
import type { PageRules } from '#sdk/node'

export const HOST = 'document.localhost'

const FILES: Record<string, () => Promise<{ default: string }>> = {
  '/page.js': () => import('virtual:document-page/page.js'),
  '/mathjax-stix2.js': () => import('virtual:document-page/mathjax-stix2.js'),
  '/docx_parser_bg.wasm': () => import('virtual:document-page/docx_parser_bg.wasm'),
  '/pptx_parser_bg.wasm': () => import('virtual:document-page/pptx_parser_bg.wasm'),
  '/xlsx_parser_bg.wasm': () => import('virtual:document-page/xlsx_parser_bg.wasm'),
}
const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  'worker-src blob:',
  "connect-src 'self' blob: data:",
  "style-src 'unsafe-inline'",
  'img-src blob: data:',
  'font-src blob: data:',
].join('; ')
const HTML =
  '<!doctype html><meta charset="utf-8"><title>Document</title><script type="module" src="/page.js"></script><body style="margin:0">'

export function siteFor(document: Uint8Array): PageRules {
  async function fileAt({ pathname }: URL): Promise<PageFile> {
    if (pathname === '/')
      return { bytes: Buffer.from(HTML), mediaType: 'text/html', headers: { 'Content-Security-Policy': POLICY } }
    if (pathname === '/document') return { bytes: document, mediaType: 'application/octet-stream' }
    const load = FILES[pathname]
    if (!load) throw new BridleError('FS_NOT_FOUND', pathname)
    const mediaType = pathname.endsWith('.js') ? 'text/javascript' : 'application/wasm'
    return { bytes: Buffer.from((await load()).default, 'base64'), mediaType, headers: { 'Content-Encoding': 'gzip' } }
  }
  return { serves: (hostname) => hostname === HOST, fileAt, wayTo: async () => undefined }
}
