// The built `bridle` command, with a scripted model that misbehaves.
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { createServer } from 'node:tls'
import { generate } from 'selfsigned'
import { expect, onTestFinished, test } from 'vitest'
import { runCli, startCli } from '#test/cli.ts'
import { createScene } from '#test/scene.ts'

async function scene(options) {
  const made = await createScene(options)
  onTestFinished(made.close)
  return made
}

test('a run that gets no answer fails, and says so', async () => {
  const s = await scene()
  s.model.otherwise({ reasoning: 'Hm.' })
  expect(await runCli(s, ['run', 'go'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('answered with nothing'),
  })
})

test('a run says that it waits in the provider’s queue', async () => {
  const s = await scene({ patch: [{ id: 'providers', config: { noticeSeconds: 0.01 } }] })
  const turn = Promise.withResolvers()
  s.model.script({ text: 'At last.', queue: turn.promise })
  const run = startCli(s, ['run', 'go'])
  await expect.poll(() => run.output.stderr, { timeout: 25_000 }).toContain('in its queue')
  turn.resolve()
  expect(await run.finished).toMatchObject({ code: 0, stdout: 'At last.\n' })
})

// On Linux, SSL_CERT_DIR names a folder of the system's store. Elsewhere the store cannot be stood in for.
test.skipIf(process.platform !== 'linux')(
  'a gateway is trusted once its authority is in the system’s store',
  async () => {
    const s = await scene()
    const key = { keyType: 'ec', algorithm: 'sha256' }
    const ca = await generate([{ name: 'commonName', value: 'Company CA' }], {
      ...key,
      extensions: [{ name: 'basicConstraints', cA: true }],
    })
    const leaf = await generate([{ name: 'commonName', value: 'Gateway' }], {
      ...key,
      ca: { key: ca.private, cert: ca.cert },
      extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
    })
    const gateway = createServer({ key: leaf.private, cert: leaf.cert }, (socket) => {
      const onward = connect(Number(new URL(s.model.url).port), '127.0.0.1').on('error', () => socket.destroy())
      socket
        .on('error', () => onward.destroy())
        .pipe(onward)
        .pipe(socket)
    })
    await once(gateway.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void gateway.close())
    const settings = join(s.home, 'settings.yaml')
    writeFileSync(
      settings,
      readFileSync(settings, 'utf8').replace(s.model.url, `https://127.0.0.1:${gateway.address().port}/v1`),
    )
    s.model.script('Trusted.')
    const env = { ...s.env, SSL_CERT_DIR: s.cwd, NODE_OPTIONS: undefined, NODE_USE_SYSTEM_CA: undefined }

    expect(await runCli({ ...s, env }, ['run', 'go'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is not trusted'),
    })
    writeFileSync(join(s.cwd, 'company.pem'), ca.cert)
    expect(await runCli({ ...s, env }, ['run', 'go'])).toMatchObject({ code: 0, stdout: 'Trusted.\n' })
  },
)
