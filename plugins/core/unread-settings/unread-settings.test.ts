import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'

test('settings that nothing reads are listed by name, with a reason and without their values', async () => {
  const settings = {
    env: { TOKEN: 'a-long-secret-word' },
    statusLine: { command: 'date' },
    permissions: { deny: ['Read(./.env)'], defaultMode: 'plan' },
    hooks: {},
    outputStyle: 'Terse',
    theme: 'dark',
  }
  const k = await startKernel({
    files: {
      '.claude/settings.json': JSON.stringify(settings),
      '.codex/config.toml': '[mcp_servers.a]\ncommand = "a"',
    },
  })
  writeFiles(k.ctx.setup.homes.codex, { 'config.toml': 'model = "o3"\n[mcp_servers.b]\ncommand = "b"' })
  const items = (await k.ctx.setup.list(k.cwd)).filter(({ kind }) => kind === 'setting')
  expect(items.map(({ origin, name, state }) => `${origin} ${name}: ${state}`)).toEqual([
    'project env: passed-over',
    'project statusLine: passed-over',
    'project outputStyle, theme: passed-over',
    'project permissions.defaultMode: passed-over',
    'project mcp_servers: passed-over',
    'personal model: passed-over',
  ])
  expect(items[0].reason).toContain('are not set')
  expect(JSON.stringify(items)).not.toContain('secret-word')
})
