import { existsSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { hasBubblewrap, folderOutsideTmp, offerIn, sandboxed } from '#test/sandbox.ts'
import * as writeGuard from '#test/write-guard.ts'

const FOR_SESSION = { outcome: 'allowed-once', scope: 'session' }

async function guarded(mode, options = {}) {
  const scene = await sandboxed(mode, { files: { 'a.txt': 'one', '.git/config': '' }, ...options })
  writeGuard.apply(scene.k.ctx)
  let answer = 'rejected'
  const asked = scene.k.answer(() => answer)
  /** Why it asks, or else `unasked`. */
  async function causeOf(command, more = {}, who = scene.agent) {
    const before = asked.length
    await scene.run(command, more, who)
    return asked[before]?.cause ?? 'unasked'
  }
  return { ...scene, asked, causeOf, answerWith: (next) => void (answer = next) }
}

describe.skipIf(!hasBubblewrap())('where only writes are held', () => {
  test.each(['read-only', 'ask', 'auto'])('in %s only known readers inside the workspace run unasked', async (mode) => {
    const { k, userHome, run, causeOf } = await guarded(mode)
    symlinkSync(userHome, join(k.cwd, 'link'))
    expect(await run('cat a.txt | wc -c')).toBe('3')
    expect(await causeOf('node -v')).toBe('unasked')
    for (const command of [
      'cat ~/notes.txt',
      'cat link/notes.txt',
      'ls a ../../none',
      'git status',
      'yarn -v',
      'node -e 1',
    ])
      expect([command, await causeOf(command)]).toEqual([command, 'writes-only'])
  })

  test('a reader has no leave to write, and nor has anything in a read-only session', async () => {
    const bin = folderOutsideTmp()
    symlinkSync('/usr/bin/touch', join(bin, 'nl'))
    const { k, run, answerWith } = await guarded('auto', { env: { PATH: `${bin}:${process.env.PATH}` } })
    expect(await run('nl made')).toContain('Read-only')
    answerWith('allowed-once')
    const result = await run(`node -e "fs.writeFileSync('./made', '')"`, {}, await k.agent({ mode: 'read-only' }))
    expect(result).toContain('The session is read-only')
    expect(existsSync(join(k.cwd, 'made'))).toBe(false)
  })

  test('a script could delete outside the workspace, so in auto too a rule covers only its own command', async () => {
    const { k, agent, asked, causeOf, answerWith } = await guarded('auto')
    answerWith({ outcome: 'allowed-once', scope: 'workspace' })
    expect(await causeOf('touch b')).toBe('writes-only')
    expect(asked[0]).toMatchObject({
      rules: [{ kind: 'run', words: ['touch', 'b'], exact: true, sandboxed: true }],
      reason: expect.stringMatching(/read and delete.*network/),
    })
    answerWith('rejected')
    k.ctx.permissions.grant(agent, 'session', [{ kind: 'run', words: [], exact: false, sandboxed: true }])
    const causes = {
      'touch b': 'unasked',
      'node clean.js': 'writes-only',
      'for n in c d; do rm $n; done': 'unparsed-command',
      'touch b >> .git/config': 'protected-file',
    }
    for (const [command, cause] of Object.entries(causes))
      expect([command, await causeOf(command)]).toEqual([command, cause])
  })

  test('a rule saved under the guard never allows an unconfined run', async () => {
    const { causeOf, answerWith } = await guarded('ask')
    answerWith(FOR_SESSION)
    expect(await causeOf('node --test a')).toBe('writes-only')
    answerWith('rejected')
    expect(await causeOf('node --test b')).toBe('unasked')
    expect(await causeOf('node --test b', { access: { unconfined: true } })).toBe('unconfined')
  })

  test('with a policy that the guard cannot enforce, nothing runs unasked', async () => {
    const { causeOf } = await guarded('auto', { policy: 'deny: [{ read: a.txt }]' })
    expect([await causeOf('grep -r one'), await causeOf('node -e 1')]).toEqual(['writes-only', 'writes-only'])
  })

  test('a workspace that contains Bridle’s home has no guard', async () => {
    const { k, agent, causeOf } = await guarded('auto')
    const wide = await k.ctx.agents.create({ cwd: dirname(agent.workspace.bridleHome), choices: { mode: 'auto' } })
    expect(await causeOf('pwd', {}, wide)).toBe('no-sandbox')
  })

  test('a refused write is explained, and goes through with the access that it offers', async () => {
    const { userHome, run, answerWith } = await guarded('auto')
    const shelf = folderOutsideTmp()
    answerWith('allowed-once')
    const copy = `cp a.txt ${shelf}/a.txt`
    expect(offerIn(await run(copy))).toEqual({ write: [shelf] })
    expect(offerIn(await run(`echo x > ${shelf}/b.txt`))).toEqual({ write: [shelf] })
    await run(copy, { access: { write: [shelf] } })
    expect(readFileSync(join(shelf, 'a.txt'), 'utf8')).toBe('one')
    expect(offerIn(await run('touch ~/new'))).toEqual({ unconfined: true })
    await run('touch ~/new', { access: { unconfined: true } })
    expect(existsSync(join(userHome, 'new'))).toBe(true)

    const complaints = {
      [`Set-Content: Access to the path '${shelf}/c' is denied.`]: { write: [shelf] },
      [`对路径“${shelf}/c”的访问被拒绝。`]: { write: [shelf] },
      [`Error: EPERM: operation not permitted, open '${shelf}/a.txt'`]: { write: [`${shelf}/a.txt`] },
      'Access is denied.': { unconfined: true },
      '拒绝访问。': { unconfined: true },
      'Error: spawn EPERM': { unconfined: true },
    }
    for (const [complaint, offer] of Object.entries(complaints))
      expect([
        complaint,
        offerIn(await run(`node -e "console.log(process.argv[1]); process.exit(1)" "${complaint}"`)),
      ]).toEqual([complaint, offer])
  })

  test('secret variables are withheld until they are granted', async () => {
    const { run, answerWith } = await guarded('auto', { env: { MY_TOKEN: 'a-long-secret-word' } })
    answerWith('allowed-once')
    const command = 'echo "${#MY_TOKEN}"'
    expect(await run(command)).toMatch(/^0\n.*withheld the variable MY_TOKEN/)
    expect(await run(command, { access: { env: ['MY_TOKEN'] } })).toBe('18')
  })

  test('the model is told what is held', async () => {
    const { k, agent } = await guarded('auto')
    await k.ctx.sandbox.status()
    k.model.script('Hello')
    await k.turn(agent, 'Hi')
    expect(k.model.requests[0].raw).toContain('Nothing stops them from reading or deleting')
  })
})
