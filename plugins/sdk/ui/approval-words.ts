// How an approval is worded. Nothing here needs React, so the terminal shares it.
import type { GrantRule } from '../approvals.ts'
import type { PendingApproval } from '../pending.ts'
import { PACKAGE_REGISTRIES } from '../sandbox.ts'
import { defineMessages } from './messages.ts'

export const approvalWords = defineMessages({
  en: {
    titleRun: 'Run this command?',
    titleWrite: 'Change this file?',
    titleRead: 'Read this path?',
    titleNet: 'Connect to this host?',
    titleRegistries: 'Let this command download packages?',
    titleTool: 'Use {{name}}?',
    titleNamed: '“{{name}}” asks: {{question}}',
    edit: 'This mode asks before each edit.',
    'outside-workspace': 'It reaches outside the workspace.',
    'protected-file': 'Git’s own files and hooks can make it run commands.',
    'secret-file': 'This file holds secrets. The model gets placeholders for those that Bridle recognises.',
    'secret-variable': 'It asks for a secret from your environment.',
    'also.variable': 'It also gets the variable',
    command: 'This mode asks before a command that may change files.',
    unconfined: 'It asks to leave the sandbox, and would run with all your access.',
    confined: 'Sandboxed',
    notConfined: 'Not sandboxed',
    alsoRegistries: 'It may also connect to the package registries, and the mirrors in your own settings:',
    'also.net': 'It may also connect to',
    'also.read': 'It may also read',
    'also.write': 'It may also write to',
    'no-sandbox': 'There is no sandbox, so it runs with all your access.',
    'unparsed-command': 'Part of it cannot be known without running it, so no rule can cover it.',
    network: 'It reaches the network.',
    registries: 'The command is waiting. If it gives up before you allow this, it is run again.',
    'unknown-effects': 'This tool does not say what it will do.',
    'undo-workspace': 'This folder is too large for Undo, so what commands do here is final. You are asked only once.',
    'undo-files': 'Undo cannot bring back {{reason}}: too large, or unreadable. You are asked only once.',
    'undo-failed': 'The checkpoint failed, so this cannot be undone. You are asked once in this session. {{reason}}',
    plugin: 'A plugin asks: {{reason}}',
    viaLink: 'Through the link',
    inFolder: 'In',
    lines: '{{count}} lines',
    background: 'Keeps running in the background',
    once: 'Allow once',
    session: 'Allow for this session',
    workspace: 'Always in this workspace',
    everywhere: 'In all folders',
    deny: 'Deny',
    feedback: 'Deny with a word for the model (optional)',
    saves: 'Allowing for longer saves the rule:',
    more: '{{count}} more waiting',
    waiting_one: '{{count}} approval waiting',
    waiting_other: '{{count}} approvals waiting',
  },
  zh: {
    titleRun: '运行这条命令？',
    titleWrite: '修改这个文件？',
    titleRead: '读取这个路径？',
    titleNet: '连接这个主机？',
    titleRegistries: '允许这条命令下载软件包？',
    titleTool: '使用 {{name}}？',
    titleNamed: '“{{name}}”请求：{{question}}',
    edit: '当前模式下，每次编辑前都会询问。',
    'outside-workspace': '它会访问工作区之外的位置。',
    'protected-file': 'Git 自身的文件和钩子可以让它运行命令。',
    'secret-file': '这个文件含有机密。Bridle 能识别的机密会以占位符的形式交给模型。',
    'secret-variable': '它请求使用你环境中的一项机密。',
    'also.variable': '还将提供环境变量',
    command: '当前模式下，可能修改文件的命令运行前都会询问。',
    unconfined: '它请求离开沙箱，将以你的全部权限运行。',
    confined: '在沙箱中',
    notConfined: '不在沙箱中',
    alsoRegistries: '还将允许它连接软件包仓库，以及你自己配置的镜像源：',
    'also.net': '还将允许它连接',
    'also.read': '还将允许它读取',
    'also.write': '还将允许它写入',
    'no-sandbox': '没有沙箱，它将以你的全部权限运行。',
    'unparsed-command': '其中一部分要运行后才能确定，因此无法保存为规则。',
    network: '它会访问网络。',
    registries: '命令正在等待。如果它在你允许之前就放弃了，会重新运行一次。',
    'unknown-effects': '这个工具没有说明它会做什么。',
    'undo-workspace': '文件夹太大，命令在这里造成的改动无法撤销。只询问这一次。',
    'undo-files': '撤销无法恢复 {{reason}}：太大或无法读取。只询问这一次。',
    'undo-failed': '创建检查点失败，这次操作将无法撤销。本会话只询问这一次。{{reason}}',
    plugin: '插件要求确认：{{reason}}',
    viaLink: '经由链接',
    inFolder: '运行位置',
    lines: '共 {{count}} 行',
    background: '将在后台持续运行',
    once: '允许一次',
    session: '本会话内允许',
    workspace: '此工作区始终允许',
    everywhere: '所有文件夹都允许',
    deny: '拒绝',
    feedback: '拒绝时给模型留一句话（可选）',
    saves: '长期允许会保存规则：',
    more: '还有 {{count}} 项等待',
    waiting_other: '{{count}} 项等待批准',
  },
})

