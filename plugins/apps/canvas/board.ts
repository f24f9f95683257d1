import { bumpVersion, CaptureUpdateAction, hashElementsVersion, restore, serializeAsJSON } from '@excalidraw/excalidraw'
import type { ExcalidrawElement } from '@excalidraw/excalidraw/element/types'
import type { AppState, ExcalidrawImperativeAPI } from '@excalidraw/excalidraw/types'
import { createStore } from 'zustand'
import type { Disposer } from '#sdk'
import type { SelectionSource } from '#sdk/ui'
import { type CanvasFile, writeCanvas } from './canvas-file.ts'
import { boxAround } from './drawing.ts'
import { chosenIn, type Element, isIntact, selectionOf } from './elements.ts'
import { type Box, contains } from './geometry.ts'
import { Merge } from './merge.ts'
import { t } from './messages.ts'
import { ShapeLock } from './shape-lock.ts'
import { MAX_SHAPES, type Shape, type ShapeSelection } from './shapes.ts'

const BOOKKEEPING = new Set(['version', 'versionNonce', 'updated'])

export interface BoardState {
  selected: number
  /** Where the locked shapes are, in pixels from the corner of the view. */
  locked: Box[]
}

/** What the user would call the content: two scenes that differ only in their version counters have the same. */
function contentOf({ elements, appState, files = {} }: CanvasFile): string {
  return JSON.stringify([elements, appState, Object.keys(files)], (key, value) =>
    BOOKKEEPING.has(key) ? undefined : value,
  )
}

function isMidGesture({ cursorButton, newElement, multiElement, editingTextElement }: AppState): boolean {
  return cursorButton === 'down' || Boolean(newElement ?? multiElement ?? editingTextElement)
}

/** A running Excalidraw, kept in step with the text of its file, that lends its shapes. */
export class Board implements SelectionSource<ShapeSelection, Shape[]> {
  readonly kind = 'canvas'
  readonly state = createStore<BoardState>(() => ({ selected: 0, locked: [] }))
  private held?: { selection: ShapeSelection; lock: ShapeLock }
  /** The text that was read. For as long as the content is the same, it is the file's text, byte for byte. */
  private origin: { text: string; file: CanvasFile; content: string }
  private text: string
  /** Texts of its own that are still on their way back through the editor. */
  private readonly echoes = new Set<string>()
  private content: string
  /** Tells cheaply that nothing has changed since the last look. */
  private written?: string

  constructor(
    private readonly api: ExcalidrawImperativeAPI,
    read: { text: string; file: CanvasFile },
    private readonly edit: (text: string) => void,
    readonly focus: () => void,
  ) {
    this.text = read.text
    this.content = contentOf(this.serialize())
    this.origin = { ...read, content: this.content }
  }

  private get scene(): readonly Element[] {
    return this.api.getSceneElementsIncludingDeleted() as readonly Element[]
  }

  /** To be called whenever Excalidraw has drawn. */
  changed(): void {
    const view = this.api.getAppState()
    this.enforceLock(view)
    this.showState(view)
    if (view.cursorButton !== 'down') this.write(view)
  }

  /** Takes over a text that came from elsewhere. */
  load(text: string, file: CanvasFile): void {
    if (text === this.text) return this.echoes.clear()
    if (this.echoes.delete(text)) return
    const wasEmpty = this.api.getSceneElements().length === 0
    const { elements, appState, files } = restore(file as never, null, null, { repairBindings: true })
    const { viewBackgroundColor, gridModeEnabled, gridSize, gridStep } = appState
    const settings = { viewBackgroundColor, gridModeEnabled, gridSize, gridStep }
    // Excalidraw notices a change only by the version, which whoever edits the text by hand does not raise.
    const versions = new Map(this.scene.map(({ id, version }) => [id, version]))
    for (const element of elements) bumpVersion(element, Math.max(element.version, versions.get(element.id) ?? 0))
    if (this.held) this.held.lock = new ShapeLock(this.held.selection, elements as Element[])
    this.api.updateScene({ elements, appState: settings, captureUpdate: CaptureUpdateAction.NEVER })
    this.api.addFiles(Object.values(files))
    if (wasEmpty) this.api.scrollToContent()
    this.text = text
    this.content = contentOf(this.serialize(settings))
    this.origin = { text, file, content: this.content }
  }

  select(): ShapeSelection {
    const chosen = chosenIn(this.scene, this.api.getAppState().selectedElementIds)
    if (chosen.length > MAX_SHAPES) throw new Error(t('tooMany', { limit: MAX_SHAPES }))
    const { x, y, width, height } = this.visibleBox()
    return selectionOf(chosen, this.scene, [x + width / 2, y + height / 2])
  }

