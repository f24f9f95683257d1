import { serve } from './jobs.ts'
import { draw } from './pdf-draw.ts'
import { join } from './pdf-join.ts'

void serve({ draw, join })
