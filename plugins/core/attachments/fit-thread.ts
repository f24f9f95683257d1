// Decodes an image, and makes it one that every provider takes.
import { createRequire } from 'node:module'
import { parentPort, workerData } from 'node:worker_threads'
import type Vips from 'wasm-vips'
import type { FitJob, FitOutcome } from './contract.ts'

/** A small file can unpack to far more than memory holds, so this is checked before any pixel is decoded. */
const MAX_MEGAPIXELS = 120
/** The strictest provider's limit, in a request with many images. */
const MAX_SIDE = 2000
/** Under 5 MB as base64. */
const MAX_BYTES = 3.5 * 1024 * 1024

function encode(image: Vips.Image, lossless: boolean): { bytes: Uint8Array; mediaType: string } {
  const png = lossless && image.pngsaveBuffer({ keep: 'none' })
  if (png && png.length <= MAX_BYTES) return { bytes: png, mediaType: 'image/png' }
  const jpeg = (Q: number): Uint8Array => image.jpegsaveBuffer({ Q, keep: 'none', background: [255] })
  const fine = jpeg(85)
  return { bytes: fine.length <= MAX_BYTES ? fine : jpeg(50), mediaType: 'image/jpeg' }
}

function fit(vips: typeof Vips, { bytes, mediaType }: FitJob): FitOutcome {
  const header = vips.Image.newFromBuffer(bytes)
  const { width, height } = header
  if (width * height > MAX_MEGAPIXELS * 1e6)
    return { fault: `has ${width}×${height} pixels, over the limit of ${MAX_MEGAPIXELS} million.` }

  const numberAt = (field: string): number => (header.getTypeof(field) ? header.getInt(field) : 1)
  const orientation = numberAt('orientation')
  const animated = numberAt('n-pages') > 1
  // Decoded even if it goes as it is: a provider would refuse a damaged one in every later request.
  const image = vips.Image.thumbnailBuffer(bytes, MAX_SIDE, {
    size: 'down',
    output_profile: 'srgb',
    option_string: 'fail_on=error',
  }).copyMemory()

  // Orientations from 5 on swap the sides.
  const upright = orientation >= 5 ? `${height}×${width}` : `${width}×${height}`
  const changes = [
    orientation > 1 && 'turned upright',
    animated && 'cut to its first frame',
    Math.max(width, height) > MAX_SIDE && `scaled from ${upright} to ${image.width}×${image.height} pixels`,
  ].filter(Boolean)
  if (changes.length === 0 && bytes.length <= MAX_BYTES) return {}
  return { changed: { ...encode(image, mediaType !== 'image/jpeg'), how: changes.join(' and ') || 'compressed' } }
}

async function main(job: FitJob): Promise<FitOutcome> {
  const start = createRequire(job.library)(job.library) as typeof Vips
  // Setting this variable keeps the library's warnings out of the output of `bridle run`.
  const vips = await start({ dynamicLibraries: [], preRun: [({ ENV }) => void (ENV.VIPS_WARNING = '0')] })
  try {
    return fit(vips, job)
  } catch {
    return { fault: 'is damaged or incomplete, so it cannot be shown.' }
  }
}

void main(workerData as FitJob).then((outcome) => parentPort!.postMessage(outcome))
