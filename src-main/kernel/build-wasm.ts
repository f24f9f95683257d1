import { readFileSync } from 'node:fs'
import type { Plugin } from 'vite'

/** Vite's own import of a WebAssembly module awaits at the top level, which CommonJS cannot do. */
export const inlinedWasm: Plugin = {
  name: 'inlined-wasm',
  enforce: 'pre',
  load(id) {
    if (!id.endsWith('chardetng_wasm_bg.wasm')) return undefined
    const bytes = readFileSync(id)
    const names = WebAssembly.Module.exports(new WebAssembly.Module(bytes)).map(({ name }) => name)
    return `import { __wbindgen_throw } from './chardetng_wasm_bg.js'
      const module = new WebAssembly.Module(Buffer.from('${bytes.toString('base64')}', 'base64'))
      const imports = { './chardetng_wasm_bg.js': { __wbindgen_throw: (...args) => __wbindgen_throw(...args) } }
      export const { ${names.join(', ')} } = new WebAssembly.Instance(module, imports).exports`
  },
}
