import { useEffect, useMemo, useState } from 'react'
import type { FilePlace } from '#sdk'
import { createUiState, useWindow } from '#sdk/ui'

const KEY = 'previews.places'
const KEPT_FILES = 50

/** Where the user was in a file. `page` counts from 0, and its fraction is how far down. */
export interface Place {
  page?: number
  zoom?: number
  sheet?: string
  x?: number
  y?: number
}

type Places = [file: string, place: Place][]

export interface PlaceMemory {
  get(this: void): Place
  set(this: void, change: Place): void
}

/** Nothing until what was stored has come. It outlasts a change of the file, and a restart. */
export function usePlaceMemory({ cwd, path }: FilePlace): PlaceMemory | undefined {
  const { kernel, workbench } = useWindow()
  const state = useMemo(() => createUiState(kernel, workbench.report), [kernel, workbench])
  const [memory, setMemory] = useState<PlaceMemory>()
  useEffect(() => {
    const file = JSON.stringify([cwd, path])
    let places: Places = []
    let place: Place = {}
    function set(change: Place): void {
      place = { ...place, ...change }
      state.set(KEY, [[file, place], ...places.filter(([each]) => each !== file)].slice(0, KEPT_FILES))
    }
    return state.follow<Places>(KEY, (stored = [], first) => {
      places = stored
      if (!first) return
      place = stored.find(([each]) => each === file)?.[1] ?? {}
      setMemory({ get: () => place, set })
    })
  }, [state, cwd, path])
  return memory
}
