// The write guard on Windows' Node and PowerShell 7. The model is a script.
import { describe, expect, test } from 'vitest'
import { bundled, writePackage } from '#test/packages.ts'
import { calling } from '#test/script.ts'
import { onWindows, windowsScene } from '#test/windows.ts'
import { hasWindows } from './launch/machine.ts'

const run = (command: string) => calling('bash', { command })

describe.skipIf(!hasWindows())('on Windows', { timeout: 180_000 }, () => {
  test('nothing runs unasked unless the write guard passes its trial, which it cannot under Wine', async () => {
    const s = await windowsScene({ settings: { mode: 'auto' }, files: { 'a.txt': 'one' } })
    const native = process.platform === 'win32'
    const { stdout } = await s.bridle('doctor')
    expect(stdout).toMatch(native ? /Only writes are guarded/ : /failed its trial \(a forbidden write went through\)/)
    s.model.script(run('Get-Content a.txt'), run('node -e 1'), 'Done')
    await s.bridle('run', 'Go')
    const refused = expect.stringMatching(/approv/i)
    expect(s.results()).toEqual([native ? 'one' : refused, refused])
  })

  test('under the guard’s token readers run unasked, other commands ask, and programs get their arguments, caches and no secrets', async () => {
    const s = await windowsScene({
      settings: { mode: 'auto' },
      env: { MY_TOKEN: 'a-long-secret-word' },
      files: {
        '甲.txt': '你好',
        'package.json': JSON.stringify({ scripts: { test: 'node show.cjs' } }),
        'show.cjs': `const { env } = process; console.log(JSON.stringify([...process.argv.slice(2), env.MY_TOKEN, /caches/.test(env.npm_config_cache), /tmp.*(temp|own)$/.test(env.TEMP)])); process.exit(5)`,
        'show.cmd': '@node show.cjs %*\r\n',
      },
    })
    const plugin = onWindows(writePackage(s, bundled('untried-guard.ts')))
    expect(await s.bridle('plugin', 'add', plugin, '--trust', '--yes')).toMatchObject({ code: 0 })
    const client = await s.serve()
    const outside = [String.raw`Remove-Item -Recurse ..\other`, 'ls | Remove-Item', 'Get-Content env:PATH, ~/*']
    const asked = new Set<string>()
    client.watch('approvals.pending', {}, ([first]) => {
      if (!first) return
      asked.add(first.effects[0].command)
      const decision = { outcome: outside.includes(first.effects[0].command) ? 'rejected' : 'allowed-once' }
      void client.call('approvals.answer', { id: first.id, decision })
    })
    s.model.script(
      run('Get-Content 甲.txt | Select-Object -First 1'),
      run('npm test'),
      run('1..2 | ForEach-Object { $_ * 2 }'),
      calling('start_and_unmark', { argv: [String.raw`.\show.cmd`, 'a b', 'x&y', '中文'] }),
      ...outside.map((command) => run(command)),
      'Done',
    )
    const { id: sessionId } = await client.call('sessions.create', { cwd: onWindows(s.cwd) })
    await client.call('agent.send', { sessionId, id: 'first', text: 'Go', delivery: 'followup' })
    await expect.poll(() => s.model.requests.length, { timeout: 120_000 }).toBe(5 + outside.length)
    expect(s.results().slice(0, 4)).toEqual([
      '你好',
      expect.stringMatching(/\[null,true,true\]\s+\[Exit code 5/),
      expect.stringMatching(/^2\s+4$/),
      '["a b","x&y","中文",null,false,true] 5',
    ])
    expect([...asked]).toEqual(['npm test', '1..2 | ForEach-Object { $_ * 2 }', ...outside])
  })
})
