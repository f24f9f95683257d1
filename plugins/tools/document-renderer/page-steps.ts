import type { LaidOut } from './jobs.ts'

/**
 * What the page tells the kernel. When it is `ready`, it holds the next few pages to print. When it is `early`, it
 * holds a draft of the first pages of a long document.
 */
export type Step =
  | { state: 'working' | 'early' | 'ready' | 'empty' }
  | { state: 'failed'; reason: string }
  | ({ state: 'done'; count: number } & Omit<LaidOut, 'bytes'>)

/** In CSS pixels. */
export interface Page {
  width: number
  height: number
  draw(canvas: HTMLCanvasElement, dpr: number): Promise<void>
}

export interface Layout extends Pick<LaidOut, 'sheets'> {
  pages: Page[]
  /** If `pages` are only the first, this gives all. */
  finish?(this: void): Promise<Page[]>
  /** Whole only once the pages have been drawn. */
  gaps(): string[]
}
