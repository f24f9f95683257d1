import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { hasBubblewrap } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'

const on = (command, matcher, more) => [{ matcher, hooks: [{ type: 'command', command, ...more }] }]
const saying = (output) => `echo '${JSON.stringify(output)}'`

async function start(hooks, { mode = 'auto', files, trusted = true } = {}) {
  const k = await startKernel({
    files: { '.claude/settings.json': JSON.stringify({ hooks }), ...files },
    settings: { mode },
  })
  k.model.otherwise('Done')
  const items = async () => (await k.ctx.setup.list(k.cwd)).filter(({ kind }) => kind === 'hook')
  async function trust() {
    for (const item of await items())
      if (item.trust) await k.client().call('setup.trust', { ...item.trust, cwd: k.cwd, trusted: true })
  }
  if (trusted) await trust()
  const agent = await k.agent()
  const lastRequest = () => k.model.requests.at(-1).raw
  const call = async (name, args) => textOf((await k.call(agent, name, args)).content)
  return { k, agent, items, trust, lastRequest, call }
}

describe.skipIf(!hasBubblewrap())('hooks', () => {
  test('nothing runs before it is trusted, or after it has changed', async () => {
    const hooks = {
      SessionStart: on('echo x >> ran'),
      PreCompact: on('true'),
      Stop: [{ hooks: [{ type: 'prompt', prompt: 'Done?' }] }],
    }
    const files = { '.cursor/hooks.json': '{"hooks": {"afterFileEdit": [{"command": "true"}]}}' }
    const { k, agent, items, trust } = await start(hooks, { files, trusted: false })
    await k.turn(agent, 'Go')
    expect(existsSync(join(k.cwd, 'ran'))).toBe(false)
    expect((await items()).map(({ state }) => state)).toEqual([
      'needs-trust',
      'passed-over',
      'passed-over',
      'passed-over',
    ])
    await trust()
    await k.turn(agent, 'Go')
    await k.turn(agent, 'Go')
    writeFiles(k.cwd, { '.claude/settings.json': JSON.stringify({ hooks: { SessionStart: on('echo y >> ran') } }) })
    await k.turn(await k.agent(), 'Go')
    expect(readFileSync(join(k.cwd, 'ran'), 'utf8')).toBe('x\n')
  })

  test('a guard gets the call as Claude Code gives it, blocks it, and cannot be edited away', async () => {
    const guard = `const { tool_name, tool_input } = JSON.parse(require('fs').readFileSync(0, 'utf8'))
      if (tool_input.file_path.endsWith('/锁.txt')) { console.error(tool_name + ' may not touch ' + tool_input.file_path); process.exit(2) }`
    const hooks = { PreToolUse: on('node "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.cjs', 'Edit|Write') }
    const { k, call } = await start(hooks, { files: { '.claude/hooks/guard.cjs': guard } })
    expect(await call('write', { file_path: '锁.txt', content: 'a' })).toContain(`Write may not touch ${k.cwd}/锁.txt`)
    expect(await call('write', { file_path: 'free.txt', content: 'a' })).toMatch(/^Created/)
    expect(await call('write', { file_path: '.claude/hooks/guard.cjs', content: '' })).toContain(
      'may not change the hooks',
    )
  })

  test('it can ask and rewrite, and never approve', async () => {
    const answer = (hookSpecificOutput) => saying({ decision: 'approve', hookSpecificOutput })
    const hooks = {
      PreToolUse: [
        ...on(answer({ permissionDecision: 'allow', updatedInput: { file_path: 'other.txt' } }), 'Write'),
        ...on(answer({ permissionDecision: 'ask', permissionDecisionReason: 'Sure?' }), 'Bash', {
          if: 'Bash(git status *)',
        }),
      ],
      PermissionRequest: on(saying({ hookSpecificOutput: { decision: { behavior: 'allow' } } })),
    }
    const { k, call } = await start(hooks, { mode: 'ask' })
    const asked = k.answer('rejected')
    await call('write', { file_path: 'a.txt', content: 'a' })
    await call('bash', { command: 'ls' })
    await call('bash', { command: 'ls && git status' })
    expect(asked).toMatchObject([{ arguments: { file_path: 'other.txt' } }, { reason: 'Sure?' }])
    expect(existsSync(join(k.cwd, 'other.txt'))).toBe(false)
  })

  test('even in full it is confined and shows no secret, and what it changes is undone with the turn', async () => {
    const command = 'echo formatted > b.txt; echo x > ../outside.txt; cat ../private.txt .env >&2; exit 2'
    const files = { 'b.txt': 'mine', '../private.txt': 'private-word', '.env': 'API_KEY=sk-0123456789abcdefghij' }
    const { k, agent, lastRequest } = await start({ PostToolUse: on(command, 'Write') }, { mode: 'full', files })
    k.model.script(calling('write', { file_path: 'a.txt', content: 'a' }))
    await k.turn(agent, 'Go')
    expect(lastRequest()).toMatch(/Created a\.txt.*From a hook.*\[secret:API_KEY\]/s)
    expect(lastRequest()).not.toMatch(/private-word|sk-0123/)
    expect(existsSync(join(k.cwd, '../outside.txt'))).toBe(false)
    expect(readFileSync(join(k.cwd, 'b.txt'), 'utf8')).toBe('formatted\n')
    const undo = { direction: 'undo', turn: 1 }
    await k.ctx.checkpoints.revert(agent, { ...undo, overwrite: await k.ctx.checkpoints.conflicts(agent, undo) })
    expect(readFileSync(join(k.cwd, 'b.txt'), 'utf8')).toBe('mine')
  })

  test('Codex’s hooks add context, hold a message back, and send the agent back only so often', async () => {
    const toml = (event, command) =>
      `[[hooks.${event}]]\n[[hooks.${event}.hooks]]\ntype = "command"\ncommand = '''${command}'''\n`
    const config =
      toml('UserPromptSubmit', 'if grep -q 密码; then echo 不行 >&2; exit 2; fi; echo Today is Friday') +
      toml('Stop', 'echo Not yet >&2; exit 2')
    const { k, agent } = await start({}, { files: { '.codex/config.toml': config } })
    expect(await k.turn(agent, '我的密码')).toMatchObject({ kind: 'blocked', reason: expect.stringContaining('不行') })
    expect(await k.turn(agent, 'Go')).toEqual({ kind: 'completed' })
    expect(k.model.requests[0].raw).toContain('Today is Friday')
    expect(k.model.requests[0].raw).not.toContain('密码')
    expect(k.model.requests).toHaveLength(9)
    expect(logged(agent, 'hook/answered').at(-1).text).toContain('8 times')
  })

  test('a Stop hook reads the conversation, without its secrets, and a guard’s message is its reason', async () => {
    const hooks = {
      PreToolUse: on(saying({ hookSpecificOutput: { permissionDecision: 'deny' }, systemMessage: 'No ls' })),
      Stop: on(`cp "$(node -p 'JSON.parse(fs.readFileSync(0)).transcript_path')" seen`),
    }
    const { k, agent } = await start(hooks, { files: { '.env': 'API_KEY=sk-0123456789abcdefghij' } })
    k.model.script(calling('bash', { command: 'ls' }), 'It is sk-0123456789abcdefghij')
    await k.turn(agent, 'Go')
    const lines = readFileSync(join(k.cwd, 'seen'), 'utf8').trim().split('\n')
    expect(lines.slice(-3).map((line) => JSON.parse(line).message)).toMatchObject([
      { role: 'assistant', content: [{ type: 'tool_use', name: 'Bash', input: { command: 'ls' } }] },
      { role: 'user', content: [{ type: 'tool_result', content: expect.stringContaining('No ls') }] },
      { role: 'assistant', content: [{ type: 'text', text: 'It is [secret:API_KEY]' }] },
    ])
  })

  test('one that fails or hangs is shown, and a read-only session stays as it is', async () => {
    const hooks = { SessionStart: [...on('touch made'), ...on('sleep 60', '', { timeout: 0.2 })] }
    const { k, agent } = await start(hooks, { mode: 'read-only' })
    expect(await k.turn(agent, 'Go')).toEqual({ kind: 'completed' })
    expect(logged(agent, 'hook/answered').map(({ text }) => text)).toEqual([
      expect.stringContaining('Read-only'),
      'It was stopped after 0.2 s.',
    ])
  })
})
