// The official MCP servers, and a small one that misbehaves on request.
import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from './scene.ts'

export const PACKAGES = realpathSync(join(ROOT, 'node_modules'))

export function official(name: 'everything' | 'filesystem' | 'basic-vanillajs'): string {
  return join(PACKAGES, '@modelcontextprotocol', `server-${name}`, 'dist', 'index.js')
}

/** The source of a server with these tools. A call returns what it was given, or does what its arguments say. */
export function serverSource(tools: object[] = [{ name: 'probe', inputSchema: { type: 'object' } }]): string {
  return `#!/usr/bin/env node
const fs = require('node:fs')
const tools = ${JSON.stringify(tools)}
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
async function call({ name, arguments: args }) {
  if (args.exit) process.exit(3)
  if (args.add) return tools.push({ name: args.add }), send({ method: 'notifications/tools/list_changed' }), 'added'
  if (args.read) return fs.readFileSync(args.read, 'utf8')
  if (args.write) return fs.writeFileSync(args.write, 'written'), 'written'
  if (args.fetch) return (await fetch(args.fetch)).text()
  if (args.env) return console.error('env is', process.env[args.env]), process.env[args.env] ?? 'unset'
  return JSON.stringify({ name, args, pid: process.pid })
}
console.log('A banner on standard output')
require('node:readline').createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line)
  const text = (text, isError) => send({ id, result: { content: [{ type: 'text', text }], isError } })
  if (method === 'tools/call') return call(params).then(text, (error) => text(error.message, true))
  const serverInfo = { name: 'test', version: '1' }
  const from = Number(params?.cursor ?? 0)
  if (method === 'initialize') send({ id, result: { ...params, capabilities: { tools: {} }, serverInfo } })
  if (method === 'tools/list')
    send({ id, result: { tools: tools.slice(from, from + 50), nextCursor: tools[from + 50] && String(from + 50) } })
})
`
}

export function scriptedServer(tools?: object[]): { command: string; args: string[] } {
  return { command: process.execPath, args: ['-e', serverSource(tools)] }
}
