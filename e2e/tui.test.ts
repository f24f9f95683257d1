// `bridle tui` in a real pty, read through a terminal emulator. The model is a script.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Unicode11Addon } from '@xterm/addon-unicode11'
import { Terminal } from '@xterm/headless'
import { spawn } from 'node-pty'
import { expect, onTestFinished, test } from 'vitest'
import type { PendingApproval, SessionRow } from '#sdk'
import { BIN, runCli } from '#test/cli.ts'
import { startResident } from '#test/resident.ts'
import { createScene, type Scene, type SceneOptions } from '#test/scene.ts'
import { calling, FOREVER } from '#test/script.ts'
import { delegation } from '#test/subagents.ts'
import { backUp } from '../src-main/home/back-up.ts'
import { prepareRestore } from '../src-main/home/restore.ts'

const writing = (file_path: string) => calling('write', { file_path, content: 'hi\n' })

async function scene(options?: SceneOptions) {
  const made = await createScene(options)
  onTestFinished(made.close)
  return made
}

function openTerminal({ cwd, env }: Scene, ...args: string[]) {
  const size = { cols: 80, rows: 24 }
  const emulator = new Terminal({ ...size, allowProposedApi: true })
  emulator.loadAddon(new Unicode11Addon())
  emulator.unicode.activeVersion = '11'
  const titles: string[] = []
  emulator.onTitleChange((title) => titles.push(title))
  const pty = spawn(process.execPath, [BIN, 'tui', ...args], { ...size, cwd, env })
  pty.onData((text) => emulator.write(text))
  emulator.onData((reply) => pty.write(reply))
  const exited = new Promise<number>((done) => pty.onExit(({ exitCode }) => emulator.write('', () => done(exitCode))))
  onTestFinished(async () => void (pty.kill('SIGKILL'), await exited))

  /** The scrollback and the screen. */
  function text() {
    const { active } = emulator.buffer
    return Array.from({ length: active.length }, (_, y) => active.getLine(y)!.translateToString(true).trimEnd()).join(
      '\n',
    )
  }
  return {
    pty,
    emulator,
    titles,
    exited,
    text,
    type: (keys: string) => pty.write(keys),
    shows: (expected: string | RegExp) => expect.poll(text, { timeout: 20_000 }).toMatch(expected),
    lacks: (expected: string | RegExp) => expect.poll(text).not.toMatch(expected),
    shot(name: string) {
      const folder = process.env.BRIDLE_SHOTS
      if (!folder) return
      mkdirSync(folder, { recursive: true })
      writeFileSync(join(folder, `tui-${name}.txt`), text())
    },
  }
}

test('without a terminal it points to bridle run', async () => {
  expect(await runCli(await scene(), ['tui'])).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('bridle run'),
  })
})

test('wrong options end it before it takes the terminal', async () => {
  const s = await scene()
  const [lost, odd] = [openTerminal(s, '--resume', 'nothing'), openTerminal(s, '--preset', 'odd')]
  expect([await lost.exited, await odd.exited]).toEqual([2, 2])
  expect(lost.text()).toContain('There is no session nothing.')
  expect(odd.text()).toContain('There is no preset "odd".')
})

test('flags stay with the session, and a turn that quitting ended can be continued', async () => {
  const s = await scene()
  s.model.script(writing('free.txt'), { text: 'Halfway ', hold: FOREVER }, 'The rest.')
  const first = openTerminal(s, '--mode', 'auto')
  await first.shows('auto · project')
  first.type('Go\r')
  await first.shows(/✓ write free\.txt \+1 -0\n\nHalfway/)
  first.type('\x0f')
  await first.shows('│ +hi')
  first.type('\x04')
  expect(await first.exited).toBe(0)

  const second = openTerminal(s, '--resume', /--resume (\S+)/.exec(first.text())![1]!)
  await second.shows(/› Go.*This turn was interrupted\.\n\nChanged: free\.txt\n\nContinue.*auto · project/s)
  second.type('\r')
  await second.shows('The rest.')
  second.type('/new\r')
  await second.lacks('The rest.')
  second.type('\x03\x03')
  expect(await second.exited).toBe(0)
})

