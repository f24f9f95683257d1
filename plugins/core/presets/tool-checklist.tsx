import type { ReactNode } from 'react'
import { type Preset, presetOffers } from '#sdk'
import { Checkbox, useSlot } from '#sdk/ui'
import type { PresetOverview } from './contract.ts'
import { t } from './messages.ts'
import css from './presets.module.css'

type Selection = Pick<Preset, 'tools' | 'with' | 'without'>

interface ToolChecklistProps {
  preset: Selection
  catalog: PresetOverview['tools']
  onChange(this: void, selection: Selection): void
}

export function ToolChecklist({ preset, catalog, onChange }: ToolChecklistProps): ReactNode {
  const views = useSlot('toolView')
  // A tool whose plugin is off for now keeps its place in the preset.
  const missing = [...new Set([preset.tools, preset.with, preset.without].flatMap((names) => names ?? []))]
    .filter((name) => !catalog.some((tool) => tool.name === name))
    .map((name) => ({ name, description: '', optIn: !preset.without?.includes(name) }))
  const all = [...catalog, ...missing]
  const offered = all.filter((tool) => presetOffers(preset, tool))
  const open = preset.tools === undefined

  /** What the chat calls the tool, where that says more than its name. */
  function verbOf(name: string): string | undefined {
    const verb = views.find(({ id }) => id === name)?.verb()
    return verb?.toLowerCase() === name ? undefined : verb
  }

  function select(chosen: typeof all, staysOpen: boolean): void {
    const namesOf = (tools: typeof all): string[] | undefined =>
      tools.length > 0 ? tools.map(({ name }) => name) : undefined
    if (!staysOpen) return onChange({ tools: namesOf(chosen) ?? [], with: undefined, without: undefined })
    onChange({
      tools: undefined,
      with: namesOf(chosen.filter(({ optIn }) => optIn)),
      without: namesOf(all.filter((tool) => !tool.optIn && !chosen.includes(tool))),
    })
  }

  return (
    <fieldset className={css.tools}>
      <legend>{t('tools')}</legend>
      <div className={css.checklist}>
        {all.map((tool) => (
          <div key={tool.name} title={tool.description}>
            <Checkbox
              label={tool.name}
              description={catalog.includes(tool) ? verbOf(tool.name) : t('missingTool')}
              checked={offered.includes(tool)}
              onChange={(checked) =>
                select(
                  all.filter((each) => (each === tool ? checked : offered.includes(each))),
                  open,
                )
              }
            />
          </div>
        ))}
      </div>
      <Checkbox label={t('laterTools')} checked={open} onChange={(checked) => select(offered, checked)} />
    </fieldset>
  )
}
