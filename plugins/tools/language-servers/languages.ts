export interface Language {
  name: 'TypeScript' | 'Python' | 'Go'
  /** The protocol's name for the language of each file ending. */
  ids: Record<string, string>
  /** A folder with one of these is a project. */
  markers: string[]
  /** In a project's folder. When one changes, as on an install, its server starts anew. A `*` stands for one folder. */
  installed: string[]
  /** The names of further files that its server reads. */
  settings?: string
}

const LANGUAGES: Language[] = [
  {
    name: 'TypeScript',
    ids: {
      ...Object.fromEntries(['.ts', '.mts', '.cts'].map((ending) => [ending, 'typescript'])),
      ...Object.fromEntries(['.js', '.mjs', '.cjs'].map((ending) => [ending, 'javascript'])),
      '.tsx': 'typescriptreact',
      '.jsx': 'javascriptreact',
    },
    markers: ['tsconfig.json', 'jsconfig.json'],
    installed: ['package.json', 'node_modules'],
    settings: '[tj]sconfig*.json',
  },
  {
    name: 'Python',
    ids: { '.py': 'python', '.pyi': 'python' },
    markers: ['pyrightconfig.json', 'pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', 'Pipfile'],
    installed: [
      'uv.lock',
      'poetry.lock',
      ...['.venv', 'venv'].flatMap((venv) => [`${venv}/lib/*/site-packages`, `${venv}/Lib/site-packages`]),
    ],
  },
  { name: 'Go', ids: { '.go': 'go' }, markers: ['go.mod'], installed: ['go.sum'] },
]

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ ids }) => Object.hasOwn(ids, path.slice(path.lastIndexOf('.'))))
}
