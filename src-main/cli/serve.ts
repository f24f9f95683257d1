import { codeOf, UsageError } from '#sdk'
import { shipped } from '../kernel/places.ts'
import { note, onStopSignal, print } from './terminal.ts'
import { startWindowServer } from './window-server.ts'
import { withKernel } from './with-kernel.ts'

export async function serve(options: { port?: number; patch?: string[]; folder?: string }): Promise<void> {
  const { port = 0, patch, folder } = options
  await withKernel({ profile: 'app', patches: patch }, async (ctx) => {
    const server = await startWindowServer(ctx.rpc, shipped('out/renderer'), port).catch((error: unknown) => {
      if (codeOf(error) !== 'EADDRINUSE') throw error
      throw new UsageError(`Port ${port} is in use. Give another with --port, or leave it out for a free one.`)
    })
    const stopped = new Promise<void>(onStopSignal)
    note('Open this link in a browser. Whoever has it can act as you, so keep it to yourself. Ctrl+C stops Bridle.')
    print(folder ? `${server.url}&${new URLSearchParams({ folder })}` : server.url)
    await stopped
    server.close()
  })
}
