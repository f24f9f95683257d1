// The services that a plugin's code injects and provides, and which of them can be another plugin's.
import { GUEST_SERVICES } from '#sdk/shared/plugin-guest'
import { SEAMS } from './seams.ts'

/** With `=`, it is the list of a module or a class, which waits for them all. Any other is for a part of it. */
const INJECTED = /\binject([=:(])\[([^\]]{0,600})\]/g
const PROVIDED = /(?:\.provide\(|super\(\w+,)"(\w{1,60})"/g

/** Those of dsh itself that a guest does not have as a matter of course. */
const OF_DSH =
  `agentDefaultModel agentLoop agentPresets agentTeams apiProxy appExit authorization cmdlineArgs codeRuntime
  connection cordisInspect directoryPicker dshHomePath dynamicCordisRunner e2b fileReferences goals httpServer invariants jobs
  loader locale logger lsp messageFeedback permissionPresets planMode pluginInventory remote sandboxPolicy
  sessionProjectionCache sessionQuery sessionReferenceResolver sessionTelemetry shellEnv slots spillStore terminals tokenMeter
  toolResultPruner typert typertGateway userQuestions webServer workflowEngine workspaceRegistry workspaces`.split(
    /\s+/,
  )

/** No plugin can stand in for the host with another plugin. */
export function isShareable(service: string): boolean {
  return ![...GUEST_SERVICES, ...SEAMS, ...OF_DSH].includes(service)
}

/** `code` is a plugin's own, as in `Findings`. */
export function injectedIn(code: string): { required: boolean; names: string[] }[] {
  return [...code.matchAll(INJECTED)].map(([, sign, list]) => ({
    required: sign === '=',
    names: [...list!.matchAll(/"(\w{1,60})"/g)].map(([, name]) => name!),
  }))
}

export function providedIn(code: string): string[] {
  return [...new Set([...code.matchAll(PROVIDED)].map(([, name]) => name!))]
}

/** Those that it cannot start without, and that only another plugin could provide. */
export function wantedOfOthers(code: string): string[] {
  const provided = providedIn(code)
  return injectedIn(code)
    .flatMap(({ required, names }) => (required ? names : []))
    .filter((name) => isShareable(name) && !provided.includes(name))
}
