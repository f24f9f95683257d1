// `bridle acp`, driven by the protocol SDK's own client. The model is a script.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Readable, Writable } from 'node:stream'
import { pathToFileURL } from 'node:url'
import * as acp from '@agentclientprotocol/sdk'
import { expect, onTestFinished, test } from 'vitest'
import type { PendingApproval } from '#sdk'
import { BIN } from '#test/cli.ts'
import { startResident } from '#test/resident.ts'
import { createScene, type Scene, type SceneOptions, writeFiles } from '#test/scene.ts'
import { scriptedServer } from './support/mcp.ts'
import { calling, failing, FOREVER } from '#test/script.ts'
import { delegation } from '#test/subagents.ts'
import { backUp } from '../src-main/home/back-up.ts'
import { prepareRestore } from '../src-main/home/restore.ts'

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
const COLOUR = { questions: [{ question: 'Which colour?', options: [{ label: 'Red' }, { label: 'Blue' }] }] }
const writing = (file_path: string) => calling('write', { file_path, content: 'hi\n' })

async function scene(options?: SceneOptions) {
  const made = await createScene(options)
  onTestFinished(made.close)
  return made
}

async function openEditor({ cwd, env }: Scene, clientCapabilities: acp.ClientCapabilities = {}) {
  const child = spawn(process.execPath, [BIN, 'acp'], { cwd, env })
  const exited = once(child, 'exit')
  onTestFinished(async () => void (child.kill('SIGKILL'), await exited))
  const stdout: Uint8Array[] = []
  child.stdout.on('data', (bytes) => stdout.push(bytes))
  const updates: acp.SessionUpdate[] = []
  const asked: (acp.RequestPermissionRequest & { signal: AbortSignal; wasAnnounced: boolean })[] = []
  /** The kind of option that the user picks for each request. With none left, they never answer. */
  const picks: (acp.PermissionOptionKind | Error)[] = []
  const { agent } = acp
    .client({ name: 'test' })
    .onNotification('session/update', ({ params }) => void updates.push(params.update))
    .onRequest('session/request_permission', ({ params, signal }) => {
      const wasAnnounced = updates.some(
        (each) => 'toolCallId' in each && each.toolCallId === params.toolCall.toolCallId,
      )
      asked.push({ ...params, signal, wasAnnounced })
      const pick = picks.shift()
      if (pick instanceof Error) throw pick
      const option = params.options.find(({ kind }) => kind === pick)
      return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : FOREVER
    })
    .onRequest('elicitation/create', () => ({ action: 'accept', content: { q0: 'Blue' } }))
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream))
  const hello = await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities })
  expect(hello).toMatchObject({ protocolVersion: 1, agentCapabilities: { loadSession: true } })

  return {
    agent,
    updates,
    asked,
    picks,
    text: (kind = 'agent_message_chunk') =>
      updates
        .map((each) => (each.sessionUpdate === kind ? (each as { content: acp.TextContent }).content.text : ''))
        .join(''),
    prompt: async (sessionId: string, text: string, ...more: acp.ContentBlock[]) =>
      (await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }, ...more] })).stopReason,
    async close() {
      child.stdin.end()
      expect(await exited).toEqual([0, null])
      const lines = Buffer.concat(stdout).toString().trim().split('\n')
      expect(new Set(lines.map((line) => JSON.parse(line).jsonrpc))).toEqual(new Set(['2.0']))
    },
  }
}

