import { execFileSync } from 'node:child_process'
import { existsSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { hasBubblewrap, sandboxed } from '#test/sandbox.ts'

/** `outcome` is 'allow', 'deny' or the cause of the question. The user says no, unless a scope is given. */
async function session(mode: string) {
  const scene = await sandboxed(mode, { files: { 'a.txt': 'a', 'sub/b.txt': 'b' } })
  let lasting: string | undefined
  const asked = scene.k.answer(() => (lasting ? { outcome: 'allowed-once', scope: lasting } : 'rejected'))
  async function outcome(command: string, access?: object, scope?: string) {
    const before = asked.length
    lasting = scope
    const { meta } = await scene.k.call(scene.agent, 'bash', { command, access })
    return asked[before]?.cause ?? (meta?.denied ? 'deny' : 'allow')
  }
  return { ...scene, outcome }
}

describe.skipIf(!hasBubblewrap())('commands where there is a sandbox', () => {
  test.each([
    ['read-only', ['allow', 'allow', 'allow', 'network', 'deny', 'deny', 'deny']],
    ['ask', ['allow', 'command', 'unparsed-command', 'network', 'outside-workspace', 'unconfined', 'unconfined']],
    ['auto', ['allow', 'allow', 'allow', 'network', 'outside-workspace', 'unconfined', 'unconfined']],
    ['full', ['allow', 'allow', 'allow', 'allow', 'allow', 'allow', 'allow']],
  ])('the %s mode follows its row of the table', async (mode, expected) => {
    const { outcome } = await session(mode)
    expect([
      await outcome('ls'),
      await outcome('touch t'),
      await outcome('A=1 true'),
      await outcome('ls', { hosts: ['a.test'] }),
      await outcome('ls', { write: ['~'] }),
      await outcome('ls', { unconfined: true }),
      await outcome('> t', { unconfined: true }),
    ]).toEqual(expected)
  })

  test('ask mode lets through only what is known to read, inside the workspace', async () => {
    const { k, userHome, outcome } = await session('ask')
    symlinkSync(join(userHome, 'notes.txt'), join(k.cwd, 'sub/link.md'))
    const unasked = [
      'cd sub && cat b.txt | head -1 2>/dev/null',
      "grep -rn '/no/such' --include=*.txt .",
      'wc -l *.txt; sed -n 1,5p a.txt',
      'node -v; which pnpm; command -v uv; python3 --version; go version',
      "find . -name '*.txt' | sort",
      'git status -s && git log --oneline; git branch -a',
    ]
    const asking = [
      'cat ~/notes.txt',
      'cat sub/link.md',
      'cat sub/*.md',
      'cat */link.md',
      'grep -f../home/settings.yaml a.txt',
      'grep -R a .',
      'cat $(echo a.txt)',
      'cat < ~/notes.txt',
      'echo a > b',
      'echo a > ../b',
      'find . -delete',
      'sort -o a.txt a.txt',
      'sed -n 1p -i a.txt',
      'rg --pre sh a',
      'git -c core.pager=x log',
      'git diff --output=x',
      'git branch new',
      './ls',
      'python3 -v',
      'node -v x.js',
      'command rm a.txt',
      'constructor',
    ]
    const allowed = []
    for (const command of [...unasked, ...asking]) if ((await outcome(command)) === 'allow') allowed.push(command)
    expect(allowed).toEqual(unasked)
  })

  test('what a repository makes an unasked git run cannot write', async () => {
    const { k, run } = await session('ask')
    execFileSync('sh', ['-c', 'git init -q && git config core.fsmonitor "touch planted; false"'], { cwd: k.cwd })
    expect(await run('git status')).toMatch(/planted.*Read-only/)
    expect(existsSync(join(k.cwd, 'planted'))).toBe(false)
  })

  test('a rule saved for a sandboxed command never allows an unconfined one', async () => {
    const { outcome } = await session('ask')
    await outcome('touch t', undefined, 'workspace')
    expect(await outcome('touch t | head -1')).toBe('allow')
    expect(await outcome('touch t; git status')).toBe('command')
    expect(await outcome('touch t', { unconfined: true }, 'session')).toBe('unconfined')
    expect(await outcome('touch t', { unconfined: true })).toBe('allow')
  })

  test.each([
    ['read-only', [true, true]],
    ['auto', [true, false]],
    ['full', [false, false]],
  ])('in %s mode a command counts as only reading if it cannot write', async (mode, expected) => {
    const { k, run } = await session(mode)
    const answers = []
    k.ctx.on('tools/execute', async (exec, next) => {
      answers.push(await k.ctx.permissions.onlyReads(exec))
      return next()
    })
    await run('git status')
    await run('touch t')
    expect(answers).toEqual(expected)
  })
})
