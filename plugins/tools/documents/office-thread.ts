import 'core-js/es/array/to-sorted.js'
import { editText } from './edit-text.ts'
import { serve } from './jobs.ts'
import { OfficePackage } from './office-package.ts'
import { readDocx } from './read-docx.ts'
import { readPptx } from './read-pptx.ts'
import { readCsv, readText } from './read-text.ts'
import { readXlsx } from './read-xlsx.ts'

const READERS = { docx: readDocx, xlsx: readXlsx, pptx: readPptx }

void serve({
  async edit({ format, bytes, cells = {}, ...changes }) {
    const file = new OfficePackage(format, bytes)
    return format === 'xlsx' ? (await import('./edit-xlsx.ts')).editXlsx(file, cells) : editText(file, format, changes)
  },
  async read(input) {
    if ('bytes' in input) return READERS[input.format](new OfficePackage(input.format, input.bytes), input)
    return (input.format === 'csv' ? readCsv : readText)(input.text, input)
  },
})
