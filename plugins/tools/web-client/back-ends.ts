export const BACK_END_IDS = ['deepseek', 'searxng', 'brave', 'tavily', 'bocha'] as const
export type BackEndId = (typeof BACK_END_IDS)[number]

export const BACK_ENDS: Record<BackEndId, { name: string; baseURL?: string; credential?: string }> = {
  deepseek: { name: 'DeepSeek', baseURL: 'https://api.deepseek.com/v1/tools', credential: 'DEEPSEEK_API_KEY' },
  searxng: { name: 'SearXNG' },
  brave: { name: 'Brave Search', baseURL: 'https://api.search.brave.com/res/v1', credential: 'BRAVE_API_KEY' },
  tavily: { name: 'Tavily', baseURL: 'https://api.tavily.com', credential: 'TAVILY_API_KEY' },
  bocha: { name: 'Bocha 博查', baseURL: 'https://api.bochaai.com/v1', credential: 'BOCHA_API_KEY' },
}

export interface SearchSettings {
  backend: BackEndId
  baseURL?: string
  credential?: string
}