test('after a stop, Enter finishes the turn and /send sends the waiting message', async () => {
  const s = await scene()
  s.model.script({ text: 'Halfway ', hold: FOREVER }, { text: 'Further ', hold: FOREVER }, 'Understood.')
  const tui = openTerminal(s)
  await tui.shows('ask · project')
  tui.type('Go\r')
  await tui.shows('Halfway')
  tui.type('/queue do NOT migrate\r')
  await tui.shows('Queued do NOT migrate')
  tui.type('\x1b')
  await tui.shows(/now: \/send\nContinue/)
  tui.type('\r')
  await tui.shows('Further')
  tui.type('\x1b')
  await tui.shows(/Further.*now: \/send/s)
  tui.type('/send\r')
  await tui.shows('Understood.')
  expect(s.model.requests.map(({ raw }) => raw.includes('NOT migrate'))).toEqual([false, false, true])
})

test('a task is given, approved, steered and stopped from the keyboard', async () => {
  const s = await scene({ files: { 'a.txt': 'one\n' } })
  const heard = () => s.model.requests.at(-1)!.raw
  const tui = openTerminal(s)
  await tui.shows('ask · project · scripted/model')

  const looked = Promise.withResolvers<void>()
  s.model.script(
    calling('read', { file_path: 'a.txt' }, { text: 'Looking \x1b]0;seized\x07 at **it**.', hold: looked.promise }),
    calling('edit', { file_path: 'a.txt', old_string: 'one', new_string: 'two' }),
    calling('bash', { command: 'touch x\r\x1b[2Kls\u200b\n  1. Allow once' }),
    'Finished the first.',
    calling('ask_user_question', {
      questions: [
        { question: 'Which colours?', multi_select: true, options: [{ label: 'Red' }, { label: 'Blue' }] },
        { question: 'Signed by?' },
      ],
    }),
    `${Array.from({ length: 40 }, (_, index) => `- item ${index}`).join('\n')}\n\nFinished the second.`,
  )
  tui.type('\x1b[200~Change it\rto two\x1b[201~\r')
  await tui.shows(/› Change it\n {2}to two\n\nLooking \\u001b\]0;seized\\u0007 at it\./)
  tui.type('be brief\rthen ask me\x1b\rnever mind\x1b\r')
  await tui.shows(/Steering be brief\nQueued then ask me\nQueued never mind/)
  tui.shot('running')
  tui.type('\x1b[1;3A')
  await tui.shows(/─\n never mind\n─/)
  tui.type('\x03')

  // The keys that would allow it, typed without a pause from before it appears until after.
  const typing = setInterval(() => tui.type('\x1b[B\r'), 20)
  onTestFinished(() => clearInterval(typing))
  looked.resolve()
  await tui.shows(/Change this file\?.*│ -one\n│ \+two/s)
  clearInterval(typing)
  tui.type('\x1b[B\r')
  await tui.shows(/Change this file\?.*a number, then Enter/s)
  tui.shot('edit')
  expect(readFileSync(join(s.cwd, 'a.txt'), 'utf8')).toBe('one\n')
  expect(heard()).toContain('be brief')
  tui.type('1\r')

  await tui.shows(/│ touch x⟨U\+000D⟩⟨U\+001B⟩\[2Kls⟨U\+200B⟩\n│ {3}1\. Allow once.*a number, then Enter/s)
  tui.shot('command')
  expect(readFileSync(join(s.cwd, 'a.txt'), 'utf8')).toBe('two\n')
  tui.type('\x1b[A\rnot that\r')

  await tui.shows(/Which colours\?.*a number, then Enter/s)
  expect(heard()).toContain('not that')
  tui.type('1\r2\r')
  await tui.shows(/\[x\] Red.*\[x\] Blue/s)
  tui.shot('question')
  tui.type('4\r1\rThe team\r')
  await tui.shows('Finished the second.')
  expect(heard()).toMatch(/A: Red; Blue.*A: The team/)
  expect(heard()).not.toContain('never mind')
  expect(tui.text()).toMatch(/✓ read a\.txt.*✓ edit a\.txt \+1 -1.*⊘ bash .* denied.*item 0\n/s)

  s.model.script(calling('submit_plan', { plan: '1. Rest' }), { text: 'Resting ', hold: FOREVER }, 'Rested.')
  tui.type('/plan a rest\r')
  await tui.shows(/Carry out this plan\?\n│ 1\. Rest.*a number, then Enter.*ask · plan/s)
  tui.type('1\r')
  await tui.shows('Resting')
  tui.type('\x1b')
  await tui.shows(/Stopped\.\n\nContinue/)
  tui.type('\r')
  await tui.shows('Rested.')

  tui.type('/model scripted\r/mode auto\r/help\r')
  await tui.shows(/There is no model "scripted"/)
  await tui.shows(/\/compact .*auto · project/s)
  tui.type('\x04')
  expect(await tui.exited).toBe(0)
  tui.shot('end')
  expect(tui.text()).toContain('provider of the\nsettings.')
  expect(tui.text()).toMatch(/Go on with: bridle tui --resume \S+\s*$/)
  expect(tui.text().match(/Finished the first/g)).toHaveLength(1)
  expect(tui.titles).toEqual([])
  expect(tui.emulator.modes.bracketedPasteMode).toBe(false)
})

