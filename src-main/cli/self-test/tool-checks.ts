import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Check, expectIn } from './check.ts'

const FILE = '笔记 1.txt'

const MCP_SERVER = `require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line)
  if (id === undefined) return
  const result = {
    initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'probe', version: '1' } }),
    'tools/list': () => ({ tools: [{ name: 'reverse', inputSchema: { type: 'object', properties: { text: { type: 'string' } } } }] }),
    'tools/call': () => ({ content: [{ type: 'text', text: [...params.arguments.text].reverse().join('') }] }),
  }[method]?.()
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: method } }) }))
})`

export const files: Check = {
  topic: 'Files',
  async run({ cwd, turn }) {
    const [, , read] = await turn([
      ['write', { file_path: FILE, content: '你好 one\n' }],
      ['edit', { file_path: FILE, old_string: 'one', new_string: 'two' }],
      ['read', { file_path: FILE }],
    ])
    expectIn(read, '你好 two')
    expectIn(readFileSync(join(cwd, FILE), 'utf8'), '你好 two')
    return 'A file was written, edited and read.'
  },
}

export const command: Check = {
  topic: 'Command',
  async run({ ctx, cwd, turn }) {
    writeFileSync(join(cwd, FILE), '你好 42\n')
    const variable = ctx.shell.dialect === 'bash' ? '$BASH_VERSION' : '$($PSVersionTable.PSVersion)'
    const [output = ''] = await turn([['bash', { command: `cat '${FILE}'; echo "version ${variable}"; exit 7` }]])
    expectIn(output, '你好 42')
    expectIn(output, 'code 7')
    const [, version = '?'] = /version ([\d.]+)/.exec(output) ?? []
    return `Its output and its exit code came back, from version ${version} of the shell.`
  },
}

export const search: Check = {
  topic: 'Search',
  async run({ cwd, turn }) {
    writeFileSync(join(cwd, FILE), 'first\n你好 42\n')
    const [lines, names] = await turn([
      ['grep', { pattern: String.raw`你好 \d+` }],
      ['glob', { pattern: '*.txt' }],
    ])
    expectIn(lines, '你好 42')
    expectIn(names, FILE)
    return 'A file was found by its text and by its name.'
  },
}

export const mcp: Check = {
  topic: 'MCP',
  async run({ ctx, outside, turn }) {
    const server = join(outside, 'server.cjs')
    writeFileSync(server, MCP_SERVER)
    const { available } = await ctx.sandbox.status()
    const read = [outside, dirname(process.execPath), join(process.execPath, '../../lib')].filter(existsSync)
    ctx.settings.set(['mcpServers', 'probe'], {
      command: process.execPath,
      args: [server],
      env: { ELECTRON_RUN_AS_NODE: '1' },
      ...(available && { sandbox: { read } }),
    })
    try {
      const [answer] = await turn([['mcp__probe__reverse', { text: '你好 42' }]])
      expectIn(answer, '24 好你')
    } finally {
      ctx.settings.set(['mcpServers', 'probe'], undefined)
    }
    return available
      ? 'A server started in the sandbox, and answered a call.'
      : 'A server started, and answered a call.'
  },
}

export const isolate: Check = {
  topic: 'Isolate',
  async run({ cwd, turn }) {
    writeFileSync(join(cwd, FILE), '6')
    const code = `return 'product ' + 7 * Number(await tools.read({ file_path: '${FILE}' }))`
    const [answer] = await turn([['run_code', { code }]], { preset: 'code' })
    expectIn(answer, 'product 42')
    return 'A program ran in it, and called a tool.'
  },
}
