import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { app, type BrowserWindow, type Rectangle, screen } from 'electron'

export interface Placement {
  folder?: string
  bounds?: Rectangle
  maximised?: boolean
}

const open = new Map<BrowserWindow, () => Placement>()

function stateFile(): string {
  return join(app.getPath('userData'), 'windows.json')
}

/** A window that was left on a screen which has since gone is placed anew. */
function onSomeScreen({ x, y, width }: Rectangle): boolean {
  return screen.getAllDisplays().some(({ workArea: area }) => {
    const middle = x + width / 2
    return middle >= area.x && middle < area.x + area.width && y >= area.y - 50 && y < area.y + area.height - 50
  })
}

/** The windows of the last run. */
export function savedPlacements(): Placement[] {
  try {
    const saved = JSON.parse(readFileSync(stateFile(), 'utf8')) as Placement[]
    return saved.map((each) => ({
      ...each,
      bounds: each.bounds && onSomeScreen(each.bounds) ? each.bounds : undefined,
    }))
  } catch {
    return []
  }
}

/** Saves the open windows, and takes no notice of their closing from then on. */
export function savePlacements(): void {
  if (open.size === 0) return
  const placements = [...open.values()].map((read) => read())
  open.clear()
  try {
    writeFileSync(stateFile(), JSON.stringify(placements))
  } catch (error) {
    console.error(error)
  }
}

export function rememberPlacement(window: BrowserWindow, folder: () => string | undefined): void {
  open.set(window, () => ({ folder: folder(), bounds: window.getNormalBounds(), maximised: window.isMaximized() }))
  window.on('close', () => (open.size === 1 && open.has(window) ? savePlacements() : open.delete(window)))
  // A window that its page closes has no `close` event.
  window.on('closed', () => open.delete(window))
}
