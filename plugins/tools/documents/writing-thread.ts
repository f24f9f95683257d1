import 'core-js/es/array/to-sorted.js'
import { refused } from './formats.ts'
import { type Jobs, serve } from './jobs.ts'

const write: Jobs['write'] = async (input) => {
  if (input.format === 'xlsx') return (await import('./write-xlsx.ts')).writeXlsx(input.sheets ?? [], input)
  const blocks = (await import('./blocks.ts')).parseBlocks(input.markdown ?? '')
  if (blocks.every(({ kind }) => kind === 'rule')) throw refused('"markdown" has no text.')
  if (input.format === 'docx') return (await import('./write-docx.ts')).writeDocx(blocks, input)
  return (await import('./write-pptx.ts')).writePptx(blocks, input)
}

void serve({ write }, refused)
