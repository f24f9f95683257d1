import { serve } from './jobs.ts'
import { prepare } from './prepare.ts'
import { plainWorkbook } from './workbook-plain.ts'
import { trim } from './workbook-trim.ts'

void serve({ prepare, trim, plainWorkbook })
