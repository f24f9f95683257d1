import { BridleError, codeOf, type Documents } from '#sdk'

const MAX_CHARS = 500_000

/** Each page under its number, with tables as rows. */
export async function pdfText(
  documents: Documents,
  url: URL,
  bytes: Uint8Array,
  signal?: AbortSignal,
): Promise<string> {
  const { outline, passages, gaps, next } = await documents
    .readPdf(url.href, bytes, { maxChars: MAX_CHARS, signal })
    .catch((error: unknown) => {
      if (codeOf(error) !== 'DOCUMENT_SCANNED') throw error
      throw new BridleError(
        'WEB_REFUSED',
        `${url.href} is a PDF without text. Download it with a command, then read the file.`,
      )
    })
  const lines = passages.flatMap(({ place, text, row }, index) => {
    const cells = row?.cells.map((cell) => cell.text.replaceAll('|', '\\|').replaceAll('\n', ' '))
    return [
      ...(place === passages[index - 1]?.place ? [] : [`\n[${place}]`]),
      cells ? `| ${cells.join(' | ')} |` : text,
    ]
  })
  const notes = [
    `pdf: ${outline}`,
    ...gaps,
    ...(next ? [`Not read: ${next}. Download it with a command, then read the file.`] : []),
  ]
  return [...notes.map((note) => `[${note}]`), ...lines].join('\n')
}
