import { type Finding, messageOf } from '#sdk'
import { forStdout, labelsForStdout, print } from '#sdk/front-end'
import { defineMessages } from '#sdk/shared/labels'
import { EXIT, type ExitCode } from './exit-codes.ts'
import { withKernel } from './with-kernel.ts'

/** Each is eight columns wide. */
const t = defineMessages({ ok: 'ok      ', warning: 'warning ', error: 'error   ' })

export async function doctor(options: { selfTest?: boolean }): Promise<ExitCode> {
  if (options.selfTest) return (await import('./self-test/main.ts')).selfTest()
  let healthy = true
  function report({ topic, status, detail }: Finding): void {
    healthy &&= status !== 'error'
    print(`${labelsForStdout(() => t(status))} ${forStdout(topic)}: ${forStdout(detail)}`)
  }

  await withKernel({ profile: 'app', flags: { unattended: true } }, async (ctx) => {
    const { version, home } = ctx.host
    report({ topic: 'Bridle', status: 'ok', detail: `${version}, Node ${process.versions.node}, home ${home}` })
    const plugins = ctx.host.plugins()
    const faulty = plugins.filter(({ state }) => state !== 'active')
    if (faulty.length === 0) report({ topic: 'Plugins', status: 'ok', detail: `${plugins.length} loaded` })
    for (const { id, state, detail } of faulty) {
      report({ topic: 'Plugins', status: state === 'failed' ? 'error' : 'warning', detail: `${id}: ${detail}` })
    }
    await ctx.serial('doctor/check', report)
  }).catch((error: unknown) => report({ topic: 'Kernel', status: 'error', detail: messageOf(error) }))

  return healthy ? EXIT.done : EXIT.failed
}
