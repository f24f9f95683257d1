import type { PluginPermissions } from '#sdk'
import { WORKSPACE_FOLDER } from './granted.ts'

/** What the compiler saw of a plugin that declares no permissions. */
export interface Findings {
  /** Its own files, without comments and types, and with double quotes. */
  own: string[]
  /** Node's modules that it or a dependency imports, without `node:`. */
  builtins: Set<string>
  /** It or a dependency counts on a global that an isolate lacks. */
  nodeGlobals: boolean
}

/** What in a plugin's own code shows that it needs a permission. A miss is safe: the kernel refuses the call. */
const SIGNS = {
  'sessions.read': [
    /session\/event|agent\/(pre-step|created|session-start|status|disposed)|llm\/stream/,
    /"((turn|step)\/(start|end)|(user|assistant)\/message|tool\/(call|result))"/,
    /deriveMessages|snapshotEvents|requestHeader|[sS]ession\??\.events\b|\b(sessions|agents)\??\.(list|open|get)\(/,
  ],
  prompt: [/systemPrompt|agent\/pre-step/],
  'agent.drive': [
    /\.(followup|steer)(\?\.)?\(|[aA]gent\??\.(inject|cancel|pause|resume)(\?\.)?\(/,
    /agent\/turn-stopping|additionalContexts/,
  ],
  'tools.intercept': [/"(tools\/((pre-|post-)?execute|result)|approval\/request)"|on\("fs\/observed"|\.guard(\?\.)?\(/],
  llm: [/\.llm\b|get\("llm"|registerAdapter|agent\/request|llm\/stream/],
}

const USES_FILES = /"fs"[,\]]|get\("fs"|(ctx|Ctx|workspace)\.fs\b/
const WRITES_FILES = /\.(writeText|editText|writeBytes)\(|\.fs\.(mkdir|remove|rename)\(/
const FETCHES = /\bfetch\(|[.?|=:]fetch[,;)}.]/
/** An isolate's `fetch` reads an answer whole. */
const STREAMS = /\.body\??\.(getReader|pipeThrough)|for await\([^)]*\.body\)/
const NETWORK_MODULES = ['http', 'https', 'http2', 'tls']
const ADDRESS = /["`]https?:\/\/([a-z\d.-]*[a-z\d](?::\d+)?)(?=[/"`?]|:?\$\{)/gi
const COMPUTED_ADDRESS = /`https?:\/\/([\w.-]*[.-])?\$\{/

const NODE_GLOBALS = {
  process: /(?<![\w.])process\.(env|cwd|platform|arch|pid|argv|execPath|versions?|nextTick|hrtime|std\w+|on)\b/,
  Buffer: /(?<![\w.])Buffer\.[a-z]\w+\(/,
  Intl: /(?<![\w.])Intl\.[A-Z]/,
  setImmediate: /(?<![\w.])setImmediate\(/,
  crypto: /\bcrypto\.(subtle|getRandomValues)\b/,
  Response: /\bnew (Headers|Request|Response|FormData|Blob|ReadableStream|TransformStream)\(/,
}

/** A file that asks whether a global is there can do without it. */
export function usesNodeGlobals(code: string): boolean {
  return Object.entries(NODE_GLOBALS).some(([name, use]) => use.test(code) && !code.includes(`typeof ${name}`))
}

/** With none of them spelled out, the address is an option or an argument, and may be anything. */
function hostsIn(text: string, fetches: boolean): string[] {
  const hosts = [...text.matchAll(ADDRESS)].map(([, host]) => host!.toLowerCase())
  if (fetches && (hosts.length === 0 || COMPUTED_ADDRESS.test(text))) hosts.push('*')
  return [...new Set(hosts)].sort()
}

/** `configs` are those of its rows, where the address of a service often stands. */
export function inferPermissions({ own, builtins, nodeGlobals }: Findings, configs: object[]): PluginPermissions {
  const code = own.join('\n')
  const switches = Object.entries(SIGNS).filter(([, signs]) => signs.some((sign) => sign.test(code)))
  const fetches = FETCHES.test(code)
  const connects = fetches || NETWORK_MODULES.some((name) => builtins.has(name))
  const hosts = connects ? hostsIn(code + JSON.stringify(configs), fetches) : []
  return {
    ...Object.fromEntries(switches.map(([name]) => [name, true])),
    ...((builtins.size > 0 || nodeGlobals || (fetches && STREAMS.test(code))) && { node: true }),
    ...(USES_FILES.test(code) && { [WRITES_FILES.test(code) ? 'fs.write' : 'fs.read']: [WORKSPACE_FOLDER] }),
    ...(hosts.length > 0 && { net: hosts }),
  }
}
