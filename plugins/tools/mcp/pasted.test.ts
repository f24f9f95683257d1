import { expect, test } from 'vitest'
import { readPasted } from './pasted.ts'

const entry = { command: 'npx', args: ['-y', 'https://a.test/*'], env: { PORT: '80' } }
const body = JSON.stringify(entry)
const clean = JSON.stringify({ mcpServers: { 地图: entry } }, null, '\t')

test.each([
  ['a mark of byte order and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
  ['the spaces of a web page', `地图:\u00a0${body}`],
  ['a code fence', `\`\`\`json\n${clean}\n\`\`\``],
  ['comments and trailing commas', `// mine\n{ /* all */ "servers": { "地图": ${body}, // one\n }, }`],
  ['no outer braces', `"地图": ${body},`],
  [
    'Chinese punctuation',
    clean
      .replaceAll(/"(.*?)"/g, '“$1”')
      .replaceAll(': ', '：')
      .replaceAll(',', '，'),
  ],
  ['YAML', 'mcpServers:\n  地图:\n    command: npx\n    args: [-y, https://a.test/*]\n    env: { PORT: 80 }'],
  ['a command as a list', '{"mcp":{"地图":{"command":["npx","-y","https://a.test/*"],"environment":{"PORT":80}}}}'],
  ['grants of its own', JSON.stringify({ 地图: { ...entry, autoApprove: ['x'], sandbox: { write: ['/'] } } })],
])('settings with %s are read like clean ones', (_, text) => {
  expect(readPasted(text)).toEqual([{ name: '地图', entry, secrets: new Map() }])
})

test.each([
  ['{"a": {"command": "x"}\n"b": {}}', 'Line 2'],
  ['{"a": {"command": "C:\\Users\\x"}}', 'backslash'],
  [body, 'has no name'],
  ['npx -y server', 'no server'],
  [' '.repeat(200_001), 'limit'],
])('text that cannot be used is refused with the cause (%#)', (text, cause) => {
  expect(() => readPasted(text)).toThrow(cause)
})

test('secrets leave the entry wherever they are, and plain values stay', () => {
  const plain = { KEY_FILE: '/etc/app/key.json', MAX_TOKENS: '4000', REGION: 'cn-north', OWN_KEY: '${OWN_KEY}' }
  const env = { ...plain, API_KEY: 'S1', DB: 'postgres://me:S2@db.test/x', DB_PASSWORD: '1234' }
  const local = { command: 'x', args: ['--api-key', 'S3', '--token=S4', '--port', '1'], env }
  const remote = { url: 'https://a.test/mcp?key=S5&v=2', headers: { Authorization: 'Bearer S6' } }
  const [a, b, c] = readPasted(JSON.stringify({ local, remote, asks: { command: '${input:path}' } }))
  expect([...a.secrets.values(), ...b.secrets.values()].sort()).toEqual(['1234', 'S1', 'S2', 'S3', 'S4', 'S5', 'S6'])
  expect(JSON.stringify([a.entry, b.entry])).not.toMatch(/S\d/)
  expect(a.entry.env).toMatchObject(plain)
  expect(b.entry.headers.Authorization).toMatch(/^Bearer \$\{MCP_REMOTE_AUTHORIZATION_\w+\}$/)
  expect(c.fault).toContain('${input:path}')
})

test('an argument that names its value gives up a secret, and nothing else', () => {
  const plain = ['keycloak:latest', 'LEVEL=debug', 'Accept: text/plain', 'C:\\keys', '-H', 'Authorization:${OWN}']
  const named = ['API_KEY=S1', '--env=DB_PASSWORD=S2', 'X-Api-Key: S3', '--header', 'Authorization:Basic S4']
  const args = [...plain, ...named, 'DB=postgres://me:S5@db.test/x']
  const [{ entry, secrets }] = readPasted(JSON.stringify({ s: { command: 'x', args } }))
  expect([...secrets.values()]).toEqual(['S1', 'S2', 'S3', 'S4', 'S5'])
  expect(entry.args.map((word) => word.replace(/\$\{(MCP_\w+)\}/, (_, name) => secrets.get(name)))).toEqual(args)
})
