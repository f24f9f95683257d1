// How services differ in OpenAI's chat protocol. The field names are those of the catalog's `compat`.
import type * as Pi from '@earendil-works/pi-ai'
import { thinkingBudgetForLevel } from '@earendil-works/pi-ai/api/simple-options'
import { clampThinkingLevel } from '@earendil-works/pi-ai/models'
import type { PiModel } from './provider.ts'

export type Dialect = Pick<
  Pi.OpenAICompletionsCompat,
  | 'cacheControlFormat'
  | 'chatTemplateArgs'
  | 'maxTokensField'
  | 'promptCacheKeyMode'
  | 'requiresReasoningContentOnAssistantMessages'
  | 'sendSessionAffinityHeaders'
  | 'sessionAffinityFormat'
  | 'supportsReasoningEffort'
  | 'supportsStore'
  | 'thinkingFormat'
  | 'thinkingTokenBudgetField'
  | 'zaiToolStream'
> & {
  /** The field that takes reasoning back, where it is not the one that brought it. */
  reasoningField?: 'reasoning_content'
  /** The provider is the user's own, whatever its id. */
  isCustom?: boolean
}

const NEW_LIMIT: Dialect = { maxTokensField: 'max_completion_tokens' }
const NO_EFFORT: Dialect = { supportsReasoningEffort: false }

/** A service is known by its id or its host, and the first row that fits is taken. One without a host is the catalog's alone. */
const SERVICES: [id: RegExp | undefined, host: RegExp | undefined, dialect: Dialect][] = [
  [/^deepseek$/, /deepseek\.com$/, { thinkingFormat: 'deepseek', requiresReasoningContentOnAssistantMessages: true }],
  [/^zai(-coding-cn)?$/, /^(api\.z\.ai|open\.bigmodel\.cn)$/, { ...NO_EFFORT, thinkingFormat: 'zai' }],
  [/^together$/, /^api\.together\.(ai|xyz)$/, { ...NO_EFFORT, thinkingFormat: 'together' }],
  [/^ant-ling$/, /^api\.ant-ling\.com$/, { ...NO_EFFORT, thinkingFormat: 'deepseek' }],
  [/^(moonshotai(-cn)?|nvidia|xai)$/, /^(api\.moonshot\.\w+|integrate\.api\.nvidia\.com|api\.x\.ai)$/, NO_EFFORT],
  [/^cloudflare-ai-gateway$/, /^gateway\.ai\.cloudflare\.com$/, NO_EFFORT],
  [
    /^openrouter$/,
    /openrouter\.ai$/,
    {
      ...NEW_LIMIT,
      supportsStore: true,
      thinkingFormat: 'openrouter',
      sendSessionAffinityHeaders: true,
      sessionAffinityFormat: 'openrouter',
    },
  ],
  [/^opencode-go$/, undefined, { reasoningField: 'reasoning_content' }],
  [undefined, /^api\.openai\.com$/, { ...NEW_LIMIT, promptCacheKeyMode: 'enabled' }],
  [undefined, /\.(openai|azure)\.com$/, NEW_LIMIT],
  [/^(azure|groq|huggingface|xiaomi(-token-plan-\w+)?)$/, undefined, { ...NEW_LIMIT, supportsStore: true }],
  [/^(cerebras|cloudflare-workers-ai|fireworks|github-copilot|qwen-token-plan(-[\w-]+)?)$/, undefined, NEW_LIMIT],
]

/** What is known of the service, and over it what the catalog says of the model. */
export function dialectOf({ id, provider, baseUrl, compat }: PiModel): Dialect {
  const own: Dialect = (compat as Dialect | undefined) ?? {}
  const host = /\/\/([^/:]+)/.exec(baseUrl)?.[1] ?? ''
  const [, , service] =
    SERVICES.find(([ids, hosts]) => hosts?.test(host) || (ids?.test(provider) && (hosts || !own.isCustom))) ?? []
  const isRelayedClaude = service?.thinkingFormat === 'openrouter' && id.startsWith('anthropic/')
  return { ...service, ...(isRelayedClaude && { cacheControlFormat: 'anthropic' }), ...own }
}

/** A budget for thinking leaves this much of the output to the answer. */
const ANSWER_TOKENS = 1024

/** The fields of a request that say how hard to think. Without `wanted`, thinking is turned off where it can be. */
export function thinkingFields(
  model: PiModel,
  dialect: Dialect,
  wanted: Pi.ThinkingLevel | undefined,
  outputLimit: number,
): object {
  if (!model.reasoning) return {}
  const level = wanted ? clampThinkingLevel(model, wanted) : 'off'
  const isOn = level !== 'off'
  const mapped = model.thinkingLevelMap?.[level]
  const lacksLevel = mapped === null
  const word = mapped ?? (isOn ? level : undefined)
  const anyEffort = dialect.supportsReasoningEffort === false ? {} : { reasoning_effort: word }
  const effort = isOn ? anyEffort : {}

  switch (dialect.thinkingFormat) {
    case 'deepseek':
      return lacksLevel ? {} : { thinking: { type: isOn ? 'enabled' : 'disabled' }, ...effort }
    case 'zai':
      return { thinking: isOn ? { type: 'enabled', clear_thinking: false } : { type: 'disabled' }, ...effort }
    case 'together':
      return { reasoning: { enabled: isOn }, ...effort }
    case 'openrouter':
      return lacksLevel ? {} : { reasoning: { effort: word ?? 'none' } }
    case 'baseten':
      return { chat_template_args: dialect.chatTemplateArgs && { enable_thinking: isOn }, ...anyEffort }
    case 'qwen': {
      const field = dialect.thinkingTokenBudgetField
      const budget = isOn ? Math.min(thinkingBudgetForLevel(level), outputLimit - ANSWER_TOKENS) : 0
      return { enable_thinking: isOn, ...effort, ...(field && budget > 0 && { [field]: budget }) }
    }
    default:
      return anyEffort
  }
}
