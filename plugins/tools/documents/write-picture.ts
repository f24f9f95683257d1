import { imageSize } from 'image-size'
import { refused } from './formats.ts'
import { isAddress } from './write-sources.ts'
import { type Box, RECTANGLE, type Size, transform } from './write-drawing.ts'
import type { Draft } from './write-package.ts'
import { tag } from './xml.ts'

const TYPES: Record<string, string> = { png: 'png', jpg: 'jpeg', gif: 'gif', bmp: 'bmp' }
const POINTS_PER_PIXEL = 0.75
/** Quarter turns by a photo's EXIF orientation. These also mirror it. */
const QUARTERS = [0, 0, 0, 2, 2, 3, 1, 1, 3]
const MIRRORED = new Set([2, 4, 5, 7])

/** Its size is as it is seen, after any turn. */
export interface Picture extends Size {
  part: string
  orientation: number
}

/** The pictures of one file, each stored once. `files` has them by their paths as written. */
export function pictureStore(draft: Draft, files: Map<string, Uint8Array>): (path: string) => Picture {
  const stored = new Map<string, Picture>()
  return (path) => {
    if (!stored.has(path)) stored.set(path, store(draft, path, files.get(path)))
    return stored.get(path)!
  }
}

function store(draft: Draft, path: string, bytes: Uint8Array | undefined): Picture {
  if (isAddress(path))
    throw refused(`pictures are not fetched. Save ${path.slice(0, 80)} in the workspace, and give its path.`)
  if (!bytes) throw refused(`there is no picture ${path}. Give its path from the workspace's folder, or leave it out.`)
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  const { width = 0, height = 0, type = '', orientation = 1 } = measured(buffer)
  const name = TYPES[type]
  if (!name || !(width > 0 && height > 0) || (type === 'png' && !buffer.includes('IEND')))
    throw refused(`${path} is not a whole PNG, JPEG, GIF or BMP picture. Convert it to PNG.`)
  const content = type === 'jpg' ? withoutExif(buffer) : bytes
  const part = draft.add(`${draft.main.split('/')[0]}/media/picture#.${name}`, `image/${name}`, content)
  const size = { w: width * POINTS_PER_PIXEL, h: height * POINTS_PER_PIXEL }
  return { part, orientation, ...unturned({ orientation }, size) }
}

function measured(bytes: Uint8Array): Partial<ReturnType<typeof imageSize>> {
  try {
    return imageSize(bytes)
  } catch {
    return {}
  }
}

/** Programs disagree on whether it turns the photo, and it may tell where the photo was taken. */
function withoutExif(jpeg: Buffer): Buffer {
  const kept = [jpeg.subarray(0, 2)]
  let at = 2
  while (at + 4 <= jpeg.length && jpeg[at] === 0xff && jpeg[at + 1] !== 0xda && jpeg[at + 1] !== 0xff) {
    const end = at + 2 + jpeg.readUInt16BE(at + 2)
    if (jpeg[at + 1] !== 0xe1) kept.push(jpeg.subarray(at, end))
    at = end
  }
  return Buffer.concat([...kept, jpeg.subarray(at)])
}

/** As large as fits, up to `most` times its own size. */
export function fitted(picture: Size, room: Size, most = 1): Size {
  const scale = Math.min(most, room.w / picture.w, room.h / picture.h)
  return { w: picture.w * scale, h: picture.h * scale }
}

/** The size that is stored for a picture that is seen at this size. */
export function unturned({ orientation }: Pick<Picture, 'orientation'>, { w, h }: Size): Size {
  return (QUARTERS[orientation] ?? 0) % 2 ? { w: h, h: w } : { w, h }
}

/** What follows a picture's names, under the prefix of its format. */
export function pictureBody(prefix: string, picture: Picture, linkId: string, box: Box): string {
  const { w, h } = unturned(picture, box)
  const turn = {
    rot: (QUARTERS[picture.orientation] ?? 0) * 5_400_000 || undefined,
    flipH: MIRRORED.has(picture.orientation) ? 1 : undefined,
  }
  const place = transform({ x: box.x + (box.w - w) / 2, y: box.y + (box.h - h) / 2, w, h }, 'a:xfrm', turn)
  const image = `<a:blip r:embed="${linkId}"/><a:stretch><a:fillRect/></a:stretch>`
  return tag(`${prefix}:blipFill`, {}, image) + tag(`${prefix}:spPr`, {}, place + RECTANGLE)
}
