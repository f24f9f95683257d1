import { cacheCompiledCode } from '../kernel/code-cache.ts'
import { homeOf } from '../kernel/places.ts'

cacheCompiledCode(__dirname, homeOf(process.env))
void import('./main.ts')
