import { defineMessages } from '../ui/messages.ts'

export const t = defineMessages({
  en: {
    queued: 'The provider is busy and has the request in its queue. Waiting for the answer.',
    retrying: '{{reason}} Trying again in {{seconds}} s.',
    compacted: 'Compacted the conversation from about {{before}} to {{after}} tokens.',
    fallback: '{{reason}} {{to}} takes over from {{from}}.',
    pluginStopped: 'Warning: plugin {{plugin}} was stopped: {{reason}}',
    changed: 'Changed: {{paths}}',
    changedMore: 'Changed: {{paths}} and {{more}} more',
    partly: 'Not all of this turn can be undone.',
  },
  zh: {
    queued: '服务商繁忙，请求已在排队，正在等待回答。',
    retrying: '{{reason}} {{seconds}} 秒后重试。',
    compacted: '已压缩对话：约 {{before}} → {{after}} tokens。',
    fallback: '{{reason}} 由 {{to}} 接替 {{from}}。',
    pluginStopped: '警告：插件 {{plugin}} 已被停止：{{reason}}',
    changed: '已改动：{{paths}}',
    changedMore: '已改动：{{paths}}，另有 {{more}} 个',
    partly: '本轮的改动无法全部撤销。',
  },
})
