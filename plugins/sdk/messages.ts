export type Json = string | number | boolean | null | Json[] | { [key: string]: Json | undefined }
export type JsonObject = { [key: string]: Json | undefined }

/** Of a value that came from JSON or YAML. */
export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
export type Awaitable<Value> = Value | Promise<Value>

/** Bytes kept beside the log. The id is their SHA-256. */
export interface AttachmentRef {
  id: string
  mediaType: string
  size: number
  name?: string
  /** What was done to the image as it entered, in words for the model. */
  note?: string
}

/** An attached file or folder that the model reads with its tools. */
export interface StoredFile {
  /** The SHA-256 of its bytes, which for a folder are a zip file. */
  id: string
  size: number
  /** Where the model was told to find it. */
  path: string
  /** How many files it has, if it is a folder. */
  files?: number
}

export interface TextBlock {
  type: 'text'
  text: string
  /** Set when the text is an attached file, so that the chat can show a chip in its place. */
  fileName?: string
  /** Set when the text says where a copy of that file is. */
  stored?: StoredFile
}

export interface ReasoningBlock {
  type: 'reasoning'
  text: string
}

export interface ImageBlock {
  type: 'image'
  attachment: AttachmentRef
}

export interface ToolCallBlock {
  type: 'tool-call'
  /** Unique in the session. */
  id: string
  name: string
  /** As the model wrote them, so not always valid JSON. */
  arguments: string
}

export interface ToolResultBlock {
  type: 'tool-result'
  toolCallId: string
  content: ResultBlock[]
  isError: boolean
}

export type ResultBlock = TextBlock | ImageBlock
export type ContentBlock = TextBlock | ReasoningBlock | ImageBlock | ToolCallBlock | ToolResultBlock

export type MessageSource =
  | { kind: 'user' }
  | { kind: 'plugin'; plugin: string }
  /** `replayState` is the adapter's own record, such as thinking signatures. Only that adapter reads it. */
  | { kind: 'model'; provider: string; model: string; replayState?: Json }
  | { kind: 'tool'; callId: string }

/** A tool's result is a `user` message whose source is the tool and whose one block is a `tool-result`. */
export interface Message {
  id: string
  role: 'user' | 'assistant'
  content: ContentBlock[]
  source: MessageSource
}

export function createUserMessage(input: {
  content: string | ContentBlock[]
  source?: MessageSource
  id?: string
}): Message {
  const { content, source = { kind: 'user' }, id = crypto.randomUUID() } = input
  return {
    id,
    role: 'user',
    content: typeof content === 'string' ? [{ type: 'text', text: content }] : content,
    source,
  }
}

/** A note from a plugin to the model. */
export function createPluginMessage(plugin: string, content: string | ContentBlock[], id?: string): Message {
  return createUserMessage({ id, content, source: { kind: 'plugin', plugin } })
}

export function createResultMessage(callId: string, content: ResultBlock[], isError: boolean): Message {
  return createUserMessage({
    id: `result:${callId}`,
    content: [{ type: 'tool-result', toolCallId: callId, content, isError }],
    source: { kind: 'tool', callId },
  })
}

/** The text of some blocks, tool results included and reasoning left out. */
export function textOf(blocks: readonly ContentBlock[]): string {
  return blocks
    .flatMap((block) => {
      if (block.type === 'text') return [block.text]
      return block.type === 'tool-result' ? [textOf(block.content)] : []
    })
    .join('\n')
}

/** What the user typed, without the attachments. */
export function typedTextOf({ content }: Message): string {
  return content.flatMap((block) => (block.type === 'text' && !block.fileName ? [block.text] : [])).join('\n')
}

export function toolCallsOf(message: Message): ToolCallBlock[] {
  return message.content.filter((block) => block.type === 'tool-call')
}

/** Reasoning and white space are not an answer. */
export function isEmptyAnswer(message: Message): boolean {
  return toolCallsOf(message).length === 0 && textOf(message.content).trim() === ''
}