  hold(selection: ShapeSelection): Disposer {
    this.held = { selection, lock: new ShapeLock(selection, this.scene) }
    this.changed()
    return () => this.release()
  }

  async prepare(shapes: Shape[]): Promise<void> {
    // Words are measured in their font, so it has to be there first.
    const words = shapes.map(({ label }) => label).join(' ')
    await document.fonts.load('20px Excalifont, Xiaolai', words).catch(() => {})
    while (isMidGesture(this.api.getAppState()))
      await new Promise<void>((resolve) => {
        const stop = this.api.onChange(() => (stop(), resolve()))
      })
  }

  isIntact(selection: ShapeSelection): boolean {
    return isIntact(selection, this.scene)
  }

  apply(selection: ShapeSelection, shapes: Shape[]): void {
    this.release()
    const known = new Set(this.scene.map(({ id }) => id))
    const elements = new Merge(this.scene, selection).run(shapes) as ExcalidrawElement[]
    this.api.updateScene({ elements, captureUpdate: CaptureUpdateAction.IMMEDIATELY })
    const added = elements.filter(({ id }) => !known.has(id))
    const shown = elements.filter(({ id, isDeleted }) => !isDeleted && shapes.some((shape) => shape.id === id))
    const view = this.visibleBox()
    if (added.length > 0 && view.width > 0 && !contains(view, boxAround(added as Element[])))
      this.api.scrollToContent([...shown, ...added], { fitToContent: true, viewportZoomFactor: 0.8 })
  }

  private release(): void {
    const lock = this.held?.lock
    this.held = undefined
    if (lock) this.replaceQuietly((element) => lock.lifted(element))
  }

  private enforceLock({ selectedElementIds }: AppState): void {
    const lock = this.held?.lock
    if (!lock) return
    this.replaceQuietly((element) => lock.enforced(element))
    const selected = Object.entries(selectedElementIds)
    if (!selected.some(([id]) => lock.has(id))) return
    const appState = {
      selectedElementIds: Object.fromEntries(selected.filter(([id]) => !lock.has(id))),
      selectedGroupIds: {},
      selectedLinearElement: null,
      editingLinearElement: null,
    }
    this.api.updateScene({ appState, captureUpdate: CaptureUpdateAction.NEVER })
  }

  /** Outside the undo history. */
  private replaceQuietly(change: (element: Element) => Element): void {
    const { scene } = this
    const next = scene.map(change)
    if (next.every((element, index) => element === scene[index])) return
    const elements = next as ExcalidrawElement[]
    for (const [index, element] of elements.entries()) if (element !== scene[index]) bumpVersion(element)
    this.api.updateScene({ elements, captureUpdate: CaptureUpdateAction.NEVER })
  }

  private showState({ selectedElementIds, scrollX, scrollY, zoom: { value: zoom } }: AppState): void {
    const locked = this.scene
      .filter(({ id, containerId }) => !containerId && this.held?.lock.has(id))
      .map((element) => {
        const { x, y, width, height } = boxAround([element])
        return { x: (x + scrollX) * zoom, y: (y + scrollY) * zoom, width: width * zoom, height: height * zoom }
      })
    const next = { selected: chosenIn(this.scene, selectedElementIds).length, locked }
    if (JSON.stringify(next) !== JSON.stringify(this.state.getState())) this.state.setState(next)
  }

  private write({ viewBackgroundColor, gridModeEnabled }: AppState): void {
    const elements = hashElementsVersion(this.scene as ExcalidrawElement[])
    const mark = [elements, viewBackgroundColor, gridModeEnabled, Object.keys(this.api.getFiles()).length].join()
    if (mark === this.written) return
    this.written = mark
    const scene = this.serialize()
    const content = contentOf(scene)
    if (content === this.content) return
    this.content = content
    this.text = content === this.origin.content ? this.origin.text : writeCanvas(this.origin.file, scene)
    this.echoes.add(this.text)
    this.edit(this.text)
  }

  private serialize(settings?: Partial<AppState>): CanvasFile {
    const elements = this.scene.map((element) => this.held?.lock.lifted(element) ?? element) as ExcalidrawElement[]
    const view = { ...this.api.getAppState(), ...settings }
    return JSON.parse(serializeAsJSON(elements, view, this.api.getFiles(), 'local')) as CanvasFile
  }

  private visibleBox(): Box {
    const view = this.api.getAppState()
    return {
      x: -view.scrollX,
      y: -view.scrollY,
      width: view.width / view.zoom.value,
      height: view.height / view.zoom.value,
    }
  }
}
