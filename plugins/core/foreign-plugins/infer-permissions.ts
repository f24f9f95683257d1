import { type PluginPermissions, WORKSPACE_FOLDER } from '#sdk'

/** What in a plugin's own code shows that it needs a permission. A miss is safe: the kernel refuses the call. */
const SIGNS = {
  'sessions.read':
    /session\/event|agent\/pre-step|llm\/stream|deriveMessages|\bsession\??\.events\b|["'`]sessions["'`]/,
  prompt: /systemPrompt|agent\/pre-step/,
  'agent.drive': /\.(followup|steer)\(|[aA]gent\??\.(inject|cancel|pause|resume)\(|agent\/turn-stopping/,
  'tools.intercept': /["'`](tools\/[\w-]+|approval\/request|fs\/observed)["'`]|\.guard\(/,
  llm: /["'`]llm["'`]|\.llm\b|agent\/request|llm\/stream/,
}

const USES_FILES = /["'`]fs["'`]\s*[,\]]|\b(ctx|workspace)\.fs\b/
const WRITES_FILES = /\.(writeText|editText|writeBytes)\(/
const USES_NETWORK = /\bfetch\b|["'](node:)?https?["']/

/** `own` is the text of its own files, without those of its dependencies. */
export function inferPermissions(own: string, importsNode: boolean): PluginPermissions {
  const switches = Object.entries(SIGNS).filter(([, sign]) => sign.test(own))
  const hosts = USES_NETWORK.test(own)
    ? [...own.matchAll(/["'`]https?:\/\/([a-z\d.-]+[a-z\d](?::\d+)?)(?=[/"'`?])/gi)].map(([, host]) =>
        host!.toLowerCase(),
      )
    : []
  return {
    ...Object.fromEntries(switches.map(([name]) => [name, true])),
    ...(importsNode && { node: true }),
    ...(USES_FILES.test(own) && { [WRITES_FILES.test(own) ? 'fs.write' : 'fs.read']: [WORKSPACE_FOLDER] }),
    ...(hosts.length > 0 && { net: [...new Set(hosts)].sort() }),
  }
}
