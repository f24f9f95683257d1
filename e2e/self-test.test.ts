import { execFileSync } from 'node:child_process'
import { chmodSync, mkdirSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { spawn as spawnTerminal } from 'node-pty'
import { describe, expect, onTestFinished, test } from 'vitest'
import { BIN, runCli, startCli } from '#test/cli.ts'
import { startKernel } from '#test/kernel.ts'
import { pathWithout } from '#test/sandbox.ts'
import { createScene, writeFiles } from '#test/scene.ts'
import { windowsScene } from '#test/windows.ts'
import * as writeGuard from '#test/write-guard.ts'
import { redacted } from '../src-main/cli/self-test/redaction.ts'
import { runChecks } from '../src-main/cli/self-test/run-checks.ts'
import { read, write } from '../src-main/cli/self-test/sandbox-checks.ts'
import { command, files, isolate, mcp, search } from '../src-main/cli/self-test/tool-checks.ts'
import { hasBubblewrap, hasWindows, onPath } from './launch/machine.ts'

const SELF_TEST = ['doctor', '--self-test']
const SANDBOX = ['Sandbox, writing', 'Sandbox, reading', 'Sandbox, connecting']
const topics = (report: string, status: string) =>
  [...report.matchAll(new RegExp(`^${status} +([^:]+):`, 'gm'))].map(([, topic]) => topic)

/** A user whose home holds the temporary folder, as on Windows. */
async function user(env = {}, settings = {}) {
  const scene = await createScene({ settings })
  onTestFinished(scene.close)
  const temp = join(scene.cwd, 'temp')
  mkdirSync(temp)
  return {
    ...scene,
    temp,
    env: { ...scene.env, HOME: scene.cwd, TMPDIR: temp, SHELL: '/bin/bash', ...env },
  }
}

function script(folder: string, name: string, text: string): string {
  writeFiles(folder, { [name]: `#!/bin/bash\n${text}` })
  chmodSync(join(folder, name), 0o755)
  return join(folder, name)
}

describe.skipIf(!hasBubblewrap() || !process.env.BRIDLE_TEST_KEYCHAIN)('on Linux', { timeout: 90_000 }, () => {
  test('every check passes, and nothing of the user is changed or left behind', async () => {
    const s = await user()
    const state = () =>
      [s.home, s.cwd].flatMap((folder) =>
        readdirSync(folder, { recursive: true, encoding: 'utf8' }).map(
          (name) => name === 'temp' || `${name} ${statSync(join(folder, name)).mtimeMs}`,
        ),
      )
    const before = state()
    const { code, stdout } = await runCli(s, SELF_TEST)
    expect(stdout).toMatch(/built-in script.*\nBridle \d.*Node \d.*\nSystem: Linux .*\nShell: bash\n/)
    expect(stdout).toContain('10 passed, 0 failed, 0 not on this machine.')
    expect([code, state(), s.model.requests]).toEqual([0, before, []])
    const entries = execFileSync('sh', ['-c', 'secret-tool search --all service Bridle 2>&1'], { encoding: 'utf8' })
    expect(entries).not.toContain('BRIDLE_SELF_TEST')
  })

  test('a sandbox that leaks and a shell that dies are reported, without a secret or the home', async () => {
    const s = await user({ MY_API_KEY: 'hunter2-hunter2' })
    // It passes Bridle's own probe, but shows the folders beside the workspaces, and joins no network of its own.
    script(
      s.cwd,
      'bin/bwrap',
      `for word; do
        if [ "$word" = --remount-ro ] && [ -z "$done" ]; then
          done=1
          for folder in "${s.temp}"/*/*/outside; do [ -d "$folder" ] && words+=(--bind "$folder" "$folder"); done
        fi
        words+=("$word")
      done
      exec ${onPath('bwrap')} "\${words[@]}"`,
    )
    script(s.cwd, 'bin/nsenter', 'while [[ $1 == --* ]]; do shift; done; exec "$@"')
    s.env.PATH = `${s.cwd}/bin:${process.env.PATH}`
    s.env.SHELL = script(s.cwd, 'shell', 'echo "$0 has hunter2-hunter2"; sleep 0.2')
    const { code, stdout } = await runCli(s, SELF_TEST)
    expect(topics(stdout, 'FAILED')).toEqual([...SANDBOX, 'Terminal'])
    expect(stdout.match(/did NOT refuse/g)).toHaveLength(3)
    expect(stdout).toContain('~/shell has ***')
    expect([code, stdout.includes(s.cwd), topics(stdout, 'ok').at(-1)]).toEqual([1, false, 'Isolate'])
  })

  test('what the machine lacks is no failure, and at a terminal the report is in Chinese', async () => {
    const s = await user({ PATH: pathWithout('bwrap'), DBUS_SESSION_BUS_ADDRESS: 'disabled:' }, { language: 'zh' })
    const terminal = spawnTerminal(process.execPath, [BIN, ...SELF_TEST], { cwd: s.cwd, env: s.env })
    let screen = ''
    terminal.onData((text) => (screen += text))
    expect(await new Promise((done) => terminal.onExit(done))).toMatchObject({ exitCode: 0 })
    await expect.poll(() => screen).toContain('6 项通过，0 项失败，4 项本机没有')
    expect(screen.split('\n').filter((line) => /^(正常|没有)/.test(line) && !/: .*\p{Script=Han}/u.test(line))).toEqual(
      [],
    )
  })

  test('where only writes are held, as on Windows, the refused write is checked', async () => {
    const k = await startKernel({ flags: { unattended: true } })
    writeGuard.apply(k.ctx)
    const outcomes = await Array.fromAsync(runChecks(k.ctx, k.cwd, new AbortController().signal, [write, read]))
    expect(outcomes).toMatchObject([{ status: 'ok' }, { status: 'absent' }])
  })

  test('stopping it leaves nothing behind, and is no pass', async () => {
    const s = await user()
    const running = startCli(s, SELF_TEST)
    await running.printed(/Files/)
    running.child.kill('SIGINT')
    expect(await running.finished).toMatchObject({ code: 1, stdout: expect.stringContaining('stopped before its end') })
    expect(readdirSync(s.temp)).toEqual([])
  })
})

test('a check fails without its part, or when its time is up, and the next still runs', async () => {
  const patch = ['files', 'bash', 'search', 'mcp', 'isolates'].map((id) => ({ id, disabled: true }))
  const k = await startKernel({ patch })
  const hung = { topic: 'Hung', seconds: 0.01, run: () => new Promise<string>(() => {}) }
  const checks = [hung, files, command, search, mcp, isolate]
  const outcomes = await Array.fromAsync(runChecks(k.ctx, k.cwd, new AbortController().signal, checks))
  expect(outcomes.map(({ status }) => status)).toEqual(checks.map(() => 'failed'))
  expect(outcomes[0].detail).toBe('It did not finish in 0.01 s.')
})

test("Windows' home is hidden in each spelling, and so is a proxy's password", () => {
  const text = String.raw`C:\Users\Li (2)\a c:/users/li (2)/b "C:\\Users\\Li (2)" http://li:pw@proxy:80`
  expect(redacted(text, String.raw`C:\Users\Li (2)`, {})).toBe(String.raw`~\a ~/b "~" http://***@proxy:80`)
})

test.skipIf(!hasWindows())("it runs on Windows' Node", { timeout: 240_000 }, async () => {
  const { stdout } = await (await windowsScene()).bridle(...SELF_TEST)
  expect(stdout).toMatch(/System: Windows_NT .*\r?\nShell: PowerShell 7/)
  expect(topics(stdout, 'ok')).toEqual(
    expect.arrayContaining(['Files', 'Command', 'Search', 'Keychain', 'MCP', 'Isolate']),
  )
  expect(topics(stdout, 'absent')).toEqual(expect.arrayContaining(SANDBOX.slice(1)))
})
