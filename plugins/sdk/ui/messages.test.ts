import { expect, test } from 'vitest'
import { defineMessages, setLanguage } from './messages.ts'

const t = defineMessages({
  en: { files_one: '{{count}} file', files_other: '{{count}} files', open: 'Open {{name}} in {{place}}' },
  zh: { files_other: '{{count}} 个文件', open: '在 {{place}} 打开 {{name}}' },
})

test('plurals follow the language', () => {
  setLanguage('zh')
  expect(t('files', { count: 1 })).toBe('1 个文件')
  setLanguage('en')
  expect([t('files', { count: 1 }), t('files', { count: 2 })]).toEqual(['1 file', '2 files'])
})

test.each(['<a&b>', '$t(files)', '$& $1', '{{other}}'])('the value %s is put in as it is', (name) => {
  setLanguage('en')
  expect(t('open', { name, place: 'here' })).toBe(`Open ${name} in here`)
})
