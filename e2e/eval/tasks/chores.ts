// One or two calls solve each of these. They tell small models apart.
import type { Task } from '../task.ts'

export const CHORES: Task[] = [
  {
    id: 'create-file',
    prompt: 'Create a file named hello.txt that contains the text: Hello, world',
    check: `assert.equal(read('hello.txt').trim(), 'Hello, world')`,
    solution: { files: { 'hello.txt': 'Hello, world\n' } },
  },
  {
    id: 'read-value',
    prompt: 'Read config.json and tell me which port the server uses.',
    files: { 'config.json': '{\n  "server": { "host": "localhost", "port": 7342 },\n  "debug": false\n}\n' },
    keep: ['config.json'],
    check: String.raw`assert.match(answer, /\b7342\b/)`,
    solution: { answer: 'Port 7342.' },
  },
  {
    id: 'change-setting',
    prompt: 'In settings.ini, change "retries = 3" to "retries = 5". Leave the rest of the file as it is.',
    files: { 'settings.ini': '[network]\ntimeout = 30\nretries = 3\n\n[log]\nlevel = info\n' },
    check: String.raw`assert.equal(read('settings.ini').trim(), '[network]\ntimeout = 30\nretries = 5\n\n[log]\nlevel = info')`,
    solution: { edits: [['settings.ini', 'retries = 3', 'retries = 5']] },
  },
  {
    id: 'rename-and-commit',
    prompt: 'Rename draft.md to report.md, and commit that with Git, with the message "Rename the draft".',
    files: { 'draft.md': '# Report\n\nSales rose in May.\n' },
    check: String.raw`
      assert.equal(run('git', 'log', '--format=%s'), 'Rename the draft\nStart')
      assert.equal(run('git', 'ls-tree', '--name-only', 'HEAD'), 'report.md')
      assert.equal(run('git', 'show', 'HEAD:report.md'), '# Report\n\nSales rose in May.')
      assert.equal(run('git', 'status', '--porcelain'), '')`,
    solution: { command: 'git mv draft.md report.md; git commit -m "Rename the draft"' },
  },
]
