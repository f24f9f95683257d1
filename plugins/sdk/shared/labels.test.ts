import { afterEach, expect, test } from 'vitest'
import own from '#locales/zh.json'
import { defineMessages, languageIn, setLanguage, translate, translatorFor } from './labels.ts'
import { outputOf } from './call-output.ts'
import { patchOfDivergence, translateNotes } from './diff-notes.ts'
import { patchOf } from './patch.ts'

const t = defineMessages({
  files_one: 'Changed {{count}} file',
  files_other: 'Changed {{count}} files',
  edit: 'Edit {{name}}',
  verb: 'Ask',
  ask: 'Ask',
})
const chinese = await translatorFor('zh')

afterEach(() => setLanguage('en'))

test('plurals follow the language, and a key can have a translation of its own', async () => {
  expect([t('files', { count: 1 }), t('files', { count: 2 })]).toEqual(['Changed 1 file', 'Changed 2 files'])
  await setLanguage('zh')
  expect([t('files', { count: 1 }), t('verb'), t('ask')]).toEqual(['改动了 1 个文件', '提问', '询问'])
})

test.each(['<a&b>', '$& $1', '{{name}}', 'Settings'])('the value %s is put in as it is', async (name) => {
  await setLanguage('zh')
  expect(t('edit', { name })).toBe(`编辑 ${name}`)
  expect(translate(`The folder ${name} does not exist.`)).toBe(`文件夹 ${name} 不存在。`)
})

test('the language that was chosen last wins, though Chinese takes longer to load', async () => {
  await Promise.all([setLanguage('zh'), setLanguage('en')])
  expect(translate('The message is empty.')).toBe('The message is empty.')
})

test.each([
  ['Cannot install x. The install was cancelled.', '无法安装 x。安装已取消。'],
  ['The folder /a. b: c does not exist.', '文件夹 /a. b: c 不存在。'],
  ['The folder /a does not exist. The message is empty.', '文件夹 /a 不存在。消息是空的。'],
  [
    'Tabs are not allowed as indentation. Indent this line with spaces, not tabs.',
    '不能用制表符缩进。这一行请用空格缩进，不要用制表符。',
  ],
  ['bridle: /a cannot be read: x\nDone', 'bridle: 无法读取 /a：x\nDone'],
  [
    'Its process ended with code 127. Check that its command is installed, and within its reach.\nsh: x',
    '它的进程已结束（code 127）。请确认它的命令已安装，且在它可访问的范围内。\nsh: x',
  ],
  ['bridle: /a is not a folder.', 'bridle: /a 不是文件夹。'],
  [
    '/h/settings.yaml:2: theme: Invalid option: expected one of "a"|"b"\nFix the file first.',
    '/h/settings.yaml:2: theme: 选项无效：应是 "a"|"b" 之一\n请先修正这个文件。',
  ],
  [
    'Kimi (China) did not accept the credentials (HTTP 401: Session expired (again). Log in). Check the key, whose name is K, in Settings under Models. Make sure that it may use this model.',
    'Kimi (China) 不接受这个凭据（HTTP 401: Session expired (again). Log in）。请在设置的“模型”中检查密钥（名称是 K），并确认它有权使用这个模型。',
  ],
  ['git commit failed in /a: hint: Done\n  Reading x', '在 /a 中运行 git commit 失败：hint: Done\n  Reading x'],
  [
    "The turn's limit of 2 tool calls was reached (budget.turn.toolCalls).",
    '已达到每轮 2 次工具调用的上限（budget.turn.toolCalls）。',
  ],
])('finished text is translated, and the words of others in it stay: %s', (english, expected) => {
  expect(chinese.translate(english)).toBe(expected)
})

test('long text that is not ours comes back unchanged', () => {
  const text = 'error: one. Two; three?  \r\n\tconstructor\n'.repeat(2000)
  expect(chinese.translate(text)).toBe(text)
})

test.each(['', 'bridle: '])('each message is found again after %j once its values are filled in', (prefix) => {
  const filled = (text) => prefix + text.replaceAll(/\{\{>?(\d+)\}\}/g, '«$1»')
  const messages = Object.entries(own).filter(([english]) => english.includes('{{0}}'))
  expect(messages.length).toBeGreaterThan(500)
  const wrong = messages.filter(([english, zh]) => chinese.translate(filled(english)) !== filled(zh))
  expect(wrong.map(([english]) => [english, chinese.translate(filled(english))])).toEqual([])
})

test.each([
  ['theme: [\nlanguage: zh', 'zh'],
  ['\uFEFF"language": \'en\' # mine', 'en'],
  ['{ theme: dark, language: zh }', 'zh'],
  ['# language: zh\nplugins:\n  language: zh', 'system'],
])('the language of the settings %j is %s', (text, language) => {
  expect(languageIn(text)).toBe(language)
})

test.each([
  ['Nothing was changed.', {}, 'Nothing was changed.'],
  ['Nothing was changed.\n[Exit code 3.]', { meta: { exitCode: 3 } }, 'Nothing was changed.\n[退出码 3。]'],
  [`${'line\n'.repeat(200)}[Ended by SIGKILL.]`, { isError: true }, `${'line\n'.repeat(200)}[被 SIGKILL 终止。]`],
  [
    'a.xlsx was not written: B2 is merged into A1:C3. Set A1.',
    { isError: true },
    'a.xlsx 未写入：B2 已合并到 A1:C3。请设置 A1。',
  ],
])('of a result, only what Bridle says of a failure is translated: %#', async (text, ending, shown) => {
  await setLanguage('zh')
  expect(outputOf({ result: { content: [{ type: 'text', text }], isError: false, ...ending } })).toBe(shown)
})

test('what Bridle does before a command is translated, and the command’s own output is not', async () => {
  await setLanguage('zh')
  const note = '[Copying 3 files first, for undo.]\n'
  expect(outputOf({ output: `${note}built\n${note}` })).toBe(`[先复制 3 个文件，以便撤销。]\nbuilt\n${note}`)
})

test('the notes of a diff are translated, and the lines of the file are not', async () => {
  await setLanguage('zh')
  const short = translateNotes(await patchOf('a', { before: '', after: '\\ No newline at end of file' }))
  expect(short).toContain('\n+\\ No newline at end of file\n\\ 文件末尾没有换行符\n')
  const long = translateNotes(await patchOf('a', { before: '', after: 'a'.repeat(200_000) }))
  expect(long).toMatch(/\n\\ 这处改动还有 \d+ 个字符未显示\n$/)
})

test('a replay’s endings are translated, and the results of its calls are not', async () => {
  await setLanguage('zh')
  const patch = '@@ -1,1 +1,1 @@\n-The turn goes on.\n+The turn was finished.'
  expect(patchOfDivergence({ patch })).toBe('@@ -1,1 +1,1 @@\n-这一轮还在继续。\n+这一轮已完成。')
  expect(patchOfDivergence({ patch, call: { place: 1, name: 'read' } })).toBe(patch)
})
