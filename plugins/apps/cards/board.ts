import { createStore } from 'zustand'
import type { CardRef, Disposer } from '#sdk'
import type { Box, UiState } from '#sdk/ui'

export const BOARD_VIEW = 'card-board'
export const USUAL_SIZE = { width: 400, height: 304 }
const LEAST = { width: 200, height: 120 }
const GRID_PX = 8
const GAP_PX = 16

/** A card on the board. A higher layer is on top: a new order in the list would reload the frames. */
export interface Pin extends CardRef {
  box: Box
  layer: number
}

export function keyOf({ sessionId, id }: CardRef): string {
  return `${sessionId}/${id}`
}

function snapped({ x, y, width, height }: Box): Box {
  const snap = (value: number, least: number): number => Math.max(least, Math.round(value / GRID_PX) * GRID_PX)
  return { x: snap(x, 0), y: snap(y, 0), width: snap(width, LEAST.width), height: snap(height, LEAST.height) }
}

/** The open folder's board. */
export class Board {
  readonly state = createStore<{ pins: Pin[] }>(() => ({ pins: [] }))
  private key?: string
  private unfollow?: Disposer

  constructor(private readonly memory: UiState) {}

  load(cwd: string | undefined): void {
    const key = (this.key = `card-board:${cwd}`)
    this.state.setState({ pins: [] })
    this.unfollow?.()
    this.unfollow = this.memory.follow<Pin[]>(key, (pins = []) => this.state.setState({ pins }))
  }

  find(ref: CardRef): Pin | undefined {
    return this.state.getState().pins.find((pin) => keyOf(pin) === keyOf(ref))
  }

  /** Without a box, a card stays where it is, and a new one goes below the others. */
  put({ sessionId, id }: CardRef, box?: Box): void {
    const { pins } = this.state.getState()
    const old = this.find({ sessionId, id })
    const below = Math.max(0, ...pins.map((pin) => pin.box.y + pin.box.height)) + GAP_PX
    const layer = Math.max(0, ...pins.filter((pin) => pin !== old).map((pin) => pin.layer)) + 1
    const pin = { sessionId, id, layer, box: snapped(box ?? old?.box ?? { x: GAP_PX, y: below, ...USUAL_SIZE }) }
    this.save(old ? pins.with(pins.indexOf(old), pin) : [...pins, pin])
  }

  remove(isGone: (pin: Pin) => boolean): void {
    const { pins } = this.state.getState()
    if (pins.some(isGone)) this.save(pins.filter((pin) => !isGone(pin)))
  }

  private save(pins: Pin[]): void {
    this.state.setState({ pins })
    if (this.key) this.memory.set(this.key, pins)
  }
}
