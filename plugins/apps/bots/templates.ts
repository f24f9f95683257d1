import type { BotProfile, GrantRule } from '#sdk'
import { type ActionArguments, defineMessages } from '#sdk/ui'

const t = defineMessages({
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
