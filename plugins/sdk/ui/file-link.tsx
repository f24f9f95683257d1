import { createContext, type ReactNode, use, useEffect, useState } from 'react'
import { type Mention, mentionInCode, type Place, type Reading, splitMentions } from './file-link-places.ts'
import { WindowContext } from './hooks.ts'
import css from './list-row.module.css'

declare module '../window/window.ts' {
  interface ActionArguments {
    /** Opens a file in its preview, and not as text. */
    'file.preview': { path: string }
  }
}

/** True inside a link, which can hold no other. */
export const InsideLink = createContext(false)

/** Makes its children open a file, if there is an editor. */
export function FileButton({ place, children }: { place: Place; children: ReactNode }): ReactNode {
  const actions = use(WindowContext)?.actions
  if (use(InsideLink) || !actions?.has('file.open')) return children
  return (
    <button
      type="button"
      className={css.fileLink}
      onClick={() => actions.run('file.open', { ...place, preview: true })}
    >
      <InsideLink value>{children}</InsideLink>
    </button>
  )
}

function useReading(mention: Mention | undefined): Reading | undefined {
  const services = use(WindowContext)
  const doubtful = mention && !mention.sure ? JSON.stringify(mention.readings) : undefined
  const [found, setFound] = useState<{ doubtful: string; reading?: Reading }>()

  useEffect(() => {
    const cwd = services?.workbench.state.getState().cwd
    if (!doubtful || !cwd) return
    let wanted = true
    const readings = JSON.parse(doubtful) as Reading[]
    const lookups = readings.map(({ place: { path } }) => services.kernel.call('files.locate', { cwd, path }))
    void Promise.allSettled(lookups).then((results) => {
      const reading = readings.find((_, index) => results[index]!.status === 'fulfilled')
      if (wanted && reading) setFound({ doubtful, reading })
    })
    return () => void (wanted = false)
  }, [services, doubtful])

  if (!doubtful) return mention?.readings[0]
  return found?.doubtful === doubtful ? found.reading : undefined
}

/** Makes its children open a file, if the text names one. */
export function FileLink({ text, children }: { text: string; children: ReactNode }): ReactNode {
  const reading = useReading(mentionInCode(text))
  return reading ? <FileButton place={reading.place}>{children}</FileButton> : children
}

function BarePath({ mention }: { mention: Mention }): ReactNode {
  const reading = useReading(mention)
  if (!reading) return mention.text
  return (
    <>
      {mention.text.slice(0, reading.start)}
      <FileButton place={reading.place}>{mention.text.slice(reading.start)}</FileButton>
    </>
  )
}

/** Prose, with the paths in it as links. */
export function withFileLinks(text: string): ReactNode {
  return splitMentions(text).map((part, index) =>
    typeof part === 'string' ? part : <BarePath key={index} mention={part} />,
  )
}
