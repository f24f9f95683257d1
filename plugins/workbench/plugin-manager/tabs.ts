import type { Tab } from '#sdk/ui'

export const PLUGIN_VIEW = 'plugin'
export const BUILT_INS_VIEW = 'built-in-plugins'

export function pluginTab(id: string): Tab {
  return { id: `plugin:${id}`, view: PLUGIN_VIEW, params: { id }, title: id }
}
