import { basename } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { ContentBlock, StopReason } from '@agentclientprotocol/sdk'
import {
  BridleError,
  type SessionEvent,
  type Submission,
  type TurnEndReason,
  type UploadedFile,
  UsageError,
} from '#sdk'
import { describeEnding } from '#sdk/front-end'
import { orUndefined } from '#sdk/shared'

const MAX_NAME_CHARS = 255

function placeOf(uri: string): string {
  return orUndefined(() => fileURLToPath(uri) + new URL(uri).hash) ?? uri
}

/** A mention stays where it stood in the text. Images and embedded context are attached. */
export function messageOfPrompt(blocks: ContentBlock[]): Pick<Submission, 'text' | 'files'> {
  const files: UploadedFile[] = []
  const attach = (name: string, base64: string): void => void files.push({ name: name.slice(-MAX_NAME_CHARS), base64 })
  const parts = blocks.flatMap((block) => {
    switch (block.type) {
      case 'text':
        return block.text
      case 'resource_link':
        return placeOf(block.uri)
      case 'resource': {
        const { resource } = block
        attach(
          placeOf(resource.uri),
          'text' in resource ? Buffer.from(resource.text).toString('base64') : resource.blob,
        )
        return placeOf(resource.uri)
      }
      case 'image':
        attach(block.uri ? basename(placeOf(block.uri)) : 'image', block.data)
        return []
      default:
        throw new UsageError(`Bridle cannot take ${block.type} in a prompt.`)
    }
  })
  const join = (text: string, part: string): string =>
    /\S$/.test(text) && /^\S/.test(part) ? `${text} ${part}` : text + part
  return { text: parts.reduce(join, ''), files }
}

export type Ending = StopReason | BridleError

function endingOf(reason: TurnEndReason): Ending {
  if (reason.kind === 'completed') return 'end_turn'
  if (reason.kind === 'max-tokens') return 'max_tokens'
  if (reason.kind === 'aborted' && reason.reason.kind !== 'disposed') return 'cancelled'
  if (reason.kind === 'blocked' && reason.code === 'BUDGET')
    return reason.detail?.measure === 'tokens' ? 'max_tokens' : 'max_turn_requests'
  // `refusal` would tell the editor that the prompt has left the conversation, which it has not.
  const code = reason.kind === 'error' ? reason.error.code : undefined
  return new BridleError(code ?? reason.kind.toUpperCase(), describeEnding(reason))
}

/** Follows one prompt through the log, where the turns of other front ends may come before its own. */
export class PromptProgress {
  private stage: 'sent' | 'commanding' | 'queued' | 'taken' = 'sent'

  /** `messageId` moves on to the message that a command queues, as `/plan TASK` does. */
  constructor(
    public messageId: string,
    private readonly text: string,
  ) {}

  /** Until its message is queued, no turn will end for it. */
  get hasTurn(): boolean {
    return this.stage === 'queued' || this.stage === 'taken'
  }

  /** How the prompt ends, if it does with this event. */
  advance({ type, data }: SessionEvent, isTurnOpen: boolean): Ending | undefined {
    switch (type) {
      case 'command/start':
        if (this.stage === 'sent' && this.text.trim().startsWith(`/${data.name}`)) this.stage = 'commanding'
        return undefined
      case 'command/end':
        if (this.stage !== 'commanding') return undefined
        return data.kind === 'error' ? new BridleError('COMMAND_FAILED', data.text) : 'end_turn'
      case 'inbox/add':
        if (this.stage === 'commanding' && data.wakes) this.messageId = data.message.id
        if (data.message.id === this.messageId) this.stage = 'queued'
        return undefined
      case 'user/message':
        if (data.message.id === this.messageId) this.stage = 'taken'
        return undefined
      case 'inbox/remove':
        if (data.id !== this.messageId) return undefined
        this.stage = 'taken'
        return isTurnOpen ? undefined : 'cancelled'
      case 'turn/end': {
        const goesOn = this.stage === 'queued' && ['completed', 'max-tokens', 'interrupted'].includes(data.reason.kind)
        return this.hasTurn && !goesOn ? endingOf(data.reason) : undefined
      }
      default:
        return undefined
    }
  }
}
