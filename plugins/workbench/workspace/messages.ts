import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  en: {
    newWindow: 'Open a folder in a new window…',
    open: 'Open a folder',
    openMore: 'Open a folder…',
    switch: 'Switch folder: {{name}}',
    recent: 'Recent folders',
    path: 'Folder path',
    pathHint: 'A folder on the machine where Bridle runs.',
    up: 'Go to the parent folder',
    folders: 'Folders',
    empty: 'No folders in here',
    cancel: 'Cancel',
    confirm: 'Open',
  },
  zh: {
    newWindow: '在新窗口中打开文件夹…',
    open: '打开文件夹',
    openMore: '打开文件夹…',
    switch: '切换文件夹：{{name}}',
    recent: '最近的文件夹',
    path: '文件夹路径',
    pathHint: '运行 Bridle 的那台电脑上的文件夹。',
    up: '返回上一级',
    folders: '文件夹',
    empty: '这里没有子文件夹',
    cancel: '取消',
    confirm: '打开',
  },
})
