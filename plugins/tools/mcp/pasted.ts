// Settings as people copy them from another client or a README.
import { parseDocument } from 'yaml'
import { isObject, messageOf, UsageError } from '#sdk'
import { replaceSecrets } from '#sdk/shared/server-secrets'
import { type Entry, parseEntry } from './entry.ts'
import { digest } from './names.ts'
import { referencesIn } from './references.ts'

const MAX_CHARS = 200_000
const EXAMPLE = '{"mcpServers": {"name": {"command": "npx", "args": ["-y", "package"]}}}'
const STRING_OR_COMMENT = /("(?:[^"\\\n]|\\.)*")|(?<=^|[\s,{}[\]"])(?:\/\/.*|\/\*[^]*?(?:\*\/|$))/g
const STRING_OR_WIDE = /("(?:[^"\\\n]|\\.)*")|[，：｛｝［］\u3000]/g

export type Pasted = { name: string } & ({ entry: Entry; secrets: Map<string, string> } | { fault: string })

/** JSON is read as the YAML that it also is, which forgives trailing commas and single quotes. */
function parseText(pasted: string): unknown {
  let text = pasted
    .replace(/^\ufeff/, '')
    .replaceAll(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ')
    .replaceAll(/^ *```.*$/gm, '')
  if (!text.includes('"')) text = text.replaceAll(/[“”]/g, '"')
  if (/^\s*(["{｛]|\/[/*])/.test(text)) {
    text = text
      .replaceAll(STRING_OR_COMMENT, (whole, string?: string) => string ?? whole.replaceAll(/[^\n]/g, ''))
      .replaceAll(STRING_OR_WIDE, (whole, string?: string) => string ?? whole.normalize('NFKC'))
    if (!/^\s*\{/.test(text)) text = `{${text}\n}`
  }
  const document = parseDocument(text, { prettyErrors: false })
  const [fault] = document.errors
  if (!fault) return document.toJS()
  const line = text.slice(0, fault.pos[0]).split('\n').length
  const hint = fault.code === 'BAD_DQ_ESCAPE' ? ' Write each backslash of a path twice.' : ''
  throw new UsageError(`Line ${line} is neither JSON nor YAML: ${fault.message}.${hint}`)
}

function serversIn(value: unknown): Record<string, unknown> {
  if (!isObject(value)) return {}
  const inner = value.mcpServers ?? value.servers ?? value.context_servers ?? value.mcp_servers ?? value.mcp
  if (isObject(inner)) return inner === value.mcp ? serversIn(inner) : inner
  if (typeof (value.command ?? value.url) === 'string')
    throw new UsageError(`The server has no name. Paste it with one, like this: ${EXAMPLE}`)
  return Object.fromEntries(Object.entries(value).filter(([, entry]) => isObject(entry)))
}

function withoutSecrets(name: string, entry: Entry): { entry: Entry; secrets: Map<string, string> } {
  const secrets = new Map<string, string>()

  function move(key: string, value: string): string {
    if (referencesIn(value).length > 0) return value
    const words = `MCP_${name}_${key}`.toUpperCase().replaceAll(/[^A-Z\d]+/g, '_')
    const credential = `${words.slice(0, 56)}_${digest(JSON.stringify([name, key, secrets.size])).toUpperCase()}`
    secrets.set(credential, value.trim() || value)
    return `\${${credential}}`
  }

  return { entry: parseEntry({ ...entry, ...replaceSecrets(entry, move) }), secrets }
}

export function readPasted(text: string): Pasted[] {
  if (text.length > MAX_CHARS)
    throw new UsageError(`The text is over the limit of ${MAX_CHARS} characters. Paste only its mcpServers.`)
  const servers = Object.entries(serversIn(parseText(text)))
  if (servers.length === 0) throw new UsageError(`There is no server in the text. It should look like ${EXAMPLE}`)
  return servers.map(([name, written]) => {
    try {
      // What it may reach is for the user to say, and not for the text.
      const entry = parseEntry(isObject(written) ? { ...written, sandbox: undefined } : written)
      const [input] = /\$\{input:[^}]*\}/.exec(JSON.stringify(entry)) ?? []
      if (input) throw new UsageError(`Put the value itself in place of ${input}.`)
      return { name, ...withoutSecrets(name, entry) }
    } catch (error) {
      return { name, fault: messageOf(error) }
    }
  })
}
