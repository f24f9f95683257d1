// An element that the user points at, as text and files for a message.
import type { PageState, PointedElement } from '#sdk'
import { oneLine } from '#sdk/shared'
import { shown } from './addresses.ts'
import { t } from './messages.ts'

const MARGIN = 48
const MARK = '#e5484d'

export interface Point {
  x: number
  y: number
}

/** The page chose the HTML, so that goes as a file and not as the user's words. */
export async function messageAbout(
  { selector, html, box }: PointedElement,
  point: Point,
  { url, viewport }: PageState,
  screen: HTMLCanvasElement,
): Promise<{ text: string; files: File[] }> {
  const scale = screen.width / viewport.width
  const [left, top] = [Math.max(box.x - MARGIN, 0), Math.max(box.y - MARGIN, 0)]
  const width = Math.min(box.x + box.width + MARGIN, viewport.width) - left
  const height = Math.min(box.y + box.height + MARGIN, viewport.height) - top
  const canvas = new OffscreenCanvas(Math.max(width * scale, 1), Math.max(height * scale, 1))
  const pen = canvas.getContext('2d')!
  pen.setTransform(scale, 0, 0, scale, -left * scale, -top * scale)
  pen.drawImage(screen, 0, 0, viewport.width, viewport.height)
  Object.assign(pen, { strokeStyle: MARK, lineWidth: 3 })
  pen.rect(box.x, box.y, box.width, box.height)
  // In a canvas or a picture, the element alone does not say what is meant.
  if (/^<(canvas|img|svg|video|iframe)/.test(html)) {
    pen.moveTo(point.x + 14, point.y)
    pen.arc(point.x, point.y, 14, 0, 2 * Math.PI)
  }
  pen.stroke()
  const words = {
    selector: oneLine(selector, 120).replaceAll('`', ''),
    address: oneLine(shown(url).split(/[?#]/)[0]!, 120),
  }
  return {
    text: t('pointed', { ...words, x: Math.round(point.x), y: Math.round(point.y) }),
    files: [
      new File([await canvas.convertToBlob()], 'element.png', { type: 'image/png' }),
      new File([html], 'element.html', { type: 'text/html' }),
    ],
  }
}
