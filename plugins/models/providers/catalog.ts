// What must be known of pi-ai's providers without loading them. A test holds this table to the library.

type OptionName =
  | `AWS_${'REGION' | 'PROFILE'}`
  | `GOOGLE_${'CLOUD_PROJECT' | 'CLOUD_LOCATION' | 'APPLICATION_CREDENTIALS'}`
  | `AZURE_OPENAI_${'API_VERSION' | 'DEPLOYMENT_NAME_MAP'}`
  | `CLOUDFLARE_${'ACCOUNT_ID' | 'GATEWAY_ID'}`

export interface CatalogFacts {
  /** The name of its API key. */
  credential?: string
  /** Other variables that it reads secrets from. */
  otherSecrets?: string[]
  /** The variables, none of them secret, that its entry in the settings may give under `options`. */
  options?: OptionName[]
  /** Without a key, its SDK looks for the machine's own cloud credentials. */
  chain?: true
  /** Each account has an endpoint of its own. */
  ownEndpoint?: true
}

const KEY_ONLY = {
  deepseek: 'DEEPSEEK_API_KEY',
  'ant-ling': 'ANT_LING_API_KEY',
  baseten: 'BASETEN_API_KEY',
  cerebras: 'CEREBRAS_API_KEY',
  fireworks: 'FIREWORKS_API_KEY',
  'github-copilot': 'COPILOT_GITHUB_TOKEN',
  google: 'GEMINI_API_KEY',
  groq: 'GROQ_API_KEY',
  huggingface: 'HF_TOKEN',
  'kimi-coding': 'KIMI_API_KEY',
  meta: 'META_API_KEY',
  minimax: 'MINIMAX_API_KEY',
  'minimax-cn': 'MINIMAX_CN_API_KEY',
  mistral: 'MISTRAL_API_KEY',
  moonshotai: 'MOONSHOT_API_KEY',
  'moonshotai-cn': 'MOONSHOT_API_KEY',
  nvidia: 'NVIDIA_API_KEY',
  openai: 'OPENAI_API_KEY',
  opencode: 'OPENCODE_API_KEY',
  'opencode-go': 'OPENCODE_API_KEY',
  openrouter: 'OPENROUTER_API_KEY',
  radius: 'RADIUS_API_KEY',
  together: 'TOGETHER_API_KEY',
  'vercel-ai-gateway': 'AI_GATEWAY_API_KEY',
  xai: 'XAI_API_KEY',
  xiaomi: 'XIAOMI_API_KEY',
  'xiaomi-token-plan-ams': 'XIAOMI_TOKEN_PLAN_AMS_API_KEY',
  'xiaomi-token-plan-cn': 'XIAOMI_TOKEN_PLAN_CN_API_KEY',
  'xiaomi-token-plan-sgp': 'XIAOMI_TOKEN_PLAN_SGP_API_KEY',
  zai: 'ZAI_API_KEY',
  'zai-coding-cn': 'ZAI_CODING_CN_API_KEY',
}

const QWEN = ['QWEN_TOKEN_PLAN_API_KEY']
const QWEN_CN = ['QWEN_TOKEN_PLAN_CN_API_KEY']

export const CATALOG: ReadonlyMap<string, CatalogFacts> = new Map(
  Object.entries<CatalogFacts>({
    ...Object.fromEntries(Object.entries(KEY_ONLY).map(([id, credential]) => [id, { credential }])),
    anthropic: { credential: 'ANTHROPIC_API_KEY', otherSecrets: ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_OAUTH_TOKEN'] },
    'openai-codex': {},
    'amazon-bedrock': {
      credential: 'AWS_BEARER_TOKEN_BEDROCK',
      otherSecrets: ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'],
      options: ['AWS_REGION', 'AWS_PROFILE'],
      chain: true,
    },
    'google-vertex': {
      credential: 'GOOGLE_CLOUD_API_KEY',
      options: ['GOOGLE_CLOUD_PROJECT', 'GOOGLE_CLOUD_LOCATION', 'GOOGLE_APPLICATION_CREDENTIALS'],
      chain: true,
    },
    azure: {
      credential: 'AZURE_OPENAI_API_KEY',
      options: ['AZURE_OPENAI_API_VERSION', 'AZURE_OPENAI_DEPLOYMENT_NAME_MAP'],
      ownEndpoint: true,
    },
    'cloudflare-ai-gateway': {
      credential: 'CLOUDFLARE_API_KEY',
      options: ['CLOUDFLARE_ACCOUNT_ID', 'CLOUDFLARE_GATEWAY_ID'],
    },
    'cloudflare-workers-ai': { credential: 'CLOUDFLARE_API_KEY', options: ['CLOUDFLARE_ACCOUNT_ID'] },
    'qwen-token-plan': { credential: 'QWEN_TOKEN_PLAN_TEAM_API_KEY', otherSecrets: QWEN },
    'qwen-token-plan-cn': { credential: 'QWEN_TOKEN_PLAN_TEAM_CN_API_KEY', otherSecrets: QWEN_CN },
    'qwen-token-plan-individual': { credential: 'QWEN_TOKEN_PLAN_INDIVIDUAL_API_KEY', otherSecrets: QWEN },
    'qwen-token-plan-individual-cn': { credential: 'QWEN_TOKEN_PLAN_INDIVIDUAL_CN_API_KEY', otherSecrets: QWEN_CN },
  }),
)

export const CATALOG_SECRETS = [...CATALOG.values()].flatMap(({ credential, otherSecrets = [] }) =>
  credential ? [credential, ...otherSecrets] : otherSecrets,
)
