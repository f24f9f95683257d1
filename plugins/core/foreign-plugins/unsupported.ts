// What a dsh plugin counts on and will not find, so that the user is told before installing it.
import type { PluginPermissions, Unsupported } from '#sdk'
import { APPROVALS, GUEST_SERVICES } from '#sdk/shared/plugin-guest'
import type { Manifest } from './manifest.ts'
import { injectedIn, providedIn } from './service-names.ts'

const DOES_SOMETHING = /\.(register\w*|on|guard|section|context|variable|provide|plugin)(\?\.)?\(|extends /
/** What Bridle lacks of services that it has. */
const MISSING_MEMBERS =
  /\b(subagents\.(registerProvider|reportFrom)|agents\.(create|resume)|agentPresets\.(mount|recompose|composeFrom|copy|remove))(?=\()/g
/** Checks for dsh's own tests, and a view of its own loader. */
const HARMLESS = ['invariants', 'loader', 'logger']

/** One that asks questions itself may be answering only those. */
function answersApprovals(code: string): boolean {
  return (
    code.includes('on("approval/request"') &&
    /(return|\?|=>|resolve\()"allowed-once"/.test(code) &&
    !/approval\??\.request\(/.test(code)
  )
}

/** `own` is its code as in `Findings`, and `awaited` has the parts of dsh that its rows mount. */
export function findUnsupported(
  { rows, browser = false, electron, permissions: declared }: Manifest,
  own: string[],
  awaited: string[],
  permissions: PluginPermissions,
): Unsupported | undefined {
  const code = own.join('\n')
  const present = new Set<string>([
    ...GUEST_SERVICES,
    ...HARMLESS,
    ...(permissions.presets ? ['agentPresets'] : []),
    ...providedIn(code),
    ...(permissions.services ?? []),
  ])
  const lists = injectedIn(code).map(({ required, names }) => ({
    required,
    missing: names.filter((name) => !present.has(name)),
  }))
  const members = code.match(MISSING_MEMBERS) ?? []
  const routes = /get\("webServer"/.test(code) ? ['webServer'] : []
  const needs = [
    ...new Set([
      ...lists.flatMap(({ missing }) => missing),
      ...routes,
      ...members,
      ...(answersApprovals(code) ? [APPROVALS] : []),
      ...awaited,
    ]),
  ].slice(0, 20)
  const desktop = Boolean(electron && permissions.subprocess && !declared)
  if (needs.length === 0 && !browser && !desktop) return undefined
  const waiting = lists.filter(({ required, missing }) => required && missing.length > 0).length + awaited.length
  const whole =
    desktop ||
    answersApprovals(code) ||
    waiting >= rows.length ||
    !DOES_SOMETHING.test(code.replaceAll(/webServer\??\.register\w*/g, ''))
  return { needs, browser, ...(desktop && { desktop }), whole }
}
