// What a project and a person bring along from other agent tools, and whether it is in force.
import type { Awaitable, JsonObject } from '../messages.ts'
import type { Workspace } from '../workspace.ts'

export const SETUP_KINDS = [
  'instructions',
  'rule',
  'skill',
  'command',
  'subagent',
  'hook',
  'mcp-server',
  'setting',
] as const

/** One thing that was found. */
export interface SetupItem {
  kind: (typeof SETUP_KINDS)[number]
  name: string
  /** The absolute path of the file that has it. A `project`'s is on the workspace's machine. */
  file: string
  origin: 'project' | 'personal' | 'plugin'
  /** `on-demand` takes effect once it is called for. `offered` is another tool's, and can be brought over. */
  state: 'in-force' | 'on-demand' | 'needs-trust' | 'offered' | 'passed-over'
  /** Why it is not in force, when it will be, or which part of it is left out. */
  reason?: string
  /** Present for what needs trust, also once it has it. Items with the same `key` are decided together. */
  trust?: TrustRequest
  /** For `offered`: the window's action that brings over what the file has. */
  bring?: 'instructions.bring' | 'mcp.bring'
}

/** Trust is pinned to `text`, which is all that the user is shown: what would run, or be read. */
export interface TrustRequest {
  /** The file's path, then `#` and the part of it, such as `#hooks`. */
  key: string
  text: string
}

export interface Setup {
  /** The folders of other tools on this machine. Bridle only reads them. */
  readonly homes: Record<'user' | 'claude' | 'codex' | 'cursor' | 'agents' | 'dsh', string>
  /** From the root of the repository that the workspace is in, down to the workspace. Without one, the workspace alone. */
  projectFolders(workspace: Workspace): Promise<string[]>
  /** `cwd` is the workspace's address, for what a project has. What is personal has none. */
  isTrusted(request: TrustRequest, cwd?: string): boolean
  setTrust(request: TrustRequest, cwd: string | undefined, trusted: boolean): void
  list(cwd?: string, isThorough?: boolean): Promise<SetupItem[]>
}

/** An installed repository of skills, or a Claude Code plugin. The user agreed to its hooks and servers when installing it. */
export interface Collection {
  id: string
  /** Its folder, for `${CLAUDE_PLUGIN_ROOT}`. Every path here is absolute, and on this machine. */
  root: string
  /** A folder that it may write, for `${CLAUDE_PLUGIN_DATA}`. */
  data: string
  /** Those that the user named in its options, as `${NAME}`. Its servers get these and no others. */
  variables: string[]
  /** Folders that have a SKILL.md, or such folders in them. */
  skills: string[]
  /** Markdown files, or folders of them. */
  commands: string[]
  agents: string[]
  /** Each is what stands under `hooks` in a settings file. */
  hooks: { file: string; hooks: JsonObject }[]
  /** Each is what stands under `mcpServers` in an `.mcp.json`. */
  mcpServers: { file: string; servers: JsonObject }[]
}

/** In a project's `.claude` folder. */
export const CLAUDE_SETTINGS = ['settings.json', 'settings.local.json']

/** Claude Code's and Codex's names for Bridle's tools, the usual one first. An MCP tool has the same name in all. */
export const FOREIGN_TOOL_NAMES: Record<string, string[]> = {
  bash: ['Bash', 'PowerShell', 'shell'],
  read: ['Read'],
  write: ['Write', 'apply_patch'],
  edit: ['Edit', 'MultiEdit', 'apply_patch'],
  glob: ['Glob', 'LS'],
  grep: ['Grep'],
  web_fetch: ['WebFetch'],
  web_search: ['WebSearch'],
  todo_write: ['TodoWrite'],
  subagent: ['Agent', 'Task'],
  skill: ['Skill'],
  ask_user_question: ['AskUserQuestion'],
  job_output: ['BashOutput', 'TaskOutput'],
  job_kill: ['KillShell', 'TaskStop'],
  submit_plan: ['ExitPlanMode'],
}

/** Bridle's tools that another tool's name stands for. */
export function toolsNamed(foreign: string): string[] {
  return Object.keys(FOREIGN_TOOL_NAMES).filter((name) => FOREIGN_TOOL_NAMES[name]!.includes(foreign))
}

declare module '../rpc.ts' {
  interface RpcMethods {
    /** Refused if the text is no longer what the file has. */
    'setup.trust'(input: TrustRequest & { cwd?: string; trusted: boolean }): void
  }
  interface RpcFeeds {
    /** While it is watched, the session also has these servers, as if they were in the user's settings. It sends nothing. */
    'mcp.lend'(input: { sessionId: string; servers: Record<string, unknown> }): never
    /** Those that need trust or are offered, as the folder is opened and after each decision. */
    'setup.open'(input: { cwd: string }): SetupItem[]
    /** It looks again every few seconds. */
    'setup.items'(input: { cwd?: string }): SetupItem[]
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    setup: Setup
    /** Those that are enabled. None in safe mode. */
    collections: { list(): Collection[] }
  }
  interface Events {
    /** Parallel. Each plugin adds what it finds now. Listing starts nothing, and searches the whole workspace only if it `isThorough`. */
    'setup/list'(
      workspace: Workspace | undefined,
      add: (...items: SetupItem[]) => void,
      isThorough: boolean,
    ): Awaitable<void>
    /** Trust was given or taken away, something was brought over, or the collections have changed. */
    'setup/changed'(): void
  }
}
