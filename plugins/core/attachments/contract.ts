// What the kernel and the thread that scales an image say to each other.

export interface FitJob {
  bytes: Uint8Array
  mediaType: string
  /** The file of wasm-vips, which a thread's script cannot find by itself. */
  library: string
}

/** `fault` continues a sentence that begins with the image's name. Without `changed`, the image can go as it is. */
export type FitOutcome = { fault: string } | { changed?: { bytes: Uint8Array; mediaType: string; how: string } }
