// The entry of the kernel's utility process.
import { cacheCompiledCode } from './code-cache.ts'
import { homeOf } from './places.ts'

cacheCompiledCode(__dirname, homeOf(process.env))
void import('./utility.ts')
