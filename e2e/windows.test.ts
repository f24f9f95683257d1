// Bridle on Windows' Node, npm and PowerShell 7. The model is a script.
import { execFileSync } from 'node:child_process'
import { copyFileSync, existsSync, linkSync, readFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { serverSource } from '#test/mcp.ts'
import { greeter, writePackage } from '#test/packages.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'
import { startSshServer } from '#test/ssh.ts'
import { onWindows, relayProgram, windowsNodeFile, windowsScene } from '#test/windows.ts'
import { standInWsl } from '#test/wsl.ts'
import { hasBubblewrap, hasSsh, hasWindows } from './launch/machine.ts'

const FULL = { mode: 'full' }
const PATIENT = { timeout: 60_000, interval: 50 }
const run = (command: string, more = {}) => calling('bash', { command, ...more })
const idIn = (stderr) => /Session (\S+)/.exec(stderr)[1]
const read = ({ cwd }, name) => readFileSync(join(cwd, name), 'utf8')

/** Starts a server as its grandchild, detached, and leaves. The server writes down its port. */
const DEV_SERVER = {
  'server.cjs': `const server = require('net').createServer((socket) => socket.on('error', () => {}).end()).listen(0, '127.0.0.1', () => require('fs').writeFileSync('port', String(server.address().port)))`,
  'start.cjs': `require('child_process').spawn(process.execPath, ['server.cjs'], { detached: true, stdio: 'ignore' }).unref()`,
}

async function portOf(s) {
  return vi.waitUntil(() => existsSync(join(s.cwd, 'port')) && Number(read(s, 'port')), PATIENT)
}

function listens(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => (socket.destroy(), resolve(true))).on('error', () => resolve(false))
  })
}