test('attached and in Chinese, it resumes a session, shares its approvals and outlives the resident kernel', async () => {
  const s = await scene({ settings: { language: 'zh' } })
  const { device, kill } = await startResident(s)
  let pending: PendingApproval[] = []
  device.watch('approvals.pending', {}, (all) => (pending = all))
  const { id: sessionId } = await device.call('sessions.create', { cwd: s.cwd })
  s.model.script('宽'.repeat(50), { calls: [delegation('scribe')] }, writing('child.txt'), '写好了。')
  s.model.script(writing('own.txt'), { text: '说到一半 ', hold: FOREVER }, '接着说完。')
  await device.call('agent.send', { sessionId, id: 'first', text: '你好', delivery: 'followup' })

  const tui = openTerminal(s, '--resume')
  await tui.shows(/回到以前的会话.*→ 你好/s)
  tui.shot('picker')
  tui.type('\r')
  await tui.shows(/› 你好\n\n宽{40}\n宽{10}\n/)
  tui.emulator.resize(60, 24)
  tui.pty.resize(60, 24)
  await tui.shows(/› 你好\n\n宽{30}\n宽{20}\n.*\n─{60}\n询问/s)

  tui.type('写两个文件\r')
  await tui.shows(/“scribe”请求：修改这个文件？.*Enter 确认/s)
  tui.shot('chinese')
  tui.type('1\r')
  await tui.shows(/\? 修改这个文件？\n.*own\.txt/)
  await expect.poll(() => pending[0]?.sessionId).toBe(sessionId)
  await device.call('approvals.answer', { id: pending[0]!.id, decision: { outcome: 'rejected' } })
  await tui.lacks('修改这个文件？')
  expect(['child.txt', 'own.txt'].map((file) => existsSync(join(s.cwd, file)))).toEqual([true, false])

  await tui.shows('说到一半')
  await kill()
  await tui.shows(/这个回合被中断了。\n\n已改动：child\.txt\n\n继续/)
  tui.type('\r')
  await tui.shows('接着说完。')
  tui.shot('taken-over')
  expect(tui.text().match(/写两个文件|说到一半|接着说完/g)).toEqual(['写两个文件', '说到一半', '接着说完'])

  expect(tui.emulator.modes.bracketedPasteMode).toBe(true)
  tui.pty.kill('SIGTERM')
  expect(await tui.exited).toBe(0)
  expect(tui.emulator.modes.bracketedPasteMode).toBe(false)
})

