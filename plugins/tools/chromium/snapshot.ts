// A page's accessibility tree as a few lines of text. Controls stand in the flow of the text, as `[e3 link "Docs"]`.
import type { Protocol } from 'devtools-protocol'
import { oneLine } from '#sdk/shared'
import type { Target } from './devtools.ts'
import type { PageNode, Refs } from './elements.ts'

type Node = Protocol.Accessibility.AXNode

const words = (text: string): Set<string> => new Set(text.split(' '))
const CONTROLS = words(
  'link button textbox searchbox checkbox radio switch slider spinbutton combobox option tab menuitem menuitemcheckbox menuitemradio canvas video audio disclosuretriangle popupbutton togglebutton colorwell date datetime inputtime progressbar meter',
)
/** What is in them is indented under their name. */
const GROUPS = words(
  'main navigation banner contentinfo complementary search form region dialog alertdialog alert table grid treegrid tree menu menubar listbox tablist tabpanel group radiogroup iframe',
)
const INLINE = words('strong emphasis code mark time subscript superscript insertion deletion abbr labeltext')
const CELLS = words('cell gridcell columnheader rowheader layouttablecell')
const SKIPPED = words('inlinetextbox listmarker')
const STATES = ['checked', 'pressed', 'expanded', 'selected', 'disabled', 'required', 'invalid', 'focused']
const NAME_CHARS = 200
const MAX_OPTIONS = 20
const MAX_FRAMES = 20
const MAX_DEPTH = 400
const NOT_SHOWN = '(not shown)'

interface Scope extends Pick<PageNode, 'target' | 'frame'> {
  nodes: Map<string, Node>
}

/** `frames` has the frames of other sites, by their ids. */
export async function snapshotOf(window: Target, frames: ReadonlyMap<string, Target>, refs: Refs): Promise<string[]> {
  const lines: string[] = []
  let [line, indent, cellDepth, framesLeft] = ['', 0, 0, MAX_FRAMES]

  function endLine(): void {
    if (cellDepth > 0) return void (line += ' ')
    const text = line.replaceAll(/\s+/g, ' ').trim()
    // A mark alone waits for the text that it belongs to.
    if (/^(-|#+)$/.test(text)) return
    if (text) lines.push('  '.repeat(indent) + text.toWellFormed())
    line = ''
  }

  async function document(place: Omit<Scope, 'nodes'>, frameId?: string): Promise<void> {
    const { nodes } = await place.target.send('Accessibility.getFullAXTree', { frameId })
    await children(nodes[0]!, { ...place, nodes: new Map(nodes.map((node) => [node.nodeId, node])) }, 0)
  }

  async function frameIn(holder: PageNode): Promise<void> {
    const { frameId } = (await holder.target.send('DOM.describeNode', { backendNodeId: holder.backendNodeId })).node
    if (!frameId || --framesLeft < 0) return void (line += NOT_SHOWN)
    const own = frames.get(frameId)
    await (own ? document({ target: own, frame: holder }) : document(holder, frameId))
  }

  async function children(node: Node, scope: Scope, depth: number): Promise<void> {
    if (depth > MAX_DEPTH) return void (line += NOT_SHOWN)
    for (const child of childrenOf(node, scope)) await visit(child, scope, depth + 1)
  }

  async function visit(node: Node, scope: Scope, depth: number): Promise<void> {
    const [role, name] = [roleOf(node), nameOf(node)]
    const inside = (): Promise<void> => children(node, scope, depth)
    const place = { target: scope.target, frame: scope.frame, backendNodeId: node.backendDOMNodeId ?? 0 }
    if (node.ignored || INLINE.has(role)) return inside()
    if (SKIPPED.has(role)) return
    if (role === 'statictext') return void (line += String(node.name?.value ?? ''))
    if (role === 'image' || role === 'img') return void (line += ` [${labelOf('image', name)}] `)
    if (CONTROLS.has(role) || propertyOf(node, 'editable') === 'richtext') {
      line += ` [${refs.of(place)} ${describeControl(node, scope)}] `
      return
    }
    if (CELLS.has(role)) {
      if (line.trim()) line += ' | '
      cellDepth++
      return inside().finally(() => cellDepth--)
    }

    endLine()
    if (role === 'treeitem') line += `[${refs.of(place)} ${describeControl(node, scope)}]`
    else if (role === 'heading')
      line = `${cellDepth > 0 ? line : ''}${'#'.repeat(Number(propertyOf(node, 'level') ?? 1))} `
    else if (role === 'listitem' && cellDepth === 0) line = '- '
    const isGroup = GROUPS.has(role) && cellDepth === 0 && (role !== 'group' || name)
    if (isGroup) lines.push(`${'  '.repeat(indent++)}${labelOf(role, name)}:`)
    await (role === 'iframe' ? frameIn(place).catch(() => (line += NOT_SHOWN)) : inside())
    endLine()
    if (cellDepth === 0 && (role === 'heading' || role === 'listitem')) line = ''
    if (isGroup) indent--
  }

  await document({ target: window })
  endLine()
  return lines
}

function childrenOf({ childIds = [] }: Node, { nodes }: Scope): Node[] {
  return childIds.flatMap((id) => nodes.get(id) ?? [])
}

function roleOf({ role }: Node): string {
  return String(role?.value ?? '').toLowerCase()
}

function nameOf({ name }: Node): string {
  return oneLine(String(name?.value ?? ''), NAME_CHARS)
}

function propertyOf({ properties }: Node, wanted: string): unknown {
  return properties?.find(({ name }) => name === wanted)?.value.value
}

function labelOf(role: string, name: string): string {
  return name ? `${role} ${JSON.stringify(name)}` : role
}

function describeControl(node: Node, scope: Scope): string {
  const role = roleOf(node)
  const states = STATES.flatMap((state) => {
    const value = String(propertyOf(node, state) ?? false)
    return value === 'false' ? [] : value === 'true' ? state : `${state}=${value}`
  })
  const value = String(node.value?.value ?? '')
  const options = childrenOf(node, scope)
    .filter((child) => roleOf(child) === 'menulistpopup')
    .flatMap((list) => childrenOf(list, scope).map(nameOf))
  const more = options.length > MAX_OPTIONS ? ` and ${options.length - MAX_OPTIONS} more` : ''
  return [
    labelOf(CONTROLS.has(role) || role === 'treeitem' ? role : 'textbox', nameOf(node)),
    value && role !== 'link' && `= ${JSON.stringify(oneLine(value, 5 * NAME_CHARS))}`,
    options.length > 0 && `of ${JSON.stringify(options.slice(0, MAX_OPTIONS))}${more}`,
    ...states,
  ]
    .filter(Boolean)
    .join(' ')
}
