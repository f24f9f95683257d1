// Between the workbench's places and the dock's.
import type { DockviewApi, DockviewGroupPanel, IDockviewPanel } from 'dockview-react'
import type { Box, TabDrop, TabPlace } from '#sdk/ui'

type DockedPlace = Exclude<TabPlace, { side: 'floating' }>

const FLOATING = { x: 120, y: 80, width: 560, height: 440 }
/** Where the pointer holds a tab that is about to float. */
const GRIP = { x: 80, y: 48 }
const TAB_ROW_PX = 36
const EDGE = { share: 0.2, most: 96 }
const POSITIONS = { within: 'center', left: 'left', right: 'right', above: 'top', below: 'bottom' } as const

function isDocked({ api }: DockviewGroupPanel): boolean {
  return api.location.type === 'grid'
}

function boxOf(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect()
  return { x, y, width, height }
}

function areaOf(dock: DockviewApi): Box {
  return boxOf(dock.groups.find(isDocked)?.element.closest('.dv-dockview') ?? document.body)
}

export function dropAt(dock: DockviewApi, x: number, y: number): TabDrop | undefined {
  // The topmost, where one floats above another.
  const group = document
    .elementsFromPoint(x, y)
    .flatMap((hit) => dock.groups.filter(({ element }) => element.contains(hit)))[0]
  const beside = group?.activePanel?.id
  if (!group || !beside) return undefined
  const box = boxOf(group.element)
  const over = { tabId: beside, box }
  if (y < box.y + TAB_ROW_PX) return { place: { side: 'within', beside }, box, over }

  const [width, height] = [box.width / 2, box.height / 2]
  const edges = [
    { side: 'left', distance: x - box.x, of: box.width, half: { width } },
    { side: 'right', distance: box.x + box.width - x, of: box.width, half: { x: box.x + width, width } },
    { side: 'above', distance: y - box.y, of: box.height, half: { height } },
    { side: 'below', distance: box.y + box.height - y, of: box.height, half: { y: box.y + height, height } },
  ] as const
  const edge = edges.find(({ distance, of }) => distance < Math.min(of * EDGE.share, EDGE.most))
  if (edge && isDocked(group)) return { place: { side: edge.side, beside }, box: { ...box, ...edge.half }, over }

  const area = areaOf(dock)
  const floating = {
    ...FLOATING,
    x: Math.max(area.x, Math.min(x - GRIP.x, area.x + area.width - FLOATING.width)),
    y: Math.max(area.y, Math.min(y - GRIP.y, area.y + area.height - FLOATING.height)),
  }
  return { place: { side: 'floating', box: floating }, box: floating, over }
}

/** In the dock's own pixels. */
export function floatingAt(dock: DockviewApi, box?: Box): Box {
  if (!box) return FLOATING
  const area = areaOf(dock)
  return { ...box, x: box.x - area.x, y: box.y - area.y }
}

function groupFor(dock: DockviewApi, tabId: string, { beside }: DockedPlace): DockviewGroupPanel | undefined {
  const others = dock.groups.filter((group) => isDocked(group) && group.panels.some(({ id }) => id !== tabId))
  return dock.getPanel(beside ?? '')?.group ?? others.find((group) => group === dock.activeGroup) ?? others[0]
}

export function positionOf(
  dock: DockviewApi,
  tabId: string,
  place: DockedPlace,
): { referenceGroup: DockviewGroupPanel; direction: DockedPlace['side'] } | undefined {
  const referenceGroup = groupFor(dock, tabId, place)
  return referenceGroup && { referenceGroup, direction: place.side }
}

export function movePanel(dock: DockviewApi, panel: IDockviewPanel, place: TabPlace): void {
  if (place.side === 'floating') return dock.addFloatingGroup(panel, floatingAt(dock, place.box))
  const group = groupFor(dock, panel.id, place)
  const isThere = group === panel.group && (place.side === 'within' || group.size === 1)
  if (group && !isThere) panel.api.moveTo({ group, position: POSITIONS[place.side] })
}
