const LOCAL_ADDRESS =
  /\bhttp:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{2,5})(\/[^\s'"<>)]*)?|\b(?:listening|running|serving)\b.{0,30}?\bport:? (\d{2,5})\b/gi

/** The first page of each local server that some output announces. */
export function localAddressesIn(output: string): string[] {
  const byPort = new Map<string, string>()
  for (const [text, inUrl, path = '/', inWords] of output.matchAll(LOCAL_ADDRESS)) {
    const port = inUrl ?? inWords!
    const host = text.includes('127.0.0.1') ? '127.0.0.1' : 'localhost'
    if (Number(port) < 65_536 && !byPort.has(port))
      byPort.set(port, `http://${host}:${port}${path.replace(/[.,;]+$/, '')}`)
  }
  return [...byPort.values()]
}
