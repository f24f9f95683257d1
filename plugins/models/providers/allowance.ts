import type { GenerateOptions } from '#sdk'
import { estimateHeader, estimateMessages } from '#sdk/shared'
import type { PiModel } from './provider.ts'

/** Beyond this, an answer may have only half of what is free: a long prompt's estimate can be far too low. */
const AMPLE_TOKENS = 32_768
const SHARE_WHEN_TIGHT = 0.9
/** With less free than this, it is for the provider to say that the prompt is too long. */
const LEAST_TOKENS = 512

/** Lowers the output limits to what the window has left. Providers reject a request whose prompt and limit exceed it. */
export async function withAllowance(
  model: PiModel,
  options: GenerateOptions,
  countPrompt?: () => Promise<number> | undefined,
): Promise<{ model: PiModel; maxTokens?: number }> {
  // pi-ai would lower them again, by an estimate that is a third of the truth for Chinese, and to 1 in a small window.
  const unbounded = { ...model, contextWindow: Number.MAX_SAFE_INTEGER }
  if (!model.maxTokens && !options.maxTokens) return { model: unbounded }

  const prompt = (await countPrompt?.()) ?? estimateHeader(options) + estimateMessages(options.messages)
  const free = model.contextWindow - prompt
  const allowance = Math.floor(Math.max(free / 2, Math.min(free * SHARE_WHEN_TIGHT, AMPLE_TOKENS), LEAST_TOKENS))
  return {
    model: { ...unbounded, maxTokens: Math.min(model.maxTokens, allowance) },
    maxTokens: options.maxTokens && Math.min(options.maxTokens, allowance),
  }
}
