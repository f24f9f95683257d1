import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  en: {
    badImage: '{{path}} is damaged, or is not an image.',
    badPdf: '{{path}} cannot be shown: {{reason}}',
    locked: '{{path}} is protected by a password. Open it in a PDF reader.',
    page: 'Page {{number}} of {{total}}',
  },
  zh: {
    badImage: '{{path}} 已损坏，或者不是图片。',
    badPdf: '无法显示 {{path}}：{{reason}}',
    locked: '{{path}} 受密码保护，请用 PDF 阅读器打开。',
    page: '第 {{number}} 页，共 {{total}} 页',
  },
})