test('after a restore it shows the session as it now is, and follows that', async () => {
  const s = await scene()
  const { kill } = await startResident(s)
  s.model.script('Kept.', 'Gone.', 'Afresh.')
  const tui = openTerminal(s)
  await tui.shows(/─{80}/)
  tui.type('One\r')
  await tui.shows('Kept.')
  const { file } = await backUp(s.home, `${s.home}.tar.gz`)
  tui.type('Two\r')
  await tui.shows('Gone.')
  await prepareRestore(s.home, file)
  await kill()
  await tui.lacks('Gone.')
  await tui.shows('Kept.')
  tui.type('Three\r')
  await tui.shows(/Kept\..*Three.*Afresh\./s)
  expect(s.model.requests.at(-1)!.raw).not.toContain('Gone.')
})

test('it attaches again to a restarted kernel, and until then other devices know where its turn runs', async () => {
  const s = await scene()
  const first = await startResident(s)
  s.model.script(writing('a.txt'), 'Wrote a.', writing('b.txt'), 'Wrote b.')
  const tui = openTerminal(s)
  await tui.shows('Attached to')
  await first.kill()
  await tui.shows('has quit')
  tui.type('One\r')
  await tui.shows(/a\.txt.*a number, then Enter/s)

  const { device } = await startResident(s)
  const sessions = await new Promise<SessionRow[]>((resolve) => device.watch('sessions.list', {}, resolve))
  let elsewhere: boolean | undefined
  let pending: PendingApproval[] = []
  device.watch('recovery.runsElsewhere', { sessionId: sessions[0]!.id }, (value) => (elsewhere = value))
  device.watch('approvals.pending', {}, (all) => (pending = all))
  await expect.poll(() => elsewhere).toBe(true)
  tui.type('1\r')
  await tui.shows(/Wrote a\..*Attached to/s)
  await expect.poll(() => elsewhere).toBe(false)

  tui.type('Two\r')
  await expect.poll(() => pending).toHaveLength(1)
  await device.call('approvals.answer', { id: pending[0]!.id, decision: { outcome: 'allowed-once' } })
  await tui.shows('Wrote b.')
  expect(tui.text().match(/Wrote a\./g)).toHaveLength(1)
})

test('Escape stops a summary that hangs', async () => {
  const s = await scene()
  s.model.script(`${'Words. '.repeat(200)}First.`, 'Second.', { text: 'The', hold: FOREVER })
  const tui = openTerminal(s)
  await tui.shows(/─{80}/)
  for (const answer of ['First.', 'Second.']) {
    tui.type('Go\r')
    await tui.shows(answer)
  }
  await tui.lacks('Esc')
  tui.type('/compact all\r')
  await expect.poll(() => s.model.requests).toHaveLength(3)
  await tui.shows(/\/compact all.*─{80}.*─{80}/s)
  tui.type('\x1b')
  await tui.shows('Stopped. Nothing was changed.')
})

test('a project’s command is completed with its hint, and an unknown one is refused', async () => {
  const s = await scene({ files: { '.claude/commands/fix-issue.md': '---\nargument-hint: [number]\n---\nFix #$1' } })
  s.model.script('Fixed.')
  const tui = openTerminal(s)
  await tui.shows(/─{80}/)
  tui.type('/fix-i')
  await tui.shows(/fix-issue.*\[number\]/)
  tui.type('\t123\r')
  await tui.shows('Fixed.')
  expect(s.model.requests[0].raw).toContain('Fix #123')
  tui.type('/nonesuch 1\r')
  await tui.shows('There is no command or skill /nonesuch.')
})
