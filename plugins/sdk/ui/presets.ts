import type { Preset } from '../agent.ts'
import type { Option } from './choices.tsx'
import { defineMessages } from './messages.ts'

const t = defineMessages({
  en: {
    standard: 'Standard',
    standardHint: 'Every tool, and the folder’s own instructions',
    code: 'Code',
    codeHint: 'The model calls the tools from programs that it writes',
    creator: 'Creator',
    creatorHint: 'Make a wish, and the agent writes a plugin for it',
    minimal: 'Minimal',
    minimalHint: 'A shell, one editor tool and a short fixed prompt',
  },
  zh: {
    standard: '标准',
    standardHint: '全部工具，并读取文件夹自带的说明',
    code: '代码',
    codeHint: '模型编写程序，在程序中调用工具',
    creator: '创造',
    creatorHint: '说出你想要的功能，智能体为此编写插件',
    minimal: '精简',
    minimalHint: '仅有命令行和一个编辑工具，提示词简短固定',
  },
})

/** A preset as a choice: a built-in one in the user's language, any other in its own words. */
export function presetOption({ id, description }: Pick<Preset, 'id' | 'description'>): Option<string> {
  if (id === 'standard' || id === 'code' || id === 'creator' || id === 'minimal')
    return { value: id, label: t(id), description: t(`${id}Hint`) }
  return { value: id, label: id, description }
}
