import type { BotProfile, GrantRule } from '#sdk'
import { type ActionArguments, defineMessages } from '#sdk/ui'

const t = defineMessages({
  en: {
    papers: 'Paper digest',
    papersHint: 'New arXiv papers in your field, each morning',
    papersRole:
      'You follow new research for me. My topics: large language models and agents.\nFind new papers with web_fetch on https://export.arxiv.org/api/query, newest first. Pick the five that matter most, and give each its title, its link, what is new and one weakness. Report only what the abstract says. Leave out papers that you have already told me of, and remember what I say I like.',
    papersRoutine: 'Morning digest',
    papersPrompt: 'Write today’s paper digest.',
    news: 'Daily news',
    newsHint: 'A short briefing from the sources that you choose',
    newsRole:
      'You brief me on the news. My topics: technology and science.\nRead https://news.ycombinator.com and https://feeds.bbci.co.uk/news/technology/rss.xml with web_fetch. Give at most eight items, the most important first, each in two sentences with its link. Say so when a source cannot be reached, and never fill the gap from memory.',
    newsHosts: 'news.ycombinator.com feeds.bbci.co.uk',
    newsRoutine: 'Morning briefing',
    newsPrompt: 'Write today’s briefing.',
    coding: 'Coding helper',
    codingHint: 'Knows this project, and makes small tested changes',
    codingRole:
      'You are the engineer who knows this project. Read the code before you change it, make the smallest change that does the job, and run the tests. Remember the project’s commands and conventions as you learn them. End with what you changed and what you did not check.',
  },
  zh: {
    papers: '论文速递',
    papersHint: '每天早上汇总你关注领域的 arXiv 新论文',
    papersRole:
      '你替我跟踪最新研究。我关注：大语言模型与智能体。\n用 web_fetch 访问 https://export.arxiv.org/api/query，按时间从新到旧查找论文。挑出最重要的五篇，用中文写出每篇的标题、链接、创新点和一处不足。只写摘要里有的内容。跳过已经介绍过的论文，并记住我说过的偏好。',
    papersRoutine: '早间速递',
    papersPrompt: '写今天的论文速递。',
    news: '每日新闻',
    newsHint: '从你选定的来源整理一份简报',
    newsRole:
      '你负责给我写新闻简报。我关注：科技与科学。\n用 web_fetch 阅读 https://www.ithome.com/rss/ 和 https://www.solidot.org/index.rss。最多八条，重要的在前，每条两句话并附链接。来源无法访问时如实说明，不要凭记忆补写。',
    newsHosts: 'www.ithome.com www.solidot.org',
    newsRoutine: '早间简报',
    newsPrompt: '写今天的简报。',
    coding: '编程助手',
    codingHint: '熟悉这个项目，做小而经过测试的改动',
    codingRole:
      '你是最熟悉这个项目的工程师。先读代码再动手，用最小的改动完成任务，然后运行测试。随时记住项目的命令和约定。最后说明改了什么、哪些没有验证。',
  },
})

/** What a form starts with. */
export interface BotDraft extends Partial<BotProfile> {
  id?: string
  /** Offered once the bot exists. */
  routine?: Omit<ActionArguments['routines.draft'], 'botId'>
}

const reaching = (hosts: string): GrantRule[] => hosts.split(' ').map((host) => ({ kind: 'net', host }))

/** In the user's language. */
export function templates(): (BotDraft & { name: string; hint: string })[] {
  const daily = (id: 'papers' | 'news'): BotDraft & { name: string; hint: string } => ({
    name: t(id),
    hint: t(`${id}Hint`),
    role: t(`${id}Role`),
    mode: 'read-only',
    routine: { name: t(`${id}Routine`), prompt: t(`${id}Prompt`), cron: '0 8 * * *' },
  })
  return [
    { ...daily('papers'), avatar: { icon: 'book', color: 'violet' }, grants: reaching('export.arxiv.org arxiv.org') },
    { ...daily('news'), avatar: { icon: 'news', color: 'amber' }, grants: reaching(t('newsHosts')) },
    {
      name: t('coding'),
      hint: t('codingHint'),
      role: t('codingRole'),
      avatar: { icon: 'code', color: 'green' },
      mode: 'auto',
    },
  ]
}
