import { BookOpen, RotateCw } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type Context, textOf } from '#sdk'
import {
  Badge,
  Button,
  type CallView,
  currentLanguage,
  defineMessages,
  IconButton,
  matching,
  Notice,
  Output,
  Row,
  Section,
  Spinner,
  useCall,
  useWindow,
  useWorkbench,
} from '#sdk/ui'

export const name = 'skills'
export const inject = ['slots', 'kernel', 'workbench']

const t = defineMessages({
  en: {
    skills: 'Skills',
    hint: 'Instructions that the agent loads when a task calls for them, or you with /name. Each is a folder with a SKILL.md, in “skills” of Bridle’s home or in .agents/skills or .claude/skills of the open folder.',
    found: 'Found here',
    load: 'Load the skill',
    refresh: 'Look again',
    open: 'Open',
    workspace: 'This folder',
    home: 'Yours',
    'built-in': 'Built in',
    plugin: 'Plugin',
    broken: 'Not loaded',
    shadowed: 'Hidden by another of this name',
  },
  zh: {
    skills: '技能',
    hint: '智能体在任务需要时加载的说明，你也可以用 /名称 调用。每个技能是一个含有 SKILL.md 的文件夹，放在 Bridle 主目录的 skills 中，或当前文件夹的 .agents/skills、.claude/skills 中。',
    found: '已找到的技能',
    load: '加载技能',
    refresh: '重新查找',
    open: '打开',
    workspace: '当前文件夹',
    home: '我的',
    'built-in': '内置',
    plugin: '插件',
    broken: '未加载',
    shadowed: '被同名技能覆盖',
  },
})

const BUILT_IN_ZH: Record<string, string> = {
  'card-authoring': '设计不止几个控件的卡片。',
  'code-review': '审查差异、分支或文件中的问题。',
  'plugin-authoring': '为 Bridle 编写插件。',
  'weekly-report': '根据笔记和数据文件，写出经过核对的周报或其他报告。',
}

/** The model reads a skill's own description. A built-in one is shown to the user in their language. */
function describe({
  name: skill,
  origin,
  description,
}: {
  name: string
  origin: string
  description?: string
}): string | undefined {
  return (origin === 'built-in' && currentLanguage() === 'zh' && BUILT_IN_ZH[skill]) || description
}

export function apply({ slots, kernel, workbench }: Context): void {
  slots.add('settingsPage', { id: name, order: 45, icon: BookOpen, label: () => t('skills'), view: Page })
  slots.add('toolView', {
    id: 'skill',
    icon: BookOpen,
    verb: () => t('load'),
    object: ({ args }) => (typeof args.name === 'string' ? args.name : ''),
    view: ({ call }: { call: CallView }): ReactNode => (
      <Output text={textOf(call.result?.content ?? [])} follow={false} />
    ),
  })
  slots.add('completion', {
    id: name,
    trigger: '/',
    leading: true,
    async search(query) {
      const skills = await kernel.call('skills.list', { cwd: workbench.state.getState().cwd })
      const items = skills
        .filter(({ error, shadowed }) => !error && !shadowed)
        .map((skill) => ({
          key: `skill:${skill.name}`,
          label: skill.name,
          description: describe(skill),
          icon: BookOpen,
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
  if (error) return <Notice tone="error">{error.message}</Notice>
  if (!value) return <Spinner />
  return value.map(({ name: skill, origin, file, description, error: fault, shadowed }) => (
    <Row key={file ?? skill} label={skill} description={fault ?? describe({ name: skill, origin, description })}>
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
