// What both ends of a sandboxed plugin's bridge have to agree on.

/** For whom the guest's code is running. It names this in each request that depends on it. */
export interface Acting {
  /** Of the call from the kernel that set the code going. That call may be over. */
  ticket: number
  sessionId: string
  cwd: string
}

/** The kernel's events that a guest can hear. */
export const HEARD_EVENTS = [
  'session/event',
  'agent/created',
  'agent/status',
  'agent/disposed',
  'agent/pre-step',
  'agent/request',
  'agent/request-error',
  'agent/turn-stopping',
  'fs/observed',
  'approval/request',
  'tools/pre-execute',
  'tools/execute',
  'tools/post-execute',
  'tools/result',
  'llm/stream',
] as const

export const GUEST_SERVICES = [
  'attachments',
  'settings',
  'subagents',
  'subprocess',
  'agents',
  'approval',
  'commands',
  'credentials',
  'fs',
  'http',
  'llm',
  'panels',
  'sessionProjections',
  'sessions',
  'skills',
  'storage',
  'storageDomain',
  'systemPrompt',
  'timer',
  'tools',
  'web',
] as const

/** Among what a plugin needs and lacks: a say in approvals. */
export const APPROVALS = 'approval/request'
