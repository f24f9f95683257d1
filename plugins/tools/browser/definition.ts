// The tool as the model and the pipeline see it. It loads without the browser.
import { type AttachmentRef, imageBlocks, isLoopback, type ToolDefinition } from '#sdk'
import { effectsOfAccess } from '#sdk/shared/access'
import { parseAddress } from './addresses.ts'
import { ACTIONS, type BrowserArgs } from './arguments.ts'

const LIST = { type: 'array', items: { type: 'string', minLength: 1 }, maxItems: 20 }

export interface Report {
  text: string
  picture?: AttachmentRef
}

export const definition: Omit<ToolDefinition<BrowserArgs, Report>, 'execute'> = {
  name: 'browser',
  onDemand: 'look at and use a web page: an HTML file, a server or a site',
  description: `Use a real browser, which the user can watch. Check a page that you made here before you call it done. Results list its text, controls with refs such as e3, console errors and failed requests.
open: url is a file, a job's port or a site. Open it again after an edit.
snapshot: text keeps only the lines that have it.
screenshot: of the window, or of ref.
click: ref, or text as the visible words or as "x,y".
type: text replaces what is in ref, or picks an option.
press: text is a key, such as Enter, Control+a or "w 500ms" to hold it.
scroll: to ref, which it hovers, or text is up, down, left or right.
eval: text is JavaScript.
A ref may also be a CSS selector.`,
  parameters: {
    type: 'object',
    properties: {
      action: { enum: [...ACTIONS] },
      url: { type: 'string' },
      ref: { type: 'string' },
      text: { type: 'string' },
    },
    required: ['action'],
  },
  unlistedParameters: {
    offset: { type: 'integer', minimum: 0 },
    access: { type: 'object', properties: { hosts: LIST, read: LIST }, additionalProperties: false },
  },
  argumentAliases: {
    path: 'url',
    file_path: 'url',
    selector: 'ref',
    element: 'ref',
    ...Object.fromEntries(['key', 'value', 'code', 'script', 'expression', 'direction'].map((name) => [name, 'text'])),
  },
  effects({ url, access }) {
    const address = url ? parseAddress(url) : undefined
    const more = effectsOfAccess(access)
    if (address?.kind === 'file') return [{ kind: 'read', path: address.path }, ...more]
    // Whether a port of this machine is a job's is found out as the call runs.
    return address?.kind === 'web' && !isLoopback(address.url)
      ? [{ kind: 'net', host: address.url.host }, ...more]
      : more
  },
  output: {
    returns: { type: 'string' },
    whole: ({ text }) => text,
    render: (_, { text, picture }) => [{ type: 'text', text }, ...(picture ? imageBlocks(picture) : [])],
  },
}