const ruleWords = defineMessages({
  en: {
    read: 'Read',
    write: 'Edit',
    exact: 'Run exactly',
    prefix: 'Run commands starting with',
    net: 'Connect to',
    tool: 'Use the tool',
    variable: 'Give commands the variable',
    registries: 'package registries',
    openFolder: 'the open folder',
    unconfined: ', even outside the sandbox',
  },
  zh: {
    read: '读取',
    write: '编辑',
    exact: '原样运行',
    prefix: '运行以此开头的命令',
    net: '连接',
    tool: '使用工具',
    variable: '向命令提供环境变量',
    registries: '软件包仓库',
    openFolder: '当前打开的文件夹',
    unconfined: '（沙箱之外也允许）',
  },
})

/** Spells out the characters that would hide, reorder or fake part of a text. Line feeds and tabs stay. */
export function revealHidden(text: string): string {
  return text.replaceAll(
    /(?![\n\t \u3000])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu,
    (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  )
}

function subjectOf(rule: GrantRule): string {
  if (rule.kind === 'run')
    return rule.words.map((word) => (/^[^\s'";|&<>]+$/.test(word) ? word : JSON.stringify(word))).join(' ')
  if (rule.kind === 'net') return rule.host === PACKAGE_REGISTRIES ? ruleWords('registries') : rule.host
  if ('name' in rule) return rule.name
  return rule.path === '.' ? ruleWords('openFolder') : rule.path
}

export function approvalTitle(approval: PendingApproval): string {
  const question = questionOf(approval)
  return approval.askerName
    ? approvalWords('titleNamed', { name: revealHidden(approval.askerName), question })
    : question
}

function questionOf({ effects, cause, toolName, toolLabel = toolName }: PendingApproval): string {
  if (cause === 'registries') return approvalWords('titleRegistries')
  const kinds = new Set(effects.map(({ kind }) => kind))
  if (kinds.has('run')) return approvalWords('titleRun')
  if (kinds.has('write')) return approvalWords('titleWrite')
  if (kinds.has('net')) return approvalWords('titleNet')
  return kinds.has('read') ? approvalWords('titleRead') : approvalWords('titleTool', { name: revealHidden(toolLabel) })
}

/** What a rule lets the agent do, in three parts to be read as one phrase. */
export function phraseOf(rule: GrantRule): { verb: string; subject: string; caveat: string } {
  return {
    verb: rule.kind === 'run' ? ruleWords(rule.exact ? 'exact' : 'prefix') : ruleWords(rule.kind),
    subject: revealHidden(subjectOf(rule)),
    caveat: rule.kind === 'run' && !rule.sandboxed ? ruleWords('unconfined') : '',
  }
}
