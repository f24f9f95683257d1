// Hooks as Claude Code and Codex write them: events, then groups with a matcher, then handlers.
import { FOREIGN_TOOL_NAMES, type Json } from '#sdk'
import { clip, oneLine, orUndefined } from '#sdk/shared'

const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'SubagentStop',
] as const
export type HookEvent = (typeof HOOK_EVENTS)[number]

const SECONDS = { usual: 60, most: 600 }
const MAX_HOOKS = 100
const LABEL_CHARS = 120

export interface Hook {
  event: string
  matcher: string
  command: string
  /** Passed as they are, without a shell's reading. */
  args?: string[]
  /** Its `if`. */
  condition?: { tool: string; pattern: string }
  seconds: number
  /** Why it is passed over. */
  fault?: string
}

function faultOf(
  event: string,
  matcher: string,
  { type = 'command', command, if: condition }: Record<string, Json>,
): string | undefined {
  if (event === 'PermissionRequest') return 'A hook can never answer a question of permission.'
  if (!HOOK_EVENTS.some((each) => each === event)) return `Bridle has no ${event} event.`
  if (type !== 'command') return 'Only hooks of the type "command" run.'
  if (typeof command !== 'string' || !command.trim()) return 'It has no command.'
  if (!patternOf(matcher)) return 'Its matcher is not a regular expression.'
  return condition === undefined || conditionOf(condition) ? undefined : 'Its "if" is not of the form Tool(pattern).'
}

function patternOf(matcher: string): RegExp | undefined {
  if (matcher === '' || matcher === '*') return /(?:)/
  const isList = /^[\w|, -]+$/.test(matcher)
  return orUndefined(
    () =>
      new RegExp(
        isList
          ? `^(?:${matcher
              .trim()
              .split(/\s*[|,]\s*/)
              .join('|')})$`
          : matcher,
      ),
  )
}

function conditionOf(written: Json | undefined): Hook['condition'] {
  const [, tool, pattern = '*'] = (typeof written === 'string' && /^([\w-]+)(?:\((.*)\))?$/s.exec(written.trim())) || []
  return tool ? { tool, pattern } : undefined
}

/** `hooks` is what stands under that key. */
export function hooksIn(hooks: Json | undefined, platform: string): Hook[] {
  const listed = (value: Json | undefined): Record<string, Json>[] => [value ?? []].flat().map(Object)
  // Codex keeps its own notes under `state`.
  const events = Object.entries(Object(hooks) as Record<string, Json>).filter(([event]) => event !== 'state')
  const all = events.flatMap(([event, groups]) =>
    listed(groups).flatMap((group) =>
      listed(group.hooks ?? group).map((given) => {
        const matcher = typeof group.matcher === 'string' ? group.matcher : ''
        const forWindows = platform === 'win32' ? (given.commandWindows ?? given.command_windows) : undefined
        const handler = forWindows ? { ...given, command: forWindows } : given
        const text = handler.command ?? handler.url ?? handler.prompt
        return {
          event,
          matcher,
          command: typeof text === 'string' ? text : '',
          args: Array.isArray(handler.args) ? handler.args.map(String) : undefined,
          condition: conditionOf(handler.if),
          seconds: Math.min(Number(handler.timeout) > 0 ? Number(handler.timeout) : SECONDS.usual, SECONDS.most),
          fault: faultOf(event, matcher, handler),
        }
      }),
    ),
  )
  return all.map((hook, index) =>
    index < MAX_HOOKS ? hook : { ...hook, fault: `Only the first ${MAX_HOOKS} hooks of a file run.` },
  )
}

export function namesOfTool(name: string): string[] {
  return [...(Object.hasOwn(FOREIGN_TOOL_NAMES, name) ? FOREIGN_TOOL_NAMES[name]! : []), name]
}

export function matches({ matcher }: Hook, subjects: string[]): boolean {
  return subjects.length === 0 || subjects.some((subject) => patternOf(matcher)!.test(subject))
}

export function describe({ event, matcher, command, args = [] }: Hook): string {
  return `${event}${matcher ? ` (${matcher})` : ''}: ${[command, ...args].join(' ')}`
}

/** Many a command is a whole script. */
export function labelOf(hook: Hook): string {
  return clip(oneLine(describe(hook)), LABEL_CHARS)
}
