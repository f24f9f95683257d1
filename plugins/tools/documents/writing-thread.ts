import 'core-js/es/array/to-sorted.js'
import { parseBlocks } from './blocks.ts'
import { refused } from './formats.ts'
import { type Jobs, serve } from './jobs.ts'

const write: Jobs['write'] = async ({ format, markdown = '', sheets = [] }) => {
  if (format === 'xlsx') return (await import('./write-xlsx.ts')).writeXlsx(sheets)
  const { blocks, remarks } = parseBlocks(markdown)
  if (blocks.every(({ kind }) => kind === 'rule')) throw refused('"markdown" has no text.')
  if (format === 'docx') return { bytes: await (await import('./write-docx.ts')).writeDocx(blocks), remarks }
  const deck = await (await import('./write-pptx.ts')).writePptx(blocks)
  return { bytes: deck.bytes, remarks: [...deck.remarks, ...remarks] }
}

void serve({ write }, refused)
