import { execFileSync } from 'node:child_process'
import { chmodSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { folderOutsideTmp, hasBubblewrap, sandboxed } from '#test/sandbox.ts'

describe.skipIf(!hasBubblewrap())('the sandbox', () => {
  test.each([
    ['echo "bwrap: setting up uid map: Permission denied" >&2; exit 1', /uid map.*Ubuntu 24.04.*AppArmor/],
    ['while [ "$1" != -- ]; do shift; done; shift; exec "$@"', /did not start/],
    [undefined, /apt install bubblewrap/],
  ])('a bubblewrap that does `%s` is explained, and then every command asks', async (script, remedy) => {
    const bin = folderOutsideTmp(script ? { bwrap: `#!/bin/sh\n${script}` } : {})
    if (script) chmodSync(join(bin, 'bwrap'), 0o755)
    const k = await startKernel({ env: { PATH: script ? `${bin}:${process.env.PATH}` : bin } })
    const findings = []
    await k.ctx.serial('doctor/check', (finding) => void findings.push(finding))
    expect(findings).toContainEqual({ topic: 'Sandbox', status: 'warning', detail: expect.stringMatching(remedy) })

    const asked = k.answer('rejected')
    for (const mode of ['read-only', 'ask', 'auto']) await k.call(await k.agent({ mode }), 'bash', { command: 'ls' })
    expect(asked.map(({ cause }) => cause)).toEqual(['no-sandbox', 'no-sandbox', 'no-sandbox'])
    const confinement = { level: 'strict', writable: [], readable: [], readOnly: [], hidden: [], temp: bin }
    await expect(k.ctx.subprocess.spawn(['true'], { cwd: k.cwd, confinement })).rejects.toThrow(/no sandbox/)
  })

  test('the prompt says how it works, unless there is none', async () => {
    const prompt = async (options) => {
      const k = await startKernel(options)
      await k.ctx.sandbox.status()
      return k.ctx.systemPrompt.render(await k.agent())
    }
    expect(await prompt()).toContain('commands run in a sandbox')
    expect(await prompt({ env: { PATH: folderOutsideTmp() } })).not.toContain('sandbox')
  })

  test('a daemon ends with its command, even one that has left its parent and its session', async () => {
    const { run } = await sandboxed('auto')
    const marker = `300.${process.pid}`
    expect(await run(`(setsid sleep ${marker} >/dev/null 2>&1 &); until pgrep -x sleep; do :; done`)).toMatch(/^\d+$/)
    await expect.poll(() => execFileSync('ps', ['-A', '-o', 'args=']).toString()).not.toContain(marker)
  })

  test('a command that is stopped gets to clean up', async () => {
    const { k, agent, run } = await sandboxed('auto')
    const started = await run('trap "rm lock; exit" TERM; touch lock; sleep 300 & wait', { run_in_background: true })
    await expect.poll(() => existsSync(join(k.cwd, 'lock'))).toBe(true)
    await k.call(agent, 'job_kill', { job_id: /job-\w+/.exec(started)![0] })
    expect(existsSync(join(k.cwd, 'lock'))).toBe(false)
  })
})
