import 'core-js/es/array/to-sorted.js'
import { editDocx } from './edit-docx.ts'
import { serve } from './jobs.ts'
import { OfficePackage } from './office-package.ts'
import { readAsXlsx, readOffice } from './read-office.ts'
import { readCsv, readText } from './read-text.ts'

void serve({
  async edit({ format, bytes, replace = [], cells = {} }) {
    const file = new OfficePackage(format, bytes)
    return format === 'docx' ? editDocx(file, replace) : (await import('./edit-xlsx.ts')).editXlsx(file, cells)
  },
  async read(input) {
    if ('bytes' in input) return readOffice(input.format, input.bytes, input)
    if (input.format !== 'xlsx') return (input.format === 'csv' ? readCsv : readText)(input.text, input)
    const { storedAs, book } = (await import('./exported-workbook.ts')).openExported(input.text)
    return readAsXlsx(storedAs, book, input)
  },
})
