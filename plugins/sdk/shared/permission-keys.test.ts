import { expect, test } from 'vitest'
import { defineMessages, wordingIn } from './labels.ts'
import { CONSENT_WORDS, describePermission } from './permission-keys.ts'

const say = defineMessages(CONSENT_WORDS)

test.each([
  ['fs.read:$workspace', 'Read files in each workspace', '读取每个工作区中的文件'],
  ['fs.read:我的 笔记', 'Read files in 我的 笔记', '读取 我的 笔记 中的文件'],
  ['net:*', 'Connect to any host', '连接到任意主机'],
  ['net:*:443', 'Connect to any host:443', '连接到任意主机:443'],
  ['net:*.example.com', 'Connect to *.example.com', '连接到 *.example.com'],
])('%s is put in words, and a name in it stays as it is', async (key, english, chinese) => {
  const inChinese = await wordingIn('zh')
  expect(describePermission(key, say)).toBe(english)
  expect(inChinese(() => describePermission(key, say))).toBe(chinese)
})
