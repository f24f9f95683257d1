import { cacheCompiledCode } from '../kernel/code-cache.ts'
import { homeOf } from '../kernel/places.ts'

// The self-test leaves the home as it is.
if (!process.argv.includes('--self-test')) cacheCompiledCode(__dirname, homeOf(process.env))
void import('./main.ts')
