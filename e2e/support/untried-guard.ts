// Takes the real write guard as working. Wine runs its token and enforces none of it, so this shows all but the refusals.
import type { Context } from '#sdk'
import { WriteGuard } from '../../plugins/safety/sandbox/write-guard.ts'

export const inject = ['host', 'sandbox', 'tools']

export function apply({ host, sandbox, tools }: Context): void {
  const guard = new WriteGuard(host)
  sandbox.status = async () => ({ available: false, fault: 'platform', reason: '', detail: '', holdsWrites: true })
  sandbox.confine = (argv, _, confinement) => guard.confine(argv, confinement)
  tools.register<{ argv: string[] }, string>({
    name: 'start_and_unmark',
    description: 'Starts a program under the guard with no shell, then takes the mark off the workspace.',
    parameters: { type: 'object', properties: { argv: { type: 'array', items: { type: 'string' } } } },
    effects: () => [],
    async execute({ argv }, { agent }) {
      const { root, subprocess } = agent.workspace
      const places = { writable: [root], readable: [], readOnly: [], hidden: [], temp: `${host.home}\\tmp\\own` }
      const child = await subprocess.spawn(argv, { cwd: root, confinement: { level: 'writes', ...places } })
      let output = ''
      for await (const text of child.stdout) output += text
      await guard.unmark(root)
      return `${output.trim()} ${(await child.exited).code}`
    },
  })
}