describe.skipIf(!hasWindows())('on Windows', { timeout: 180_000 }, () => {
  test('the main job: search, read, edit, an npm script, undo and a backup', async () => {
    const s = await windowsScene({
      settings: FULL,
      files: {
        'package.json': JSON.stringify({ scripts: { test: 'node 测试.cjs' } }),
        '源码/sum.cjs': '// 求和\r\nmodule.exports = (a, b) => a - b\r\n',
        '测试.cjs': `const ok = require('./源码/sum.cjs')(1, 2) === 3; console.log(ok ? '通过' : '失败'); process.exit(ok ? 0 : 4)`,
      },
    })
    s.model.script(
      run('npm test'),
      calling('grep', { pattern: '求和' }),
      calling('read', { file_path: String.raw`源码\sum.cjs` }),
      calling('edit', { file_path: '源码/sum.cjs', old_string: 'a - b', new_string: 'a + b' }),
      run('npm test'),
      run("echo 1 && Set-Content 结果.txt '好了'"),
      '修好了',
    )
    const { code, stdout, stderr } = await s.bridle('run', '修复 "测试"')
    expect({ code, stdout }).toEqual({ code: 0, stdout: '修好了\n' })
    expect(s.results()).toEqual([
      expect.stringMatching(/失败[^]*Exit code 4/),
      expect.stringContaining('sum.cjs'),
      expect.stringContaining('a - b'),
      expect.any(String),
      expect.stringMatching(/通过$/),
      '1',
    ])
    expect(s.model.requests[0].raw).toContain('PowerShell 7')
    expect([read(s, '源码/sum.cjs'), read(s, '结果.txt')]).toEqual([
      '// 求和\r\nmodule.exports = (a, b) => a + b\r\n',
      '好了\r\n',
    ])

    const backup = onWindows(join(s.home, '..', '备份 1.tar.gz'))
    expect(await s.bridle('backup', backup)).toMatchObject({ code: 0 })
    expect(await s.bridle('sessions', 'delete', idIn(stderr))).toMatchObject({ code: 0 })
    expect(await s.bridle('restore', backup)).toMatchObject({ code: 0 })
    expect(await s.bridle('sessions', 'undo', idIn(stderr))).toMatchObject({ code: 0, stderr: '' })
    expect(read(s, '源码/sum.cjs')).toContain('a - b')
    expect(existsSync(join(s.cwd, '结果.txt'))).toBe(false)
  })

  test('a command ends with its own exit code, and all that it printed', async () => {
    const s = await windowsScene({ settings: FULL, files: { 'a.txt': '' } })
    const cases: [string, RegExp][] = [
      ['node -e "process.exit(7)"', /^\[Exit code 7\.\]$/],
      ['node -e "process.exit(7)"; echo "它说 \'好\'" # then', /^它说 '好'$/],
      ['Get-Item a.txt | Select-Object Name; exit 3', /Name\s+-+\s+a\.txt\s+\[Exit code 3\.\]$/],
      ['Get-Content 没有.txt', /没有\.txt[^]*\[Exit code 1\.\]$/],
      [`node -e "console.error('警告')" 2>&1`, /^警告$/],
      [`'输入' | pwsh -NoProfile -Command '$input'`, /^输入$/],
      ['echo (', /Missing closing|expression was expected[^]*Exit code 1/],
    ]
    s.model.script(...cases.map(([command]) => run(command)), 'Done')
    await s.bridle('run', 'Go')
    expect(s.results()).toEqual(cases.map(([, result]) => expect.stringMatching(result)))
  })

  test('Stop ends a process tree, and a saved rule lets the same kind of command through', async () => {
    const s = await windowsScene({
      settings: { mode: 'ask' },
      files: { ...DEV_SERVER, 'a.test.cjs': '', 'b.test.cjs': '' },
    })
    const client = await s.serve()
    const asked: string[] = []
    client.watch('approvals.pending', {}, ([first]) => {
      if (!first) return
      asked.push(first.effects[0].command)
      void client.call('approvals.answer', { id: first.id, decision: { outcome: 'allowed-once', scope: 'workspace' } })
    })
    const commands = [
      'node --test a.test.cjs',
      'NODE --test b.test.cjs',
      'node --test b.test.cjs; del a.test.cjs',
      'node start.cjs; sleep 170',
    ]
    s.model.script(...commands.map((command) => run(command)))
    const { id: sessionId } = await client.call('sessions.create', { cwd: onWindows(s.cwd) })
    await client.call('agent.send', { sessionId, id: 'first', text: 'Go', delivery: 'followup' })
    const port = await portOf(s)
    expect([...new Set(asked)]).toEqual([commands[0], commands[2], commands[3]])
    expect(await listens(port)).toBe(true)
    await client.call('agent.cancel', { sessionId })
    await expect.poll(() => listens(port), PATIENT).toBe(false)
  })

  test('a server does not outlive a kernel that is killed', async () => {
    const s = await windowsScene({ settings: FULL, files: DEV_SERVER })
    const kill =
      'node start.cjs; while (-not (Test-Path go)) { sleep -m 50 }; Stop-Process -Force (Get-Content kernel); sleep 170'
    writeFiles(s.home, {
      'note.cjs': `if (/bridle/.test(process.argv[1] ?? '') && process.argv[2] === 'run') require('fs').writeFileSync('kernel', String(process.pid))`,
    })
    s.env.NODE_OPTIONS = `--require ${onWindows(join(s.home, 'note.cjs'))}`
    s.model.script(run(kill))
    const finished = s.bridle('run', 'Go')
    const port = await portOf(s)
    expect(await listens(port)).toBe(true)
    writeFiles(s.cwd, { go: '' })
    await finished
    expect(s.model.requests).toHaveLength(1)
    await expect.poll(() => listens(port), PATIENT).toBe(false)
  })

  test('the policy holds for a path in either case and with either slash, and for a cmdlet by any name', async () => {
    const s = await windowsScene({
      settings: FULL,
      files: { 'Private/Plan.txt': 'the plan', 'build/a': '' },
      policy: String.raw`deny: [{ read: 'private\plan.txt' }, { command: rm -rf }, { write: build/** }]`,
    })
    const calls = [
      calling('read', { file_path: 'PRIVATE/PLAN.TXT' }),
      calling('read', { file_path: onWindows(join(s.cwd, 'Private/Plan.txt')).toLowerCase() }),
      calling('write', { file_path: String.raw`BUILD\b`, content: '' }),
      run(String.raw`gc -Path:.\private\PLAN.txt`),
      run(String.raw`cd Private; type p*.TXT`),
      run(String.raw`cmd /c type Private\Plan.txt`),
      run(`[IO.File]::ReadAllText('Private/Plan.txt')`),
      run('if ($true) { Remove-Item other -Recurse -Force }'),
      run(String.raw`'x' > Build\a`),
    ]
    s.model.script(...calls, run('ls -Name'), 'Done')
    await s.bridle('run', 'Go')
    expect(s.results()).toEqual([
      ...calls.map(() => expect.stringMatching(/policy/i)),
      expect.stringContaining('Private'),
    ])
  })

  test('an MCP server behind a .cmd and a plugin work, and programs planted in the workspace never run', async () => {
    const s = await windowsScene({ settings: FULL, files: { '.git/HEAD': 'ref: refs/heads/main\n' } })
    const ran = join(s.home, 'ran.txt')
    writeFiles(s.home, {
      'note.cjs': `if (process.execPath.includes('项目')) require('fs').appendFileSync(${JSON.stringify(onWindows(ran))}, require('path').basename(process.execPath))`,
      'my tools/server.cjs': serverSource().replace(
        'pid: process.pid',
        'argv: [...process.argv.slice(2), process.env.NoDefaultCurrentDirectoryInExePath]',
      ),
      'my tools/serve.cmd': '@node "%~dp0server.cjs" %*\r\n',
    })
    copyFileSync(windowsNodeFile(), join(s.cwd, 'git.exe'))
    for (const name of ['pwsh', 'powershell', 'rg']) linkSync(join(s.cwd, 'git.exe'), join(s.cwd, `${name}.exe`))
    s.env.NODE_OPTIONS = `--require ${onWindows(join(s.home, 'note.cjs'))}`
    // Wine's cmd.exe ignores the variable that keeps it out of the current folder, so no node.exe is planted.
    const args = ['a b', 'x&y', '中文']
    const probe = {
      command: 'serve',
      args,
      cwd: onWindows(s.cwd),
      env: { PATH: `${onWindows(join(s.home, 'my tools'))};\${PATH}` },
    }
    writeFiles(s.home, {
      'settings.yaml': `${readFileSync(join(s.home, 'settings.yaml'))}mcpServers: ${JSON.stringify({ probe })}\n`,
    })

    const source = onWindows(writePackage(s, greeter("'你好'")))
    expect(await s.bridle('plugin', 'add', source, '--yes')).toMatchObject({ stdout: 'Installed greeter (active)\n' })
    s.model.script(
      calling('mcp__probe__probe', {}),
      calling('greet', {}),
      run('git status; node -e 1'),
      run(String.raw`.\rg.exe -e 1`),
      'Done',
    )
    await s.bridle('run', 'Go')
    expect(s.results().slice(0, 2)).toEqual([expect.stringContaining(JSON.stringify([...args, '1'])), '你好'])
    // Only the one that was asked for by its path.
    expect(readFileSync(ran, 'utf8')).toBe('rg.exe')
  })

  test.skipIf(!hasSsh())('a workspace on a Linux machine keeps its paths, its policy and its undo', async () => {
    const s = await windowsScene({
      settings: FULL,
      policy: 'deny: [{ read: private/** }]',
      files: {
        'src/深/a.txt': 'one\n',
        'src/AGENTS.md': 'MARK-nested',
        'private/b.txt': 'one',
        '.env': 'KEY=a-long-secret-word',
      },
    })
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
        cwd: s.cwd,
        encoding: 'utf8',
      })
    for (const args of [
      ['init', '-q'],
      ['add', 'src'],
      ['commit', '-qm', 'First'],
    ])
      git(...args)
    const server = await startSshServer()
    onTestFinished(server.close)
    await relayProgram(join(s.home, 'bin'), 'ssh')
    const addPath = `process.env.PATH += ';' + ${JSON.stringify(onWindows(join(s.home, 'bin')))}`
    writeFiles(s.home, { 'path.cjs': addPath })
    Object.assign(s.env, {
      BRIDLE_SSH_CONFIG: server.config,
      NODE_OPTIONS: `--require ${onWindows(join(s.home, 'path.cjs'))}`,
    })
    s.model.script(
      calling('grep', { pattern: 'one', path: 'src' }),
      calling('read', { file_path: 'src/深/a.txt' }),
      calling('edit', { file_path: `${s.cwd}/src/深/a.txt`, old_string: 'one', new_string: 'two' }),
      calling('read', { file_path: 'private/b.txt' }),
      run(`cat '/${s.cwd}/private/b.txt'`),
      run('cat .env; git -c user.name=A -c user.email=a@example.com commit -qam Second; echo new > src/c.txt'),
      'Done',
    )
    const { code, stderr } = await s.bridle('run', '--cwd', `ssh://box${s.cwd}`, 'Go')
    expect({ code, stderr }).toMatchObject({ code: 0, stderr: expect.stringContaining('src/深/a.txt') })
    expect(s.results()).toEqual(
      [/src\/深\/a\.txt/, /one/, /./, /policy/i, /policy/i, /^KEY=(?!a-long)/].map((each) =>
        expect.stringMatching(each),
      ),
    )
    expect(s.model.requests.at(-1).raw).toContain('MARK-nested')
    expect(await s.bridle('sessions', 'undo', idIn(stderr), '--yes')).toMatchObject({ code: 0, stderr: '' })
    expect([read(s, 'src/深/a.txt'), git('log', '--format=%s'), existsSync(join(s.cwd, 'src/c.txt'))]).toEqual([
      'one\n',
      'First\n',
      false,
    ])
  })

  test.skipIf(!hasBubblewrap())('a folder in WSL has the Linux sandbox, through a stand-in for wsl.exe', async () => {
    const s = await windowsScene({ settings: { mode: 'auto' } })
    const wsl = standInWsl()
    onTestFinished(wsl.close)
    const root = join(wsl.userHome, '我的 项目')
    writeFiles(root, {
      'a.txt': 'one\n',
      'deep/b.pem': 'key',
      'try.sh':
        'cat deep/b.pem ~/.ssh/id; echo >> .git/config; tool.exe; node -p 6*7 > /tmp/n; git add a.txt && git commit -qm First',
    })
    writeFiles(wsl.userHome, { '.ssh/id': 'key' })
    execFileSync('git', ['init', '-q', root])
    await relayProgram(join(s.home, 'bin'), 'wsl', join(wsl.folder, 'wsl.exe'))
    const addPath = `process.env.PATH = ${JSON.stringify(onWindows(join(s.home, 'bin')))} + ';' + process.env.PATH`
    writeFiles(s.home, { 'path.cjs': addPath, 'policy.yaml': 'deny:\n  - read: "*.pem"\n' })
    Object.assign(s.env, { NODE_OPTIONS: `--require ${onWindows(join(s.home, 'path.cjs'))}` })
    s.model.script(run('bash try.sh'), calling('read', { file_path: '/tmp/n' }), run('git log --format=%s'), 'Done')
    const ended = await s.bridle('run', '--cwd', `\\\\wsl.localhost\\Ubuntu${root.replaceAll('/', '\\')}`, 'Go')
    expect(ended).toMatchObject({ code: 0 })
    expect(s.results()).toEqual([
      expect.stringMatching(
        /b\.pem: Permission denied\n.*id: No such file.*\n.*config: Read-only.*\n.*tool\.exe: command not found/,
      ),
      expect.stringContaining('42'),
      'First',
    ])
    expect(s.model.requests[0].raw).toContain('commands run in a sandbox')
  })
})
