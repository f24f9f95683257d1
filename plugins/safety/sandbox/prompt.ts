import { type Agent, type Context, PACKAGE_REGISTRIES, type SandboxStatus } from '#sdk'
import { isWithin } from '#sdk/node'

const EXPLANATION = `Except in full mode, commands run in a sandbox. They see the system, the user's toolchains, the workspace and a temporary folder that your file tools share. Other files look missing. Just run installs: the user is asked when a package registry is needed. When a result names a block, run the command again with the \`access\` that it gives (for a background job that downloads, hosts: ["${PACKAGE_REGISTRIES}"]), and do not work around it.`

const GUARD_EXPLANATION = `Except in full mode, commands run under a write guard. They can make and change files only in the workspace and in the folder that TEMP names, and get no secret variables. Nothing stops them from reading or deleting other files, changing .git or reaching the network, so do none of that beyond the task. Under the guard a program cannot capture another's output (spawn EPERM), as many test runners and bundlers do. When a result names a block, run the command again with the \`access\` that it gives, and do not work around it.`

/** Trying the sandbox takes longer than a first request should wait, so it is taken to work until that has failed. */
export function explainSandbox({ systemPrompt, tools }: Context, known: () => SandboxStatus | undefined): void {
  async function isConfined(agent: Agent): Promise<boolean> {
    const { sandbox, origin } = agent.workspace
    if (!sandbox || !tools.has(agent, 'bash')) return false
    return origin ? (await sandbox.status()).available : (known()?.available ?? process.platform !== 'win32')
  }
  systemPrompt.section({
    name: 'sandbox',
    order: 110,
    text: async ({ agent }) => ((await isConfined(agent)) ? EXPLANATION : undefined),
  })
  // The trial may end after the first request, and a section that changed would cost the provider's cache.
  systemPrompt.context({
    name: 'write-guard',
    order: 35,
    async text({ agent }) {
      const { sandbox, root, bridleHome } = agent.workspace
      const status = known() && tools.has(agent, 'bash') ? await sandbox?.status() : undefined
      return status?.available === false && status.holdsWrites && !isWithin(root, bridleHome)
        ? GUARD_EXPLANATION
        : undefined
    },
  })
}
