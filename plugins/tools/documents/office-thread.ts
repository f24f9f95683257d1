import 'core-js/es/array/to-sorted.js'
import { editDocx } from './edit-docx.ts'
import { serve } from './jobs.ts'
import { OfficePackage } from './office-package.ts'
import { readDocx } from './read-docx.ts'
import { readPptx } from './read-pptx.ts'
import { readCsv, readText } from './read-text.ts'
import { readXlsx } from './read-xlsx.ts'

const READERS = { docx: readDocx, xlsx: readXlsx, pptx: readPptx }

void serve({
  async edit({ format, bytes, replace = [], cells = {} }) {
    const file = new OfficePackage(format, bytes)
    return format === 'docx' ? editDocx(file, replace) : (await import('./edit-xlsx.ts')).editXlsx(file, cells)
  },
  async read(input) {
    if ('bytes' in input) return READERS[input.format](new OfficePackage(input.format, input.bytes), input)
    return (input.format === 'csv' ? readCsv : readText)(input.text, input)
  },
})
