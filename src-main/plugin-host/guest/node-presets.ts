// dsh's `agentPresets`, for the presets that the plugin keeps in its private home.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Context } from '@deepseek-ai/cordis'
import { PRESET, register } from './kernel.ts'

interface Standing {
  key: { id: string }
  scope: { ctx: Context }
}

export function createAgentPresets(root: Context, home: string): object {
  const standing = new Map<string, Promise<Standing>>()

  async function mount(id: string): Promise<Standing> {
    const [about, rows] = ['preset.yml', 'agent.cordis.yml'].map((name) => {
      const file = join(home, '.agent-presets', id, name)
      return existsSync(file) ? readFileSync(file, 'utf8') : undefined
    })
    if (rows === undefined) throw new Error(`There is no preset "${id}" in this plugin's home.`)
    register(root, 'preset', { name: id, about, rows }, {})
    const key = { id }
    return { key, scope: { ctx: root.extend({ [PRESET]: key }) } }
  }

  return {
    standing,
    /** Makes it one of Bridle's presets. What is registered through a context with this key belongs to it. */
    async standingKeyFor(id: string): Promise<object> {
      if (!standing.has(id)) standing.set(id, mount(id))
      try {
        return (await standing.get(id)!).key
      } catch (error) {
        standing.delete(id)
        throw error
      }
    },
  }
}
