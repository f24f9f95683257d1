import { serve } from './jobs.ts'
import { prepare } from './prepare.ts'
import { plainWorkbook } from './sheets/plain.ts'
import { trim } from './sheets/trim.ts'

void serve({ prepare, trim, plainWorkbook })
