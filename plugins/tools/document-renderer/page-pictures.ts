// The library gives up a whole file for one picture that the browser cannot decode.

/** From now on such a picture is left blank. Gives the gaps so far. */
export function leaveOutBadPictures(): () => string[] {
  const decode = createImageBitmap as (...args: unknown[]) => Promise<ImageBitmap>
  let isMissing = false
  globalThis.createImageBitmap = (source: unknown, ...rest: unknown[]): Promise<ImageBitmap> =>
    decode(source, ...rest).catch((error: unknown) => {
      // The library has another way for SVG.
      if (!(source instanceof Blob) || source.type.includes('svg')) throw error
      isMissing = true
      return decode(new ImageData(1, 1))
    })
  return () => (isMissing ? ['A picture is left out, as it is damaged or in a format that cannot be drawn.'] : [])
}
