// What a sandboxed plugin costs. A trusted plugin does the timing, from inside the kernel of a `bridle run`.
import { runCli } from '../support/cli.ts'
import { createScene, writeFiles } from '../support/scene.ts'
import type { Figure } from './figures.ts'

const STARTS = 11
const CALLS = 1000

const HOOK = `export function apply(ctx) {
  ctx.on('agent/request', async ({ step }, next) => (step === 1 ? { provider: 'a', model: 'b' } : next()))
}`

const TIMER = `export const inject = ['commands', 'foreignPlugins', 'agentEvents']
export function apply({ commands, foreignPlugins, agentEvents }) {
  async function time(times, work) {
    const samples = []
    while (samples.length < times) {
      const started = performance.now()
      const after = await work()
      samples.push(performance.now() - started)
      await after?.()
    }
    return samples
  }
  commands.register({ name: 'measure', description: '', async handler({ agent, signal }) {
    const code = await foreignPlugins.compile(agent.workspace.root + '/hook.ts')
    async function load() {
      const plugin = foreignPlugins.load({ id: 'hook', code, grants: { llm: true } })
      await plugin.settled
      if (plugin.status.state !== 'active') throw new Error(plugin.status.detail)
      return () => plugin.unload().then(() => new Promise((resolve) => setTimeout(resolve, 300)))
    }
    const hook = (step, expected) => async () => {
      const { provider } = await agentEvents.waterfall(agent, 'agent/request', { agent, turn: 1, step, signal }, async () => ({ provider: 'own', model: 'b' }))
      if (provider !== expected) throw new Error('The hook gave ' + provider)
    }
    const starts = await time(${STARTS}, load)
    await load()
    return { kind: 'success', text: JSON.stringify({ starts, answers: await time(${CALLS}, hook(1, 'a')), wraps: await time(${CALLS}, hook(2, 'own')) }) }
  } })
}`

export async function measurePlugins(): Promise<Figure[]> {
  const scene = await createScene()
  try {
    writeFiles(scene.cwd, { 'hook.ts': HOOK, 'timer.ts': TIMER })
    await runCli(scene, ['plugin', 'add', './timer.ts', '--yes', '--trust'])
    const { code, stdout, stderr } = await runCli(scene, ['run', '/measure'])
    if (code !== 0) throw new Error(`The run failed:\n${stdout}${stderr}`)
    const { starts, answers, wraps } = JSON.parse(stdout) as Record<'starts' | 'answers' | 'wraps', number[]>
    return [
      { measure: 'first plugin, which starts the host too', samples: starts.slice(0, 1), unit: 'ms' },
      { measure: 'start of an isolate, until its plugin is active', samples: starts.slice(1), unit: 'ms', target: 100 },
      { measure: 'round trip of a hook', samples: answers, unit: 'ms', target: 1 },
      { measure: 'a hook that calls next(), which is two round trips', samples: wraps, unit: 'ms' },
    ]
  } finally {
    await scene.close()
  }
}
