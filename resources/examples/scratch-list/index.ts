import type { Context, Panel } from 'bridle'

export const inject = ['tools', 'storage', 'panels']

const LIST = `<form onsubmit="card.call('add', { text: item.value }); item.value = ''">
  <input id="item" aria-label="New item" placeholder="New item" style="width: 100%">
</form>
<ul id="list"></ul>
<script>
  const row = (text) => Object.assign(document.createElement('li'), { textContent: text })
  card.onData((items) => list.replaceChildren(...items.map(row)))
</script>`

const COUNT = `<script>card.onData((items) => (document.body.textContent = items.length + ' to do'))</script>`
const ADDED = `<script>card.onData(({ args }) => (document.body.textContent = 'Added: ' + args.text))</script>`

export function apply({ tools, storage, panels }: Context): void {
  const lists = storage.open<string[]>('lists')
  const data: Panel['data'] = ({ cwd }) => lists.get(cwd) ?? []
  const handle: Panel['handle'] = ({ cwd, args }) => add(cwd, String(args.text))

  function add(cwd: string, text: string): void {
    lists.set(cwd, [...(lists.get(cwd) ?? []), text])
    for (const name of ['side', 'tab', 'count']) panels.refresh(name)
  }

  tools.register({
    name: 'add_to_list',
    description: 'Add an item to the list that the user keeps for this folder.',
    parameters: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
    execute: ({ text }: { text: string }, { agent }) => (add(agent.workspace.root, text), 'Added.'),
  })

  panels.register({ name: 'side', slot: 'sidebar', title: 'Scratch list', icon: 'list', html: LIST, data, handle })
  panels.register({ name: 'tab', slot: 'main', title: 'Whole list', icon: 'note', html: LIST, data, handle })
  panels.register({ name: 'count', slot: 'statusBar', title: 'Items to do', width: 72, html: COUNT, data })
  panels.register({ name: 'add_to_list', slot: 'toolView', title: 'Add to the list', icon: 'list', html: ADDED })
}
