import { type AttachmentRef, imageBlocks, type ToolDefinition } from '#sdk'

export interface ViewArgs {
  file_path: string
  part?: string
}

export interface View {
  text: string
  pictures: AttachmentRef[]
  gaps: string[]
}

export const definition: Omit<ToolDefinition<ViewArgs, View>, 'execute'> = {
  name: 'view_document',
  onDemand: 'see pages or slides as pictures',
  description:
    'Look at pages, slides or sheets of a PDF or Office file as pictures, up to 6 at a time. Use it to check the layout of what you wrote. For the text, use read.',
  parameters: {
    type: 'object',
    properties: {
      file_path: { type: 'string' },
      part: {
        type: 'string',
        description: 'page 3, slide 2-5, page 1,4 or the name of a sheet. By default, the start.',
      },
    },
    required: ['file_path'],
  },
  argumentAliases: { path: 'file_path', page: 'part', pages: 'part', slide: 'part', slides: 'part', sheet: 'part' },
  pathArguments: ['file_path'],
  isConcurrencySafe: () => true,
  effects: ({ file_path }) => [{ kind: 'read', path: file_path }],
  output: {
    render: (_, { text, pictures }) => [{ type: 'text', text }, ...pictures.flatMap(imageBlocks)],
    meta: (_, { gaps }) => ({ gaps }),
  },
}
