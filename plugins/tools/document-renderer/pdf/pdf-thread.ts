import { serve } from '../jobs.ts'
import { draw } from './draw.ts'
import { join } from './join.ts'

void serve({ draw, join })
