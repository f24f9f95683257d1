import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  en: {
    canvas: 'Canvas',
    menu: 'Canvas menu',
    create: 'New canvas',
    draw: 'Draw something new, or select shapes to change',
    change_one: 'Change the selected shape',
    change_other: 'Change the {{count}} selected shapes',
    locked: 'Locked for the agent',
    tooMany: 'More than {{limit}} shapes are selected. Select fewer.',
    damaged: '{{path}} is not a readable Excalidraw drawing',
    damagedHint: 'The file is untouched. Choose Source to mend it.',
    newer: 'A newer Excalidraw made this file. It is shown read-only, so that nothing in it is lost.',
  },
  zh: {
    canvas: '画布',
    menu: '画布菜单',
    create: '新建画布',
    draw: '画点新内容，或选中图形来修改',
    change_other: '修改选中的 {{count}} 个图形',
    locked: '已为智能体锁定',
    tooMany: '选中的图形超过 {{limit}} 个，请少选一些。',
    damaged: '{{path}} 不是可读取的 Excalidraw 绘图',
    damagedHint: '文件未被改动。可切换到源码来修复。',
    newer: '此文件由更新版本的 Excalidraw 创建。为避免丢失内容，仅以只读方式显示。',
  },
})
