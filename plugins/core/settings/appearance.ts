import { z } from 'zod'
import type { Appearance, Settings } from '#sdk'
import { orUndefined } from '#sdk/shared'
import { languageIn } from '#sdk/shared/labels'

export function defineAppearance(settings: Settings, fileText: () => string): () => Appearance {
  const theme = settings.define({ key: 'theme', schema: z.enum(['system', 'light', 'dark']).default('system') })
  const language = settings.define({ key: 'language', schema: z.enum(['system', 'en', 'zh']).default('system') })
  return () => ({
    theme: orUndefined(() => theme.get()) ?? 'system',
    language: orUndefined(() => language.get()) ?? languageIn(fileText()),
  })
}
