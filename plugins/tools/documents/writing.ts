// One call of `write_document`, from its arguments to the file's bytes.
import { BridleError, type DocumentRenderer, type ToolExecution } from '#sdk'
import { targetOf } from '#sdk/shared/call-target'
import type { WriteArgs } from './arguments.ts'
import { MAX_FILE_BYTES, MIB } from './formats.ts'
import type { OfficeFormat, WriteInput, Written } from './jobs.ts'
import { bytesOf } from './reading.ts'
import { runJob } from './threads.ts'
import { headingPagesOf } from './write-contents-pages.ts'
import { MAX_PICTURES, picturesOf } from './write-sources.ts'

const TEMPLATE_NAMES: Partial<Record<OfficeFormat, RegExp>> = { docx: /\.do[ct]x$/i, pptx: /\.p[po]tx$/i }

/** The Office format that is written, which a PDF is then made from. An argument that it has no use for is an error. */
export function sourceFormatOf(format: OfficeFormat | 'pdf', args: WriteArgs): OfficeFormat {
  const { markdown, sheets = [], template, theme, slides } = args
  const isDeck = slides === true || TEMPLATE_NAMES.pptx!.test(template ?? '')
  const source = format !== 'pdf' ? format : sheets.length > 0 && !markdown ? 'xlsx' : isDeck ? 'pptx' : 'docx'

  const unused = [
    source === 'xlsx' ? markdown && 'markdown' : sheets.length > 0 && 'sheets',
    source === 'xlsx' && template && 'template',
    source !== 'pptx' && slides && 'slides',
    source !== 'pptx' && theme === 'dark' && 'theme: dark',
  ].find(Boolean)
  if (unused) throw new BridleError('BAD_ARGUMENTS', `This .${format} file has no use for "${unused}". Leave it out.`)
  if (template && theme) throw new BridleError('BAD_ARGUMENTS', 'A template has its own colours. Leave "theme" out.')
  if (template && !TEMPLATE_NAMES[source]!.test(template))
    throw new BridleError(
      'BAD_ARGUMENTS',
      `The template must be a .${source} or .${source.replace(/..x$/, 'otx')} file.`,
    )
  return source
}

/** `source` is the Office file, which is also `bytes` unless a PDF was asked for. */
export async function writeDocument(
  call: ToolExecution<WriteArgs>,
  { format, path, renderer }: { format: OfficeFormat | 'pdf'; path: string; renderer?: DocumentRenderer },
): Promise<Written & { source: Uint8Array }> {
  const { arguments: args, signal } = call
  const options = { path, signal }
  const input: WriteInput = { ...args, format: sourceFormatOf(format, args), ...(await readSources(call)) }
  const toPdf = async (bytes: Uint8Array): ReturnType<DocumentRenderer['toPdf']> => {
    if (!renderer)
      throw new BridleError('DOCUMENT_REFUSED', 'The plugin that makes PDFs is off. Write a .docx or a .pptx.')
    return renderer.toPdf({ path, format: input.format, bytes }, signal)
  }
  let written = await runJob('write', { ...input, isTrial: true }, options)
  const { contents } = written
  if (contents) {
    // Page numbers are only known once the pages are laid out.
    const headingPages = await toPdf(written.bytes)
      .then(({ bytes }) => runJob('readPdf', { bytes }, options))
      .then(({ passages }) => headingPagesOf(contents, passages))
      .catch(() => signal.throwIfAborted())
    written = await runJob('write', { ...input, headingPages: headingPages ?? undefined }, options)
    if (!headingPages)
      written.remarks.push('The contents have no page numbers, as the pages of the headings could not be found.')
    else if (format !== 'pdf')
      written.remarks.push('Word may break pages elsewhere. F9 there updates the page numbers of the contents.')
  }
  const { bytes: source, remarks } = written
  if (format !== 'pdf') return { bytes: source, source, remarks }
  const { bytes, gaps } = await toPdf(source)
  if (gaps.length > 0)
    throw new BridleError(
      'DOCUMENT_REFUSED',
      `${path} was not written, as the PDF would lack something. Write a .${input.format}, or leave that out. ${gaps.join(' ')}`,
    )
  return { bytes, source, remarks }
}

async function readSources(call: ToolExecution<WriteArgs>): Promise<Pick<WriteInput, 'pictures' | 'templateBytes'>> {
  const { fs } = call.agent.workspace
  const { template } = call.arguments
  const pictures = new Map<string, Uint8Array>()
  let size = 0
  const paths = picturesOf(call.arguments)
  const tooMany = (): BridleError =>
    new BridleError(
      'DOCUMENT_TOO_LARGE',
      `A file can have ${MAX_PICTURES} pictures, of ${MAX_FILE_BYTES / MIB} MiB in all. Use fewer or smaller ones.`,
    )
  if (paths.length > MAX_PICTURES) throw tooMany()
  for (const path of paths) {
    const target = await targetOf(path, call)
    // One that is missing is refused where it is used, since what looks like a picture may be quoted as code.
    if ((await fs.stat(target))?.type !== 'file') continue
    const bytes = await bytesOf(fs, target, call.signal)
    size += bytes.length
    if (size > MAX_FILE_BYTES) throw tooMany()
    pictures.set(path, bytes)
  }
  return {
    pictures,
    templateBytes: template ? await bytesOf(fs, await targetOf(template, call), call.signal) : undefined,
  }
}
