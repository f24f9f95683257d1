// A plugin's permissions one by one, as the user grants and revokes them: `llm`, `net:example.com`, `fs.read:~/notes`.
import { PLUGIN_LISTS, PLUGIN_SWITCHES, type PluginPermissions, type Unsupported } from '../features/foreign-plugins.ts'
import type { ServiceLink } from '../features/installed-plugins.ts'

type PermissionName = keyof PluginPermissions

export function permissionKeys(permissions: PluginPermissions): string[] {
  const switches = PLUGIN_SWITCHES.filter((name) => permissions[name])
  const lists = PLUGIN_LISTS.flatMap((name) => (permissions[name] ?? []).map((target) => `${name}:${target}`))
  return [...new Set([...switches, ...lists])]
}

export function splitPermissionKey(key: string): { name: PermissionName; target: string } {
  const [name, ...target] = key.split(':')
  return { name: name as PermissionName, target: target.join(':') }
}

/** The English of a consent, for the terminal and the window alike. */
export const CONSENT_WORDS = {
  'sessions.read': 'Read all your conversations',
  prompt: 'Add instructions for the model',
  'agent.drive': 'Send messages to the agent, and stop it',
  'tools.intercept': 'See, block and change every tool call and result. It can never approve one',
  llm: 'Call your models at your cost, add a provider, and send a step to another model, which then sees the conversation',
  node: 'Run Node code in the OS sandbox, with a private home folder',
  attachments: 'See the images in your conversations, and add its own',
  subagents: 'Start subagents at your cost. They have the rights of the session, and ask as it does',
  presets: 'Add presets, with their own instructions and tools. One applies only where you choose it',
  web: 'Search the web with your search provider',
  settings: 'Keep settings of its own. It cannot see or change Bridle’s',
  subprocess: 'Run your installed programs in the OS sandbox, with the same folders and hosts as the plugin',
  credentials: 'Read your key {{target}}',
  'tools.replace': 'Take the place of the built-in tool {{target}}',
  services: 'Use the service {{target}} of another plugin, which works with that plugin’s permissions',
  'fs.read': 'Read files in {{target}}',
  'fs.write': 'Read, change and delete files in {{target}}',
  net: 'Connect to {{target}}',
  anyHost: 'any host',
  eachWorkspace: 'each workspace',
  noPermissions: 'It asks for no permission: it can add tools and commands, and keep data of its own.',
  inferred: 'It declares no permissions. These were worked out from its code.',
  wontRun: 'This plugin will not work in Bridle.',
  partsWontRun: 'Parts of this plugin will not work in Bridle.',
  lacks: 'It uses dsh’s {{needs}}, which Bridle does not have.',
  browserHalf: 'What it adds to dsh’s web page is not shown.',
  desktopWindow: 'It opens a window of its own, and the sandbox has no access to the desktop.',
  linkWith: '{{user}} can use the service {{service}} of {{provider}}. That service can:',
  linkPlain: '{{user}} can use the service {{service}} of {{provider}}, which has no permissions.',
  linkOwn: '{{user}} will use its service {{service}}, which works with all the permissions listed here.',
  linkMissing:
    'No installed plugin provides the service {{service}}. You are asked again when you install one that does.',
  runsIn_isolate: 'It runs in a sandbox, and can reach only what is listed.',
  runsIn_node: 'It runs in a Node process in the OS sandbox, and can reach only what is listed.',
  runsIn_kernel:
    'It runs inside Bridle with all your rights: your files, your keys and the network. No permission limits it. The trust holds for this exact code.',
  replacesRows: 'It takes the place of: {{rows}}. Only a trusted plugin can.',
  takesOver: 'It replaces the plugin of this name from {{source}}, and gets its data, options and permissions.',
  agentCanEdit:
    'Its source is in a workspace, where the agent can edit it. With reload on save, such edits run with these permissions, without asking you.',
} as const

type Say = (word: keyof typeof CONSENT_WORDS, values?: Record<string, string>) => string

export function describeUnsupported({ needs, browser, desktop, whole }: Unsupported, say: Say): string {
  return [
    say(whole ? 'wontRun' : 'partsWontRun'),
    needs.length > 0 && say('lacks', { needs: needs.join(', ') }),
    browser && say('browserHalf'),
    desktop && say('desktopWindow'),
  ]
    .filter(Boolean)
    .join(' ')
    .replaceAll('。 ', '。')
}

/** For the consent to the plugin `id`: a sentence, and the other plugin's permissions to list under it. */
export function describeLink(link: ServiceLink, id: string, say: Say): { text: string; permissions: string[] } {
  const { service, user, provider, permissions } = link
  if (!provider) return { text: say('linkMissing', { service }), permissions }
  if (permissions.length === 0) return { text: say('linkPlain', { service, user, provider }), permissions }
  if (provider === id) return { text: say('linkOwn', { service, user }), permissions: [] }
  return { text: say('linkWith', { service, user, provider }), permissions }
}

/** A permission in plain words, in the language of `say`. */
export function describePermission(key: string, say: Say): string {
  const { name, target } = splitPermissionKey(key)
  // Chinese sets a path or a host off with spaces, but not words of its own.
  const inWords = (words: string): string =>
    say(name, { target: words }).replace(/(?<=\p{sc=Han}) (?=\p{sc=Han})/gu, '')
  if (name === 'net' && /^\*(:|$)/.test(target)) return inWords(say('anyHost') + target.slice(1))
  const [inWorkspace, rest] = /^\$workspace(?:[/\\](.*))?$/s.exec(target) ?? []
  if (!inWorkspace) return say(name, { target })
  return rest ? say(name, { target: `${rest} (${say('eachWorkspace')})` }) : inWords(say('eachWorkspace'))
}