test('an editor completes a task with an approval, and each way of ending is told apart', async () => {
  const s = await scene({ files: { 'a.txt': 'one\n' }, settings: { budget: { turn: { steps: 5 } } } })
  const path = join(s.cwd, 'a.txt')
  const heard = () => s.model.requests.at(-1)!.raw
  const editor = await openEditor(s)
  const { agent, updates, asked, picks } = editor
  const mcpServers = [{ name: 'tracker', ...scriptedServer(), env: [] }]
  await expect(agent.request('session/new', { cwd: 'project', mcpServers })).rejects.toThrow(/absolute/)
  writeFiles(s.cwd, { '.cursor/commands/fix.md': '---\nargument-hint: [issue]\n---\nFix $1' })
  const { sessionId, modes } = await agent.request('session/new', { cwd: s.cwd, mcpServers })
  expect(modes?.currentModeId).toBe('ask')

  s.model.script(
    calling('todo_write', { todos: [{ content: 'Edit it', status: 'in_progress' }] }, { reasoning: 'Let me see.' }),
    calling('read', { file_path: 'a.txt' }),
    calling('edit', { file_path: 'a.txt', old_string: 'one', new_string: 'two' }),
    { text: 'It says two now.', chunkDelayMs: 20 },
  )
  picks.push('allow_once')
  const stop = await editor.prompt(
    sessionId,
    'Change',
    { type: 'resource_link', name: 'a.txt', uri: pathToFileURL(path).href },
    { type: 'resource', resource: { uri: 'untitled:notes', text: 'unsaved words'.repeat(6000) } },
    { type: 'image', mimeType: 'image/png', data: PIXEL },
  )
  expect(stop).toBe('end_turn')
  expect(readFileSync(path, 'utf8')).toBe('two\n')
  for (const part of [`Change ${path}`, 'unsaved words', 'data:image/png']) expect(heard()).toContain(part)
  const diff = { type: 'diff', path, oldText: 'one\n', newText: 'two\n' }
  expect(asked).toMatchObject([{ wasAnnounced: true, toolCall: { kind: 'edit', locations: [{ path }] } }])
  expect(asked[0]!.toolCall.content).toContainEqual(diff)
  expect(editor.text()).toMatch(/^\s*It says two now\.\s+Changed: a\.txt\s+$/)
  expect(heard()).toContain('mcp__tracker__probe')
  expect(editor.text('agent_thought_chunk')).toBe('Let me see.')
  expect(editor.text('user_message_chunk')).toBe('')
  for (const update of [
    { sessionUpdate: 'tool_call', kind: 'read', title: 'read a.txt' },
    { sessionUpdate: 'tool_call_update', status: 'completed', content: [diff] },
    { sessionUpdate: 'plan', entries: [{ content: 'Edit it', status: 'in_progress', priority: 'medium' }] },
    { availableCommands: expect.arrayContaining([expect.objectContaining({ name: 'plan' })]) },
    { availableCommands: expect.arrayContaining([{ name: 'fix', description: 'Fix $1', input: { hint: '[issue]' } }]) },
  ])
    expect(updates).toContainEqual(expect.objectContaining(update))

  // An editor that fails to ask, and one without forms, leave nothing waiting.
  s.model.script(writing('b.txt'), calling('ask_user_question', COLOUR), 'Which colour?')
  picks.push(new Error('No dialogs here'))
  expect(await editor.prompt(sessionId, 'More')).toBe('end_turn')
  expect(heard().match(/could not show this/g)).toHaveLength(2)
  expect(existsSync(join(s.cwd, 'b.txt'))).toBe(false)

  s.model.script(calling('submit_plan', { plan: '1. Rest' }), 'Rested.')
  picks.push('allow_once')
  expect(await editor.prompt(sessionId, '/plan something')).toBe('end_turn')
  expect(heard()).toContain('accepted the plan')
  expect(updates.flatMap((each) => ('currentModeId' in each ? each.currentModeId : []))).toEqual(['plan', 'ask'])
  expect(await editor.prompt(sessionId, '/plan off')).toBe('end_turn')

  s.model.script(failing(401, 'Wrong key'), { text: 'Too lo', finish: 'length' }, { text: 'Slowly ', hold: FOREVER })
  await expect(editor.prompt(sessionId, 'Fail')).rejects.toThrow(/Wrong key/)
  expect(await editor.prompt(sessionId, 'Ramble')).toBe('max_tokens')
  const slow = editor.prompt(sessionId, 'Dawdle')
  await expect.poll(() => editor.text()).toContain('Slowly')
  await expect(editor.prompt(sessionId, 'Too')).rejects.toThrow(/still answering/)
  await agent.notify('session/cancel', { sessionId })
  expect(await slow).toBe('cancelled')

  await expect(agent.request('session/set_mode', { sessionId, modeId: 'wild' })).rejects.toThrow(/no mode "wild"/)
  await agent.request('session/set_mode', { sessionId, modeId: 'auto' })
  s.model.script(...[1, 2, 3, 4, 5].map((count) => writing(`${count}.txt`)))
  expect(await editor.prompt(sessionId, 'Write on')).toBe('max_turn_requests')
  expect(existsSync(join(s.cwd, '5.txt'))).toBe(true)

  await agent.request('session/close', { sessionId })
  await expect(editor.prompt(sessionId, 'Gone')).rejects.toThrow(/not found/i)
  expect((await agent.request('session/list', { cwd: s.cwd })).sessions).toMatchObject([{ sessionId, cwd: s.cwd }])
  updates.length = 0
  const loaded = await agent.request('session/load', { sessionId, cwd: s.cwd, mcpServers: [] })
  expect(loaded.modes?.currentModeId).toBe('auto')
  expect(editor.text('user_message_chunk')).toMatch(/^Change .*Write on$/s)
  expect(editor.text()).toMatch(/^It says two now\..*Wrong key/s)
  expect(updates).toContainEqual(expect.objectContaining({ sessionUpdate: 'tool_call', content: [diff] }))
  await editor.close()
})

