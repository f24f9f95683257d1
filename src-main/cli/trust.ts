import { UsageError } from '#sdk'
import { note, print } from '#sdk/front-end'
import { askLine, atTerminal } from './ask-line.ts'
import { EXIT, type ExitCode } from './exit-codes.ts'
import { withKernel } from './with-kernel.ts'

/** Shows what waits for trust in this folder and in the user's home, and asks about each. */
export async function trust({ yes }: { yes?: boolean }): Promise<ExitCode> {
  await withKernel({ flags: { unattended: true } }, async ({ setup, workspaces }) => {
    const { address } = await workspaces.open(process.cwd())
    const waiting = (await setup.list(address)).filter(({ state }) => state === 'needs-trust')
    if (waiting.length === 0) note('Nothing waits for your trust.')
    for (const { file, origin, trust: request } of new Map(waiting.map((item) => [item.trust!.key, item])).values()) {
      print(`${file}\n${request!.text}\n`)
      if (!yes && !atTerminal()) throw new UsageError('There is no terminal to ask at. Pass --yes to trust it.')
      const answer = yes ? 'y' : await askLine('Trust it? [y/N] ', new AbortController().signal)
      if (/^y(es)?$/i.test(answer ?? '')) setup.setTrust(request!, origin === 'project' ? address : undefined, true)
    }
  })
  return EXIT.done
}
