import { lazy, type ReactNode, useState } from 'react'
import type { Context } from '#sdk'
import { type FilePreviewProps, LoadState, Notice, useCall } from '#sdk/ui'
import { t } from './messages.ts'
import css from './previews.module.css'

export const name = 'previews'
export const inject = ['slots']

const MarkdownPreview = lazy(() => import('./markdown.tsx'))
const Pdf = lazy(() => import('./pdf.tsx'))
const OfficePreview = lazy(() => import('./office.tsx'))

export function apply({ slots }: Context): void {
  slots.add('filePreview', { id: 'markdown', matches: /\.(md|markdown)$/i, hasSource: true, view: MarkdownPreview })
  slots.add('filePreview', { id: 'svg', matches: /\.svg$/i, hasSource: true, view: SvgPreview })
  slots.add('filePreview', { id: 'image', matches: /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i, view: ImagePreview })
  slots.add('filePreview', { id: 'pdf', matches: /\.pdf$/i, view: PdfPreview })
  slots.add('filePreview', {
    id: 'office',
    matches: /\.((doc|xls|ppt)[xm]?|(dot|xlt|pot|pps)[xm]|ods)$/i,
    view: OfficePreview,
  })
}

/** As an image, it runs no script and loads nothing. */
function SvgPreview({ path, text }: FilePreviewProps): ReactNode {
  return <Picture key={text} path={path} source={`data:image/svg+xml,${encodeURIComponent(text.toWellFormed())}`} />
}

function ImagePreview(file: FilePreviewProps): ReactNode {
  // The browser tells a bitmap's format from its bytes.
  return (
    <Bytes
      key={file.version}
      {...file}
      draw={(base64) => <Picture path={file.path} source={`data:image/png;base64,${base64}`} />}
    />
  )
}

function PdfPreview(file: FilePreviewProps): ReactNode {
  return (
    <Bytes key={file.version} {...file} draw={(base64) => <Pdf cwd={file.cwd} path={file.path} base64={base64} />} />
  )
}

function Bytes({ cwd, path, draw }: FilePreviewProps & { draw(this: void, base64: string): ReactNode }): ReactNode {
  const { value, error } = useCall('files.bytes', { cwd, path })
  return value ? draw(value.base64) : <LoadState error={error} />
}

function Picture({ path, source }: { path: string; source: string }): ReactNode {
  const [broken, setBroken] = useState(false)
  if (broken) return <Notice tone="error">{t('badImage', { path })}</Notice>
  return (
    <div className={css.picture}>
      <img src={source} alt={path} onError={() => setBroken(true)} />
    </div>
  )
}
