import { defineMessages } from '#sdk/ui/messages'

export const t = defineMessages({
  en: {
    interrupted: 'Interrupted: {{call}} ({{outcome}})',
    done: 'Done',
    'done.hint': 'The file has the change.',
    'not-done': 'Not done',
    'not-done.hint': 'The file is as it was.',
    unknown: 'Outcome unknown',
    'unknown.hint': 'It was cut off, and is not run again. Check what it did.',
    asking: 'Waiting for approval',
    'asking.hint': 'Continue asks again.',
    'not-started': 'Changed nothing',
    'not-started.hint': 'Continue runs it.',
    'under-way': 'Under way',
    'under-way.hint': 'Continue picks it up where it was.',
  },
  zh: {
    interrupted: '被中断：{{call}}（{{outcome}}）',
    done: '已完成',
    'done.hint': '改动已写入文件。',
    'not-done': '未完成',
    'not-done.hint': '文件保持原样。',
    unknown: '结果未知',
    'unknown.hint': '执行中被打断，不会自动重跑，请检查它的影响。',
    asking: '等待批准',
    'asking.hint': '继续后会再次询问。',
    'not-started': '未产生改动',
    'not-started.hint': '继续后会执行。',
    'under-way': '进行到一半',
    'under-way.hint': '继续后会从中断处接着做。',
  },
})
