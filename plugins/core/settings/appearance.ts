import { z } from 'zod'
import type { Appearance, Setting, Settings } from '#sdk'

export function defineAppearance(settings: Settings): () => Appearance {
  const theme = settings.define({ key: 'theme', schema: z.enum(['system', 'light', 'dark']).default('system') })
  const language = settings.define({ key: 'language', schema: z.enum(['system', 'en', 'zh']).default('system') })
  return () => ({ theme: orSystem(theme), language: orSystem(language) })
}

function orSystem<Value>(setting: Setting<Value>): Value | 'system' {
  try {
    return setting.get()
  } catch {
    return 'system'
  }
}
