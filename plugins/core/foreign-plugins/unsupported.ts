// What a dsh plugin counts on and will not find, so that the user is told before installing it.
import type { Unsupported } from '#sdk'
import { APPROVALS, GUEST_SERVICES } from '#sdk/shared/plugin-guest'
import type { Manifest } from './manifest.ts'

/** With `=`, it is the list of a module or a class, which waits for them all. Any other is for a part of it. */
const INJECTED = /\binject([=:(])\[([^\]]{0,600})\]/g
const PROVIDED = /(?:\.provide\(|super\(\w+,)"(\w+)"/g
const DOES_SOMETHING = /\.(register\w*|on|guard|section|context|variable|provide|plugin)(\?\.)?\(|extends /
/** What Bridle lacks of services that it has. */
const MISSING_MEMBERS = /\b(subagents\.(startContinuable|registerProvider)|agents\.(create|resume))(?=\()/g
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
  { rows, browser = false }: Manifest,
  own: string[],
  awaited: string[],
): Unsupported | undefined {
  const code = own.join('\n')
  const present = new Set<string>([
    ...GUEST_SERVICES,
    ...HARMLESS,
    ...[...code.matchAll(PROVIDED)].map(([, name]) => name!),
  ])
  const lists = [...code.matchAll(INJECTED)].map(([, sign, list]) => ({
    required: sign === '=',
    missing: [...list!.matchAll(/"(\w{1,60})"/g)].map(([, name]) => name!).filter((name) => !present.has(name)),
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
  if (needs.length === 0 && !browser) return undefined
  const waiting = lists.filter(({ required, missing }) => required && missing.length > 0).length + awaited.length
  const whole =
    answersApprovals(code) ||
    waiting >= rows.length ||
    !DOES_SOMETHING.test(code.replaceAll(/webServer\??\.register\w*/g, ''))
  return { needs, browser, whole }
}