test('attached to a resident kernel, it shares approvals with other devices and outlives that kernel', async () => {
  const s = await scene()
  const { device, kill } = await startResident(s)
  let pending: PendingApproval[] = []
  device.watch('approvals.pending', {}, (all) => (pending = all))
  const editor = await openEditor(s, { elicitation: { form: {} } })
  const { sessionId } = await editor.agent.request('session/new', { cwd: s.cwd, mcpServers: [] })

  s.model.script({ calls: [delegation('scribe')] }, writing('child.txt'), 'Written.')
  s.model.script(calling('ask_user_question', COLOUR), writing('own.txt'), 'Both done.')
  editor.picks.push('allow_once')
  const turn = editor.prompt(sessionId, 'Go')
  await expect.poll(() => editor.asked).toHaveLength(2)
  expect(editor.asked[0]).toMatchObject({ wasAnnounced: true, toolCall: { title: '[scribe] write child.txt' } })
  await expect.poll(() => pending[0]?.sessionId).toBe(sessionId)
  await device.call('approvals.answer', { id: pending[0]!.id, decision: { outcome: 'allowed-once' } })
  expect(await turn).toBe('end_turn')
  await expect.poll(() => editor.asked[1]!.signal.aborted).toBe(true)
  expect(s.model.requests.at(-1)!.raw).toContain('A: Blue')
  for (const file of ['child.txt', 'own.txt']) expect(readFileSync(join(s.cwd, file), 'utf8')).toBe('hi\n')

  s.model.script({ text: 'Halfway ', hold: FOREVER }, 'Back again.')
  const cutOff = editor.prompt(sessionId, 'Again').catch((error) => error.message)
  await expect.poll(() => editor.text()).toContain('Halfway')
  await kill()
  expect(await cutOff).toMatch(/has quit/)
  expect(await editor.prompt(sessionId, 'Go on')).toBe('end_turn')
  expect(editor.text().match(/Both done|Halfway|Back again/g)).toEqual(['Both done', 'Halfway', 'Back again'])
  await editor.close()
})

test('a prompt after a cancel goes ahead of what another device had queued', async () => {
  const s = await scene()
  const { device } = await startResident(s)
  const editor = await openEditor(s)
  const { sessionId } = await editor.agent.request('session/new', { cwd: s.cwd, mcpServers: [] })
  s.model.script({ text: 'Halfway ', hold: FOREVER }, 'The new one.', 'The queued one.')
  const first = editor.prompt(sessionId, 'Go')
  await expect.poll(() => editor.text()).toContain('Halfway')
  await device.call('agent.send', { sessionId, id: 'q', text: 'msg-queued', delivery: 'followup' })
  await editor.agent.notify('session/cancel', { sessionId })
  expect(await first).toBe('cancelled')

  expect(await editor.prompt(sessionId, 'msg-new')).toBe('end_turn')
  await expect.poll(() => editor.text()).toContain('The queued one.')
  expect(s.model.requests[1]!.raw.match(/msg-\w+/g)).toEqual(['msg-new'])
  await editor.close()
})

test('after a restore the editor hears what the session now holds, and all that follows', async () => {
  const s = await scene()
  const { kill } = await startResident(s)
  const editor = await openEditor(s)
  const { sessionId } = await editor.agent.request('session/new', { cwd: s.cwd, mcpServers: [] })
  s.model.script('Kept.', 'Gone.', 'New.')
  await editor.prompt(sessionId, 'One')
  const { file } = await backUp(s.home, `${s.home}.tar.gz`)
  await editor.prompt(sessionId, 'Two')
  await prepareRestore(s.home, file)
  await kill()
  await expect.poll(() => editor.text()).toMatch(/Gone\..*after a restore.*Kept\.$/s)
  expect(await editor.prompt(sessionId, 'Three')).toBe('end_turn')
  expect(editor.text()).toMatch(/Kept\.\s*New\.$/)
})
