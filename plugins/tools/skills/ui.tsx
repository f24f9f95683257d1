import { BookOpen, RotateCw, SquareSlash } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type Context } from '#sdk'
import {
  Badge,
  Button,
  CallOutput,
  defineMessages,
  IconButton,
  LoadState,
  matching,
  Row,
  Section,
  translate,
  useCall,
  useWindow,
  useWorkbench,
} from '#sdk/ui'

export const name = 'skills'
export const inject = ['slots', 'kernel', 'workbench']

const t = defineMessages({
  skills: 'Skills',
  hint: 'A skill is a set of instructions that the agent loads when it needs them. Type /name to load one yourself. To add one, put a folder with a SKILL.md in .agents/skills or .claude/skills (in the project or your home folder), or in “skills” in Bridle’s home. Files in .claude/commands become commands.',
  found: 'Found here',
  load: 'Load the skill',
  refresh: 'Look again',
  open: 'Open',
  workspace: 'This folder',
  home: 'Yours',
  'built-in': 'Built in',
  plugin: 'Plugin',
  broken: 'Not loaded',
  shadowed: 'Overridden by another with the same name',
})

/** The model reads a skill's own description. A built-in one is shown to the user in their language. */
function describe({ origin, description }: { origin: string; description?: string }): string | undefined {
  return origin === 'built-in' ? translate(description) : description
}

export function apply({ slots, kernel, workbench }: Context): void {
  slots.add('settingsPage', { id: name, order: 45, icon: BookOpen, label: () => t('skills'), view: Page })
  slots.add('toolView', {
    id: 'skill',
    icon: BookOpen,
    verb: () => t('load'),
    object: ({ args }) => (typeof args.name === 'string' ? args.name : ''),
    view: CallOutput,
  })
  slots.add('completion', {
    id: name,
    trigger: '/',
    leading: true,
    async search(query) {
      const skills = await kernel.call('skills.list', { cwd: workbench.state.getState().cwd, isTyping: true })
      const items = skills
        .filter(({ error, shadowed, modelOnly }) => !error && !shadowed && !modelOnly)
        .map((skill) => ({
          key: `skill:${skill.name}`,
          label: skill.name,
          description: [skill.argumentHint, describe(skill)].filter(Boolean).join(' · '),
          icon: skill.kind === 'command' ? SquareSlash : BookOpen,
          insert: `/${skill.name} `,
        }))
      return matching(query, items)
    },
  })
}

function Page(): ReactNode {
  const [looks, setLooks] = useState(0)
  return (
    <Section
      title={t('found')}
      description={t('hint')}
      action={<IconButton icon={RotateCw} label={t('refresh')} onClick={() => setLooks(looks + 1)} />}
    >
      <List key={looks} />
    </Section>
  )
}

function List(): ReactNode {
  const { actions } = useWindow()
  const { value, error } = useCall('skills.list', { cwd: useWorkbench(({ cwd }) => cwd) })
  if (!value) return <LoadState error={error} />
  return value.map(({ kind, name: skill, origin, file, description, error: fault, shadowed }) => (
    <Row
      key={file ?? skill}
      label={kind === 'command' ? `/${skill}` : skill}
      description={translate(fault) ?? describe({ origin, description })}
    >
      {fault && <Badge tone="error">{t('broken')}</Badge>}
      {shadowed && <Badge tone="warning">{t('shadowed')}</Badge>}
      <Badge>{t(origin)}</Badge>
      {file && origin !== 'built-in' && (
        <Button size="sm" onClick={() => actions.run('file.open', { path: file })}>
          {t('open')}
        </Button>
      )}
    </Row>
  ))
}
