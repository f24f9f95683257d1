// What Bridle asks of a server, whichever protocol it speaks. Paths are absolute, and lines and columns count from 1.
export interface Place {
  path: string
  line: number
  column: number
}

export interface Problem extends Place {
  endLine: number
  endColumn: number
  isError: boolean
  message: string
}

export type Wanted = 'definition' | 'references'

export interface Client {
  /** The server takes these texts for those files, and the disk's for all others. */
  show(texts: Map<string, string>): Promise<void>
  /** Of a file that is shown. */
  problems(path: string): Promise<Problem[]>
  find(wanted: Wanted, place: Place): Promise<Place[]>
  changedOnDisk(changes: Map<string, 'created' | 'changed' | 'deleted'>): Promise<void>
}
