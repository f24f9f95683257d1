import { z } from 'zod'
import type { Appearance, Setting, Settings } from '#sdk'
import { languageIn } from '#sdk/shared/labels'

export function defineAppearance(settings: Settings, fileText: () => string): () => Appearance {
  const theme = settings.define({ key: 'theme', schema: z.enum(['system', 'light', 'dark']).default('system') })
  const language = settings.define({ key: 'language', schema: z.enum(['system', 'en', 'zh']).default('system') })
  return () => ({ theme: unlessBroken(theme) ?? 'system', language: unlessBroken(language) ?? languageIn(fileText()) })
}

function unlessBroken<Value>(setting: Setting<Value>): Value | undefined {
  try {
    return setting.get()
  } catch {
    return undefined
  }
}
