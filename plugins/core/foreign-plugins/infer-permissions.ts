import type { PluginPermissions } from '#sdk'
import { WORKSPACE_FOLDER } from './granted.ts'
import { wantedOfOthers } from './service-names.ts'

/** What the compiler saw of a plugin. */
export interface Findings {
  /** Its own files, without comments and types, with double quotes, and with `FETCH_MARK` for the global `fetch`. */
  own: string[]
  /** Node's modules that it or a dependency imports, without `node:`. */
  builtins: Set<string>
  /** It or a dependency counts on a global or an addon that an isolate lacks. */
  nodeGlobals: boolean
  /** It was written for dsh. */
  dsh: boolean
}

/** The word in a string, in a pattern or as a method's name is not marked. */
export const FETCH_MARK = '__globalFetch'

/** A use of a service: as a member, by `get`, or in a list to inject. */
function service(name: string): RegExp {
  return new RegExp(String.raw`[cC]tx\??\.${name}\b|\.get(\?\.)?\("${name}"|\binject\b[=:(]\[[^\]]{0,400}"${name}"`)
}

/** What in a plugin's own code shows that it needs a permission. A miss is safe: the kernel refuses the call. */
const SIGNS = {
  'sessions.read': [
    /session\/event|agent\/(pre-step|created|session-start|status|disposed)|llm\/stream/,
    /"((turn|step)\/(start|end)|(user|assistant)\/message|tool\/(call|result))"/,
    /deriveMessages|snapshotEvents|requestHeader|[sS]ession\??\.events\b|\b(sessions|agents)\??\.(list|roots|open|get)\(/,
  ],
  prompt: [/systemPrompt|agent\/pre-step/],
  'agent.drive': [
    /\.(followup|steer|deferContext)(\?\.)?\(|[aA]gent\??\.(inject|cancel|pause|resume|send)(\?\.)?\(/,
    /agent\/turn-stopping|additionalContexts|\.startContinuable\(/,
  ],
  'tools.intercept': [
    /"(tools\/((pre-|post-)?execute|result)|approval\/request)"|on\("fs\/observed"|\.guard(\?\.)?\(|tools\.restrict\(/,
  ],
  llm: [/\.llm\b|get\("llm"|registerAdapter|installModelSelection|agent\/request|llm\/stream/],
  attachments: [service('attachments')],
  subagents: [service('subagents')],
  presets: [/\.standingKeyFor\(/],
  web: [/\bweb\??\.search(\?\.)?\(/],
  settings: [service('settings'), /installSettingsSection/],
  subprocess: [service('subprocess'), /"(node:)?child_process"/],
}

const USES_FILES = /"fs"[,\]]|get\("fs"|(ctx|Ctx|workspace)\.fs\b/
const WRITES_FILES = /\.(writeText|editText|writeBytes)\(|\.fs\.(mkdir|remove|rename)\(/
const USES_NODE_FILES = /(from|import\(|require\()"(node:)?fs(\/promises)?"/
const WRITES_NODE_FILES = /\b(writeFile|appendFile|copyFile|createWriteStream|unlink|rename|rm)(Sync)?\(/
/** The session's folder, a path among a tool's parameters, or a relative one that is spelled out. */
const MEANS_WORKSPACE =
  /\.cwd\b|\b\w*([pP]ath|[fF]ile|[dD]ir(ectory)?)s?:\{(type|description|required):|\b(\w+Sync|(read|write|append)File|readdir)\("(?!\/)/
const WEB_FETCH = /\bweb\??\.fetch(\?\.)?\(/
/** An isolate's `fetch` reads an answer whole. */
const STREAMS = /\.body\??\.(getReader|pipeThrough)|for await\([^)]*\.body\)/
const NETWORK_MODULES = ['http', 'https', 'http2', 'tls']
const ADDRESS = /["`]https?:\/\/([a-z\d.-]*[a-z\d](?::\d+)?)(?=[/"`?]|:?\$\{)/gi
/** It builds a host's name, or one of its tools takes an address. */
const OPEN_ADDRESS = /`https?:\/\/([\w.-]*[.-])?\$\{|\burls?:\{(type|description|required):/
/** Addresses that name a vocabulary, or stand in a sample. */
const NO_SERVER = /(^|\.)(w3\.org|json-schema\.org|openxmlformats\.org|purl\.org|invalid)$/
/** As in `new URL(request.url, "http://localhost")`. */
const BASE_FOR_PARSING = /new URL\([^,()]{1,80},"http:\/\/[\w.]+\/?"\)/g
const KEY_NAME = /"([A-Z][A-Z\d_]{0,50}_(?:KEY|TOKEN|SECRET|PASSWORD))"/g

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
  const hosts = [...text.replaceAll(BASE_FOR_PARSING, '').matchAll(ADDRESS)]
    .map(([, host]) => host!.toLowerCase())
    .filter((host) => !NO_SERVER.test(host))
  if (!fetches || (hosts.length > 0 && !OPEN_ADDRESS.test(text))) return hosts
  // The wildcard covers the names on the internet.
  return ['*', ...hosts.filter((host) => /^([^.]+|[\d.:]+)$|\.localhost\b/.test(host))]
}

function workspaceUse(code: string, runsPrograms: boolean): PluginPermissions {
  const direct = (USES_NODE_FILES.test(code) || runsPrograms) && MEANS_WORKSPACE.test(code)
  if (!direct && !USES_FILES.test(code)) return {}
  const writes = WRITES_FILES.test(code) || (direct && (runsPrograms || WRITES_NODE_FILES.test(code)))
  return { [writes ? 'fs.write' : 'fs.read']: [WORKSPACE_FOLDER] }
}

function replacedTools(code: string, builtIn: string[]): string[] {
  const isNamed = (tool: string): boolean =>
    new RegExp(String.raw`(\bname:|TOOL_NAME=)"${tool}"`).test(code) && /\.register\(/.test(code)
  return builtIn.filter((tool) => isNamed(tool) || (tool === 'web_search' && code.includes('registerSearchProvider')))
}

/** `configs` are those of its rows, where the address of a service often stands. */
export function inferPermissions(
  { own, builtins, nodeGlobals, dsh }: Findings,
  configs: object[],
  builtInTools: string[],
): PluginPermissions {
  const code = own.join('\n')
  const text = code + JSON.stringify(configs)
  const switches = Object.entries(SIGNS).flatMap(([name, signs]) => (signs.some((sign) => sign.test(code)) ? name : []))
  const runsPrograms = switches.includes('subprocess')
  // A script of its own that it starts is not among the files that were read.
  const fetches =
    code.includes(FETCH_MARK) || WEB_FETCH.test(code) || (runsPrograms && code.includes('process.execPath'))
  const connects = fetches || NETWORK_MODULES.some((name) => builtins.has(name))
  const lists = {
    net: connects ? hostsIn(text, fetches) : [],
    credentials: service('credentials').test(code) ? [...text.matchAll(KEY_NAME)].map(([, name]) => name!) : [],
    'tools.replace': replacedTools(code, builtInTools),
    services: dsh ? wantedOfOthers(code) : [],
  }
  return {
    ...Object.fromEntries(switches.map((name) => [name, true])),
    ...((builtins.size > 0 || nodeGlobals || runsPrograms || (fetches && STREAMS.test(code))) && { node: true }),
    ...workspaceUse(code, runsPrograms),
    ...Object.fromEntries(
      Object.entries(lists).flatMap(([name, items]) => (items.length > 0 ? [[name, [...new Set(items)].sort()]] : [])),
    ),
  }
}
