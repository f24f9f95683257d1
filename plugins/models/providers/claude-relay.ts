import type { AnthropicMessagesCompat } from '@earendil-works/pi-ai'
import { ANTHROPIC_MODELS } from '@earendil-works/pi-ai/providers/anthropic.models'
import type { PiModel } from './provider.ts'

const longestFirst = Object.values(ANTHROPIC_MODELS).toSorted((a, b) => b.id.length - a.id.length)

/**
 * How the catalog's Claude of this id is asked to think, whatever a relay has put around the id. Its beta features are
 * left out, as a relay may not pass their headers on.
 */
export function claudeDialect(modelId: string): Partial<PiModel> {
  const spelled = modelId.toLowerCase().replaceAll('.', '-')
  const known: PiModel | undefined = longestFirst.find(({ id }) => spelled.includes(id))
  if (!known) return {}
  const { forceAdaptiveThinking, supportsTemperature } = known.compat as AnthropicMessagesCompat
  const { reasoning, thinkingLevelMap } = known
  return { reasoning, thinkingLevelMap, compat: { forceAdaptiveThinking, supportsTemperature } }
}
