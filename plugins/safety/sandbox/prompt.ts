import { type Agent, type Context, PACKAGE_REGISTRIES, type SandboxStatus } from '#sdk'

const EXPLANATION = `Except in full mode, commands run in a sandbox. They see the system, the user's toolchains, the workspace and a temporary folder that your file tools share. Other files look missing. Just run installs: the user is asked when a package registry is needed. When a result names a block, run the command again with the \`access\` that it gives (for a background job that downloads, hosts: ["${PACKAGE_REGISTRIES}"]), and do not work around it.`

/** Trying the sandbox takes longer than a first request should wait, so it is taken to work until that has failed. */
export function explainSandbox({ systemPrompt, tools }: Context, known: () => SandboxStatus | undefined): void {
  const isConfined = (agent: Agent): boolean =>
    agent.workspace.sandbox !== undefined &&
    (known()?.available ?? process.platform !== 'win32') &&
    tools.has(agent, 'bash')
  systemPrompt.section({
    name: 'sandbox',
    order: 110,
    text: ({ agent }) => (isConfined(agent) ? EXPLANATION : undefined),
  })
}
