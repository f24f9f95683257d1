import type { ContentBlock } from '@modelcontextprotocol/client'
import { type Context, imageBlocks, messageOf, type ResultBlock } from '#sdk'

/** A server's content, as a model can take it. What it cannot is named. */
export async function blocksOf(ctx: Context, sessionId: string, content: ContentBlock[]): Promise<ResultBlock[]> {
  const text = (words: string): ResultBlock => ({ type: 'text', text: words })

  async function binary(base64: string, label: string): Promise<ResultBlock | ResultBlock[]> {
    const bytes = Buffer.from(base64, 'base64')
    try {
      const attachment = await ctx.attachments.saveImage(sessionId, bytes)
      return attachment ? imageBlocks(attachment) : text(`[${label}: ${bytes.length} bytes that cannot be shown]`)
    } catch (error) {
      return text(`[${label}: ${messageOf(error)}]`)
    }
  }

  const blocks = await Promise.all(
    content.map(async (block) => {
      if (block.type === 'text') return text(block.text)
      if (block.type === 'resource_link') return text(`[Resource ${block.uri}: ${block.description ?? block.name}]`)
      if (block.type !== 'resource') return binary(block.data, block.mimeType)
      const { resource } = block
      if ('text' in resource) return text(`[${resource.uri}]\n${resource.text}`)
      if (!resource.mimeType?.startsWith('text/')) return binary(resource.blob, resource.uri)
      return text(`[${resource.uri}]\n${Buffer.from(resource.blob, 'base64').toString()}`)
    }),
  )
  return blocks.flat()
}
