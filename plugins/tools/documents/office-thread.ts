import 'core-js/es/array/to-reversed.js'
import 'core-js/es/array/to-sorted.js'
import { editText } from './edit-text.ts'
import { serve } from './jobs.ts'
import { OfficePackage } from './office-package.ts'
import { readAsXlsx, readOffice } from './read-office.ts'
import { readCsv, readText } from './read-text.ts'

void serve({
  async edit({ format, bytes, cells = {}, ...changes }) {
    const file = new OfficePackage(format, bytes)
    return format === 'xlsx' ? (await import('./edit-xlsx.ts')).editXlsx(file, cells) : editText(file, format, changes)
  },
  async read(input) {
    if ('bytes' in input) return readOffice(input.format, input.bytes, input)
    if (input.format !== 'xlsx') return (input.format === 'csv' ? readCsv : readText)(input.text, input)
    const { storedAs, book } = (await import('./exported-workbook.ts')).openExported(input.text)
    return readAsXlsx(storedAs, book, input)
  },
})
