import { serve } from './jobs.ts'
import { prepare } from './prepare.ts'

void serve({ prepare })
