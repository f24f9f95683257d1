import type { Context, JsonObject, ToolDefinition, ToolExecution } from '#sdk'
import type { Outcome, PluginDrafts } from './plugin-drafts.ts'

export const name = 'creator'
export const inject = ['host', 'storage', 'tools', 'presets', 'inspector', 'foreignPlugins', 'installedPlugins']

const INSTRUCTIONS = `You can extend Bridle, the app that you run in, by writing plugins. When the user wishes for an ability, a standing behaviour or a panel (a sidebar, a tab, a status item: see guide/panels) that it lacks:
1. Call plugin_inspect. It may exist already, and the names that you register must be free.
2. Call plugin_docs for the guide and for the declarations that you will use. Do not guess the API.
3. Write the smallest plugin that grants the wish with plugin_write, asking only for the permissions that it needs.
4. Run plugin_try with real cases and a bad one. Mend it until the results are right.
5. Say what it does and why it needs each permission, then call plugin_install. The user decides. After a refusal, ask what to change.
6. Use the installed plugin once, above all for what the trial could not reach, and report what you saw.
Write plugins only with these tools, never into the workspace.`

const plugin = { type: 'string', maxLength: 64, description: "The plugin's id, such as word-count" }
const path = { type: 'string', maxLength: 200, description: 'Inside the plugin, such as index.ts' }

function object(properties: JsonObject, ...required: string[]): JsonObject {
  return { type: 'object', properties, required, additionalProperties: false }
}

const TOOLS: Record<keyof PluginDrafts, Pick<ToolDefinition, 'description' | 'parameters'>> = {
  inspect: {
    description:
      "Look at the running Bridle: installed plugins, drafts, and the tools, commands and skills that exist. Give `plugin` for one plugin's state, permissions, versions, files and log, or `part` for the wiring.",
    parameters: object({ plugin, part: { enum: ['plugins', 'services', 'events'] } }),
  },
  docs: {
    description:
      "Read the guide to writing plugins, the SDK's TypeScript declarations and working examples. Without topics, it lists them.",
    parameters: object({
      topics: {
        type: 'array',
        maxItems: 8,
        items: { type: 'string', maxLength: 100 },
        description: 'Such as guide, guide/events, sdk/tools, example/word-count, or a type: ToolDefinition',
      },
    }),
  },
  read: {
    description: "Read one file of a plugin's draft or, where it has none, of its installed version.",
    parameters: object({ plugin, path }, 'plugin', 'path'),
  },
  write: {
    description:
      "Write whole files of a plugin's draft. Other files stay, and a draft of an installed plugin starts from the version in use. Nothing runs. The entry is index.ts. A package.json without permissions is made if you give none. It can import bridle, zod and its own files, and no other package.",
    parameters: object(
      {
        plugin,
        files: { type: 'array', items: object({ path, content: { type: 'string' } }, 'path', 'content') },
        remove: { type: 'array', items: path },
        change_installed: {
          type: 'boolean',
          description: 'Only when the user wants changes to an installed plugin that was not made here',
        },
      },
      'plugin',
    ),
  },
  try: {
    description:
      'Compile the draft, load it in a throwaway isolate and call its tools in order. Types are not checked. A trial has no permissions: files, the network, models and Node fail, storage starts empty, and listeners and commands are listed but not run.',
    parameters: object(
      {
        plugin,
        calls: {
          type: 'array',
          maxItems: 10,
          items: object({ tool: { type: 'string' }, arguments: { type: 'object' } }, 'tool'),
        },
      },
      'plugin',
    ),
  },
  install: {
    description:
      'Ask the user to install the draft as a new version, and wait for the answer. If they agree, you have its tools from the next step, and it stays after a restart.',
    parameters: object({ plugin }, 'plugin'),
  },
  rollback: {
    description: 'Ask the user to put a kept version of an installed plugin back in use, and wait for the answer.',
    parameters: object(
      { plugin, version: { type: 'integer', description: 'Its number. By default, the one before that in use' } },
      'plugin',
    ),
  },
}

export function apply(ctx: Context): void {
  const verbs = Object.keys(TOOLS) as (keyof PluginDrafts)[]
  ctx.presets.register({
    id: 'creator',
    description: 'Make a wish, and the agent writes a plugin for it.',
    with: verbs.map((verb) => `plugin_${verb}`),
    instructions: INSTRUCTIONS,
  })
  for (const verb of verbs) {
    ctx.tools.register<never, Outcome>({
      ...TOOLS[verb],
      name: `plugin_${verb}`,
      optIn: true,
      // A draft is inert and a trial reaches nothing. Loading a plugin has a consent of its own, which no mode skips.
      effects: () => [],
      async execute(args, exec: ToolExecution<never>) {
        const { PluginDrafts } = await import('./plugin-drafts.ts')
        return new PluginDrafts(ctx)[verb](args, exec)
      },
      output: {
        render: (_, { text }) => [{ type: 'text', text }],
        meta: (_, { report }) => (report ? { report } : {}),
      },
    })
  }
}
