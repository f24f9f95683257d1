import { ChevronDown, ChevronRight, File, FilePlus, FolderPlus } from 'lucide-react'
import {
  type DragEvent,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useEffect,
  useId,
  useMemo,
  useRef,
  useState,
} from 'react'
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso'
import { useStore } from 'zustand'
import { splitAddress } from '#sdk'
import {
  ChangeMark,
  ContextMenu,
  DRAGGED_PATH,
  EmptyState,
  IconButton,
  mentionOf,
  type MenuGroup,
  Notice,
  SidebarBody,
  splitPath,
  Stack,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { type Edit, EditDialog } from './edit-dialog.tsx'
import css from './explorer.module.css'
import { t } from './messages.ts'
import { join, marksOf, type Node, type Tree, visibleNodes } from './tree.ts'

const ROW_PX = 24

function folderOf(node: Node | undefined): string {
  return !node || node.isFolder ? (node?.path ?? '') : splitPath(node.path).folder
}

export function TreeView({ tree }: { tree: Tree }): ReactNode {
  const { kernel, actions, workbench } = useWindow()
  const { cwd } = tree
  const { expanded, listings, selected, error } = useStore(tree.state)
  const status = useFeed('git.status', { cwd }).value
  const nodes = useMemo(() => visibleNodes({ expanded, listings }), [expanded, listings])
  const marks = useMemo(() => marksOf(status), [status])
  const index = nodes.findIndex(({ path }) => path === selected)
  const [edit, setEdit] = useState<Edit>()
  const list = useRef<VirtuosoHandle>(null)
  const id = useId()
  useEffect(() => tree.follow(), [tree])
  useEffect(() => void (index >= 0 && list.current?.scrollIntoView({ index })), [index])

  const select = (path: string | undefined): void => tree.state.setState({ selected: path ?? selected })
  const create = (kind: 'file' | 'directory', near?: Node): void => setEdit({ kind, path: join(folderOf(near), '') })
  const nodeAt = ({ target }: MouseEvent): Node | undefined =>
    nodes[Number((target as Element).closest<HTMLElement>('[data-node]')?.dataset.node)]

  function activate(node: Node | undefined, preview: boolean): void {
    select(node?.path)
    if (node?.expanded) tree.collapse(node.path)
    else if (node?.isFolder) tree.expand([node.path])
    else if (node) actions.run('file.open', { path: node.path, preview })
  }

  function onKeyDown(event: KeyboardEvent): void {
    const node = nodes[index]
    const act = {
      ArrowDown: () => select(nodes[index + 1]?.path),
      ArrowUp: () => select(nodes[index - 1]?.path),
      Home: () => select(nodes[0]?.path),
      End: () => select(nodes.at(-1)?.path),
      ArrowRight: () => node?.isFolder && tree.expand([node.path]),
      ArrowLeft: () =>
        node && (node.expanded ? tree.collapse(node.path) : select(splitPath(node.path).folder || undefined)),
      Enter: () => activate(node, false),
      ' ': () => activate(node, true),
      F2: () => node && setEdit({ kind: 'move', path: node.path }),
      Delete: () => node && setEdit({ kind: 'trash', path: node.path }),
    }[event.key]
    if (act) event.preventDefault()
    act?.()
  }

  function onDrop(event: DragEvent): void {
    const path = event.dataTransfer.getData(DRAGGED_PATH)
    const to = join(folderOf(nodeAt(event)), splitPath(path).name)
    if (path && to !== path && nodeAt(event)?.path !== path) tree.move(path, to).catch(workbench.report)
  }

  function menu(event: MouseEvent): MenuGroup[] {
    const node = event.button === 2 ? nodeAt(event) : nodes[index]
    const making = {
      items: (['file', 'directory'] as const).map((kind) => ({ label: t(kind), onSelect: () => create(kind, node) })),
    }
    if (!node) return [making]
    const { path } = node
    select(path)
    const reveal = {
      label: t('reveal'),
      onSelect: () => void kernel.call('files.reveal', { cwd, path }).catch(workbench.report),
    }
    const using = [
      { label: t('toChat'), onSelect: () => actions.run('chat.insert', { text: mentionOf(path) }) },
      { label: t('copy'), onSelect: () => void navigator.clipboard.writeText(path) },
      ...('bridle' in window && !splitAddress(cwd).origin ? [reveal] : []),
    ]
    const changing = (['move', 'trash'] as const).map((kind) => ({
      label: t(kind),
      danger: kind === 'trash',
      onSelect: () => setEdit({ kind, path }),
    }))
    return [making, { items: using }, { items: changing }]
  }

  function row(place: number, node: Node): ReactNode {
    const Icon = node.isFolder ? (node.expanded ? ChevronDown : ChevronRight) : File
    const mark = marks.get(node.path)
    return (
      <div
        id={`${id}-${place}`}
        role="treeitem"
        tabIndex={-1}
        className={css.node}
        style={{ height: ROW_PX, paddingLeft: 12 + node.depth * 12 }}
        aria-level={node.depth + 1}
        aria-selected={place === index}
        aria-expanded={node.isFolder ? node.expanded : undefined}
        data-node={place}
        draggable
        onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAGGED_PATH, node.path)}
      >
        <Icon />
        <span className={css.name}>{node.name}</span>
        {mark &&
          (node.isFolder ? (
            <span role="img" className={css.dot} aria-label={t('hasChanges')} title={t('hasChanges')} />
          ) : (
            <ChangeMark change={mark} />
          ))}
      </div>
    )
  }

  const controls = (
    <Stack direction="row" gap={1}>
      <span className={css.root} title={cwd}>
        {splitPath(cwd).name}
      </span>
      <IconButton size="sm" icon={FilePlus} label={t('file')} onClick={() => create('file', nodes[index])} />
      <IconButton
        size="sm"
        icon={FolderPlus}
        label={t('directory')}
        onClick={() => create('directory', nodes[index])}
      />
    </Stack>
  )
  return (
    <SidebarBody
      controls={
        <>
          {controls}
          {error && <Notice tone="error">{error}</Notice>}
        </>
      }
    >
      {listings['']?.length === 0 ? (
        <EmptyState title={t('empty')} />
      ) : (
        <ContextMenu groups={menu}>
          <Virtuoso
            ref={list}
            role="tree"
            aria-label={t('files')}
            aria-activedescendant={index >= 0 ? `${id}-${index}` : undefined}
            className={css.tree}
            data={nodes}
            computeItemKey={(_, { path }) => path}
            fixedItemHeight={ROW_PX}
            itemContent={row}
            onKeyDown={onKeyDown}
            onClick={(event) => (event.currentTarget.focus(), event.detail < 2 && activate(nodeAt(event), true))}
            onDoubleClick={(event) => nodeAt(event)?.isFolder === false && activate(nodeAt(event), false)}
            onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED_PATH) && event.preventDefault()}
            onDrop={onDrop}
          />
        </ContextMenu>
      )}
      {edit && <EditDialog tree={tree} edit={edit} onClose={() => setEdit(undefined)} />}
    </SidebarBody>
  )
}
